#pragma once

#include <functional>

#include "blemish/texture/saliency/whiten.hpp"

namespace blemish {

struct PhaseOnlyOptions {
  double sigma_px = 3;  ///< Of the Gaussian G; about a defect's half width. 0 smooths nothing.
};

namespace detail {

[[nodiscard]] inline cv::Mat1f phase_only(const Scene& scene, const PhaseOnlyOptions& options) {
  const cv::Mat1f map =
      cv::abs(scene.smoothed_noise(whitened(scene, std::identity{}), options.sigma_px));
  return Scene::divided(map, std::sqrt(cv::mean(map.mul(map), scene.inside)[0]));
}

}  // namespace detail

/// The phase-only transform, PHOT (Aiger and Talbot 2010). Whatever repeats makes peaks in the
/// spectrum F, so giving every wave the same amplitude leaves what does not:
///
///     S = |G * IDFT(F / |F|)|,
///
/// in units of its root mean square over the region.
[[nodiscard]] inline cv::Mat1f phase_only_saliency(const cv::Mat& image,
                                                   const PhaseOnlyOptions& options = {},
                                                   const Roi& roi = {}) {
  const detail::Scene scene{image, roi};
  return scene.patch.placed(detail::phase_only(scene, options));
}

}  // namespace blemish
