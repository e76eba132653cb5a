#pragma once

#include <cmath>
#include <span>

#include "blemish/region/morphology.hpp"
#include "blemish/texture/saliency/scene.hpp"

namespace blemish {

struct BooleanMapOptions {
  int thresholds = 32;  ///< Spread evenly between the darkest and the lightest pixel.
  double sigma_px = 3;  ///< Of the Gaussian G. 0 smooths nothing.
};

namespace detail {

[[nodiscard]] inline cv::Mat1f boolean_maps(const Scene& scene, const BooleanMapOptions& options) {
  require_between("thresholds", options.thresholds, 1, 256);
  const Region& whole = scene.patch.region;
  const Region rim = boundary(whole);
  cv::Mat1f attention = cv::Mat1f::zeros(scene.levels.size());
  const auto attend = [&](const Region& side) {
    const Region surrounded = side - components_touching(side, rim);
    if (surrounded.empty()) return;
    const float weight = 1 / std::sqrt(surrounded.area_px());
    for (const Run& run : surrounded.runs()) {
      for (float& sum : std::span(&attention(run.y, run.begin), run.length())) sum += weight;
    }
  };
  for (int step = 0; step < options.thresholds; ++step) {
    const Region light = from_mask(scene.levels > (step + 0.5) / options.thresholds);
    attend(light);
    attend(whole - light);
  }
  return scene.over_peak(scene.smoothed(attention, options.sigma_px));
}

}  // namespace detail

/// Boolean-map saliency, BMS (Zhang and Sclaroff 2013): a figure is what its ground surrounds. Each
/// threshold splits the image into a light and a dark side. With A the eight-connected pieces of a
/// side that do not reach the rim of the region,
///
///     S = G * (the sum over thresholds and sides of A / sqrt(area of A)),
///
/// scaled to a peak of 1. It is blind to a defect that reaches the rim.
[[nodiscard]] inline cv::Mat1f boolean_map_saliency(const cv::Mat& image,
                                                    const BooleanMapOptions& options = {},
                                                    const Roi& roi = {}) {
  const detail::Scene scene{image, roi};
  return scene.patch.placed(detail::boolean_maps(scene, options));
}

}  // namespace blemish
