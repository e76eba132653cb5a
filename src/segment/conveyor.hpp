#pragma once

#include <opencv2/core.hpp>
#include <optional>

#include "blemish/segment/global_threshold.hpp"

namespace blemish {

/// How an image divides into a part and a conveyor.
struct Conveyor {
  GreyRange part_levels;
  double ratio;       ///< Of the lighter one's grey level to the darker one's.
  double part_share;  ///< Of the image's area.
  bool darker;        ///< Than the part.
};

/// Looks, in a thumbnail, for two distinct grey levels of which one keeps to the image's border.
[[nodiscard]] std::optional<Conveyor> find_conveyor(const cv::Mat& grey, const cv::Rect& ignored);

}  // namespace blemish
