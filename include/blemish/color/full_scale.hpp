#pragma once

#include <algorithm>
#include <opencv2/core.hpp>

#include "blemish/color/space.hpp"

namespace blemish {

/// A value of at least this share of full scale counts as clipped.
inline constexpr double clipping_level = 0.998;

/// The pixel value that stands for 1.
[[nodiscard]] inline double full_scale(int depth, const ColorSpace& space) {
  const double largest_integer = depth == CV_8U ? 255 : 65535;
  return space.full_scale.value_or(depth == CV_32F ? 1 : largest_integer);
}

/// The largest value of the narrowest usual sensor that could have given the image.
[[nodiscard]] inline double sensor_ceiling(const cv::Mat& image) {
  if (image.depth() == CV_8U) return 255;
  const double largest = cv::norm(image, cv::NORM_INF);
  if (image.depth() == CV_32F && largest <= 2) return 1;
  for (const double ceiling : {255, 1023, 4095, 16383}) {
    if (largest <= ceiling) return ceiling;
  }
  return std::max(largest, 65535.0);
}

/// The full scale to assume, given a `sensor_ceiling`. A dark 16-bit frame must not be taken for a
/// bright one of fewer bits.
[[nodiscard]] inline double likely_full_scale(int depth, double ceiling) {
  return depth == CV_16U ? std::max(ceiling, 4095.0) : ceiling;
}

}  // namespace blemish
