#pragma once

#include <opencv2/core.hpp>

namespace blemish::kernels {

/// For each value across `band`, channels counted singly: its sum and its peak over the rows.
void fold_rows(const cv::Mat& band, float* sums, float* peaks);

}  // namespace blemish::kernels
