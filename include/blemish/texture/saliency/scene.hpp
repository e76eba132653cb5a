#pragma once

#include <limits>

#include "blemish/texture/patch.hpp"

namespace blemish::detail {

/// A patch as the saliency maps see it. All maps here have the size of its box.
struct Scene {
  Patch patch;
  cv::Mat1b inside;
  double range = 0;  ///< From the darkest to the lightest pixel, in grey levels.
  cv::Mat1f levels;  ///< From 0 to 1 over that range, and 0 outside the region.

  Scene(const cv::Mat& image, const Roi& roi)
      : patch{image, roi}, inside(to_mask(patch.region, patch.box.size())) {
    double darkest = 0;
    cv::minMaxLoc(patch.image, &darkest, &range, nullptr, nullptr, inside);
    range -= darkest;
    levels = cv::Mat1f::zeros(inside.size());
    cv::subtract(patch.image, darkest, levels, inside, CV_32F);
    levels = divided(levels, range);
  }

  /// A map, continued smoothly outside the region.
  [[nodiscard]] cv::Mat1f filled(const cv::Mat1f& map) const {
    return Patch{map, patch.roi}.filled();
  }

  /// The weighted mean of the region's pixels around each pixel, with Gaussian weights.
  [[nodiscard]] cv::Mat1f smoothed(const cv::Mat1f& map, double sigma_px) const {
    const cv::Mat1f weights = bell(sigma_px);
    return cv::Mat{summed(map, weights) / coverage(weights)};
  }

  /// The same sum, scaled so that white noise keeps its variance, also at the region's rim.
  [[nodiscard]] cv::Mat1f smoothed_noise(const cv::Mat1f& map, double sigma_px) const {
    const cv::Mat1f weights = bell(sigma_px);
    cv::Mat1f deviation;
    cv::sqrt(coverage(cv::Mat{weights.mul(weights)}), deviation);
    return cv::Mat{summed(map, weights) / deviation};
  }

  /// Zero if `unit` is too small for a float.
  [[nodiscard]] static cv::Mat1f divided(const cv::Mat1f& map, double unit) {
    return cv::Mat{map * (unit < std::numeric_limits<float>::min() ? 0 : 1 / unit)};
  }

  [[nodiscard]] cv::Mat1f over_peak(const cv::Mat1f& map) const {
    return divided(map, cv::norm(map, cv::NORM_INF, inside));
  }

 private:
  [[nodiscard]] static cv::Mat1f bell(double sigma_px) {
    require_between("sigma_px", sigma_px, 0, 100);
    return cv::getGaussianKernel(2 * cvCeil(3 * sigma_px) + 1, sigma_px, CV_32F);
  }

  [[nodiscard]] cv::Mat1f summed(const cv::Mat1f& map, const cv::Mat1f& weights) const {
    cv::Mat1f counted = cv::Mat1f::zeros(map.size());
    map.copyTo(counted, inside);
    cv::Mat1f sums;
    cv::sepFilter2D(counted, sums, CV_32F, weights, weights, {-1, -1}, 0, cv::BORDER_CONSTANT);
    return sums;
  }

  /// The weight that falls on the region. It is 1 outside, so that it can divide.
  [[nodiscard]] cv::Mat1f coverage(const cv::Mat1f& weights) const {
    return summed(cv::Mat1f(inside.size(), 1), weights).setTo(1, ~inside);
  }
};

}  // namespace blemish::detail
