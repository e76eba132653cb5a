#pragma once

#include "blemish/texture/saliency/whiten.hpp"

namespace blemish {

struct SpectralResidualOptions {
  double sigma_px = 3;  ///< Of the Gaussian G. 0 smooths nothing.
};

/// The spectral residual (Hou and Zhang 2007): what is left of the spectrum F without the trend of
/// its logarithm. With h the mean of 3x3 frequencies,
///
///     S = G * IDFT(F / exp(h * log |F|))^2,
///
/// in units of its mean over the region. The paper first shrinks the image to 64 pixels across;
/// this does not.
[[nodiscard]] inline cv::Mat1f spectral_residual_saliency(
    const cv::Mat& image, const SpectralResidualOptions& options = {}, const Roi& roi = {}) {
  const detail::Scene scene{image, roi};
  const cv::Mat1f residual = detail::whitened(scene, [](const cv::Mat1f& amplitude) {
    cv::Mat1f trend;
    cv::copyMakeBorder(amplitude, trend, 1, 1, 1, 1, cv::BORDER_WRAP);
    cv::log(trend, trend);
    cv::exp(mean(trend, {.window = {3, 3}})({{1, 1}, amplitude.size()}), trend);
    return trend;
  });
  const cv::Mat1f map = scene.smoothed(cv::Mat{residual.mul(residual)}, options.sigma_px);
  return scene.patch.placed(detail::Scene::divided(map, cv::mean(map, scene.inside)[0]));
}

}  // namespace blemish
