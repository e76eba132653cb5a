#pragma once

// For those who work in xtensor. No other header includes this one, as xtensor is slow to compile.

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

#if __has_include(<xtensor/containers/xtensor.hpp>)
#include <xtensor/containers/xtensor.hpp>
#include <xtensor/views/xview.hpp>
#else
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>
#endif

#include "blemish/core/error.hpp"

namespace blemish {

/// Copies planes of one size into a tensor indexed (plane, row, column): the matrices of
/// `cooccurrence` as (offset, i, j), or the values of `FeatureMaps` as (feature, y, x).
template <class T>
[[nodiscard]] xt::xtensor<T, 3> to_tensor(const std::vector<cv::Mat_<T>>& planes) {
  const cv::Size size = planes.empty() ? cv::Size{} : planes.front().size();
  auto tensor = xt::xtensor<T, 3>::from_shape(
      {planes.size(), static_cast<std::size_t>(size.height), static_cast<std::size_t>(size.width)});
  T* out = tensor.data();
  for (const cv::Mat_<T>& plane : planes) {
    require(plane.size() == size, "planes differ in size: ", size, " and ", plane.size());
    for (int y = 0; y < size.height; ++y) out = std::copy_n(plane[y], size.width, out);
  }
  return tensor;
}

}  // namespace blemish
