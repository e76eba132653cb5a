#pragma once

#include <array>

#include "blemish/color/full_scale.hpp"
#include "blemish/color/kernels.hpp"
#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"

// Images between BGR and float XYZ or L*a*b*, in one pass and with no table. L*a*b* is within 0.01
// delta E of color/space.hpp. Floats are never clipped, and a NaN stays one.

namespace blemish {

inline void validate_color(const cv::Mat& image) {
  validate_image(image);
  require(image.channels() == 3, "image has ", image.channels(),
          image.channels() == 1 ? " channel" : " channels", "; colour needs three, as BGR");
}

namespace detail {

[[nodiscard]] inline kernels::Transfer transfer(int depth, const ColorSpace& space) {
  const double scale = full_scale(depth, space);
  require(scale > 0 && std::isfinite(scale), "full_scale must be positive, but is ", scale);
  return {space.encoding, static_cast<float>(scale)};
}

/// From linear blue, green and red to XYZ as shares of `unit`.
[[nodiscard]] inline cv::Matx33d from_bgr(const ColorSpace& space, const Xyz& unit) {
  const cv::Matx33d matrix = cv::Matx33d::diag({1 / unit.x, 1 / unit.y, 1 / unit.z}) *
                             space.to_xyz * cv::Matx33d{0, 0, 1, 0, 1, 0, 1, 0, 0};
  require(std::isnormal(cv::determinant(matrix)),
          "the colour space needs a finite matrix that has an inverse, and a white above zero");
  return matrix;
}

/// Calls `work(stretch, scratch)` for stretches of rows that are short enough to stay in the
/// nearest cache, on many threads. `scratch` has room for three floats a pixel.
template <class Work>
void for_each_stretch(const cv::Mat& image, const Work& work) {
  constexpr int length = kernels::longest_stretch;
  const Tiling tiling = strips(bounds(image));
  parallel_for(tiling.count(), [&](int index) {
    alignas(64) std::array<float, 3 * length> scratch;
    for (int y = tiling[index].y, end = tiling[index].br().y; y < end; ++y) {
      for (int x = 0; x < image.cols; x += length) {
        work(cv::Rect{x, y, std::min(length, image.cols - x), 1}, scratch.data());
      }
    }
  });
}

using ColorKernel = decltype(&kernels::multiply_colors);

inline void decode_colors(const cv::Mat& bgr, const ColorSpace& space, ColorKernel kernel,
                          const Xyz& unit, cv::Mat3f& out) {
  validate_color(bgr);
  const kernels::Transfer curve = transfer(bgr.depth(), space);
  const cv::Matx33f matrix = from_bgr(space, unit);
  out.create(bgr.size());
  for_each_stretch(bgr, [&](const cv::Rect& stretch, float* light) {
    kernels::decode(bgr, stretch, curve, light);
    kernel(light, stretch.width, matrix, out(stretch.tl()).val);
  });
}

[[nodiscard]] inline cv::Mat encode_colors(const cv::Mat& colors, int depth,
                                           const ColorSpace& space, ColorKernel kernel,
                                           const Xyz& unit) {
  validate_color(colors);
  require(colors.depth() == CV_32F, "XYZ and L*a*b* images must hold floats");
  require(depth == CV_8U || depth == CV_16U || depth == CV_32F, "depth is ", depth,
          "; use CV_8U, CV_16U or CV_32F");
  const kernels::Transfer curve = transfer(depth, space);
  const cv::Matx33f matrix = from_bgr(space, unit).inv();
  cv::Mat bgr(colors.size(), CV_MAKETYPE(depth, 3));
  for_each_stretch(colors, [&](const cv::Rect& stretch, float* light) {
    kernel(colors.ptr<float>(stretch.y, stretch.x), stretch.width, matrix, light);
    kernels::encode(light, curve, bgr, stretch);
  });
  return bgr;
}

}  // namespace detail

/// The linear light of each channel, as floats in which 1 is full scale. It takes grey too.
[[nodiscard]] inline cv::Mat to_linear(const cv::Mat& image, const ColorSpace& space = {}) {
  validate_image(image);
  const kernels::Transfer curve = detail::transfer(image.depth(), space);
  cv::Mat light(image.size(), CV_32FC(image.channels()));
  detail::for_each_stretch(image, [&](const cv::Rect& stretch, float*) {
    kernels::decode(image, stretch, curve, light.ptr<float>(stretch.y, stretch.x));
  });
  return light;
}

/// Writes into `lab` if that has the image's size, and otherwise allocates it.
inline void to_lab(const cv::Mat& bgr, cv::Mat3f& lab, const ColorSpace& space = {}) {
  detail::decode_colors(bgr, space, kernels::linear_to_lab, space.white, lab);
}

[[nodiscard]] inline cv::Mat3f to_lab(const cv::Mat& bgr, const ColorSpace& space = {}) {
  cv::Mat3f lab;
  to_lab(bgr, lab, space);
  return lab;
}

[[nodiscard]] inline cv::Mat3f to_xyz(const cv::Mat& bgr, const ColorSpace& space = {}) {
  cv::Mat3f xyz;
  detail::decode_colors(bgr, space, kernels::multiply_colors, {1, 1, 1}, xyz);
  return xyz;
}

/// BGR of depth `CV_8U`, `CV_16U` or `CV_32F`. Integers are rounded, and clipped to full scale.
[[nodiscard]] inline cv::Mat from_lab(const cv::Mat& lab, int depth = CV_8U,
                                      const ColorSpace& space = {}) {
  return detail::encode_colors(lab, depth, space, kernels::lab_to_linear, space.white);
}

[[nodiscard]] inline cv::Mat from_xyz(const cv::Mat& xyz, int depth = CV_8U,
                                      const ColorSpace& space = {}) {
  return detail::encode_colors(xyz, depth, space, kernels::multiply_colors, {1, 1, 1});
}

}  // namespace blemish
