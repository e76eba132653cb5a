#pragma once

#include <span>
#include <vector>

#include "classify/scan.hpp"

namespace blemish::classify {

/// Pools a region's maps as their tiles go by. Each row has a value for every channel of every
/// stage.
class Pools {
 public:
  Pools(const Backbone& backbone, const Region& region);

  void add(const Sight& sight);

  [[nodiscard]] cv::Mat1f means() const;

  /// One level of spatial pyramid pooling (He et al. 2015), for a `side` of 1, 2 or 4: the maxima
  /// in a grid of so many bins a side. A surface has no top or left, so the bins are averaged.
  [[nodiscard]] cv::Mat1f maxima(int side) const;

  /// Fractal pooling (Xu et al. 2021): `multifractal_features` of the length of the first stage's
  /// features.
  [[nodiscard]] std::vector<float> dimensions(int bins) const;

 private:
  Region region_;  ///< Within `box_`.
  cv::Rect box_;
  int stride_;                  ///< Of `lengths_`.
  std::vector<cv::Range> own_;  ///< The columns of each stage.
  cv::Mat1f sums_;
  cv::Mat1f weights_;
  cv::Mat1f maxima_;  ///< A row for each of 4x4 bins; minus infinity while one is empty.
  cv::Mat1f lengths_;
};

/// The `Pools` of a whole region.
[[nodiscard]] Pools pool_region(const Backbone& backbone, const Frame& frame, const Region& region,
                                const Progress& progress);

/// A close look at each box: a window of 1.6 times its size, and at least 80 pixels, is brought to
/// about 128. A row has the means and the maxima of all maps in its middle half. Pixels
/// outside `region` have no effect.
[[nodiscard]] cv::Mat1f pool_close_ups(const Backbone& backbone, const Frame& frame,
                                       const Region& region, std::span<const cv::Rect> boxes);

[[nodiscard]] inline cv::Mat1f side_by_side(const std::vector<cv::Mat>& parts) {
  cv::Mat1f joined;
  cv::hconcat(parts, joined);
  return joined;
}

}  // namespace blemish::classify
