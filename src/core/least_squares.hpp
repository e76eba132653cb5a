#pragma once

#include <opencv2/core.hpp>

namespace blemish {

/// The column c that minimises the sum of weights * (design * c - values)^2. A slight ridge keeps
/// it finite where the design leaves it open.
[[nodiscard]] cv::Mat1d least_squares(const cv::Mat1d& design, const cv::Mat1d& values,
                                      const cv::Mat1d& weights);

/// design * c, over as many columns of the design as c has rows.
[[nodiscard]] cv::Mat1d predict(const cv::Mat1d& design, const cv::Mat1d& c);

}  // namespace blemish
