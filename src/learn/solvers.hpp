#pragma once

#include <opencv2/core.hpp>

// Eigen's solvers, which are slow to compile, behind plain declarations.

namespace blemish::learn {

struct Spectrum {
  cv::Mat1d values;   ///< A row, largest first.
  cv::Mat1d vectors;  ///< A column for each value.
};

[[nodiscard]] Spectrum spectrum(const cv::Mat1d& symmetric);

/// The lower triangular W for which W * covariance * W' is the identity. Throws if there is none.
[[nodiscard]] cv::Mat1d whitener(const cv::Mat1d& covariance);

}  // namespace blemish::learn
