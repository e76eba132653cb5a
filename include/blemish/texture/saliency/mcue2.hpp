#pragma once

#include <optional>

#include "blemish/texture/saliency/boolean_maps.hpp"
#include "blemish/texture/saliency/phase_only.hpp"

namespace blemish {

struct Mcue2Options {
  /// How far below its 35x35 mean a pixel is dark, in grey levels. By default 15 for 8-bit pixels,
  /// and otherwise 15/255 of the region's range.
  std::optional<double> dark_offset{};
  double sigma_px = 3;  ///< Of the Gaussian G in BMS, ST and PHOT.
};

namespace detail {

/// AC (after Achanta et al. 2008): the sum of |pixel - mean| over three windows.
[[nodiscard]] inline cv::Mat1f surround_contrast(const Scene& scene) {
  cv::Mat1f sum = cv::Mat1f::zeros(scene.levels.size());
  for (const int side : {17, 35, 71}) {
    sum += cv::abs(scene.levels - scene.patch.pooled(scene.levels, {side, side}));
  }
  return sum;
}

/// ST: the root of the structure tensor's trace, sqrt(G * |Sobel gradient|^2).
[[nodiscard]] inline cv::Mat1f structure_strength(const Scene& scene, double sigma_px) {
  const cv::Mat1f levels = scene.filled(scene.levels);
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::Sobel(levels, dx, CV_32F, 1, 0);
  cv::Sobel(levels, dy, CV_32F, 0, 1);
  cv::Mat1f strength;
  cv::sqrt(scene.smoothed(cv::Mat{dx.mul(dx) + dy.mul(dy)}, sigma_px), strength);
  return strength;
}

}  // namespace detail

/// MCue2 (Huang, Qiu and Yuan 2020), for dark defects such as blowholes and cracks:
///
///     S = BMS (3 D + 1) (AC + ST + 3 PHOT),
///
/// where D is 1 at dark pixels and the other cues are each scaled to a peak of 1, so S is at most
/// 20. That scaling and the forms of AC and ST are Blemish's own reading. Like BMS, it is blind to
/// a defect that reaches the rim of the region.
[[nodiscard]] inline cv::Mat1f mcue2_saliency(const cv::Mat& image,
                                              const Mcue2Options& options = {},
                                              const Roi& roi = {}) {
  const detail::Scene scene{image, roi};
  const double offset =
      options.dark_offset.value_or(image.depth() == CV_8U ? 15 : scene.range * 15 / 255);
  require(offset >= 0, "dark_offset must not be negative, but is ", offset);
  const cv::Mat dark =
      (scene.patch.pooled(scene.levels, {35, 35}) - scene.levels) * scene.range >= offset;

  cv::Mat1f map = scene.over_peak(detail::surround_contrast(scene));
  map += scene.over_peak(detail::structure_strength(scene, options.sigma_px));
  map += 3 * scene.over_peak(detail::phase_only(scene, {options.sigma_px}));
  cv::multiply(map, detail::boolean_maps(scene, {.sigma_px = options.sigma_px}), map);
  cv::Mat1f{4 * map}.copyTo(map, dark);
  return scene.patch.placed(map);
}

}  // namespace blemish
