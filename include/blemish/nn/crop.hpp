#pragma once

#include <algorithm>
#include <opencv2/core.hpp>

namespace blemish {

/// How much of a candidate's surroundings a network is shown.
struct CropRule {
  int margin_px = 16;
  int min_side_px = 64;
};

/// The square about a candidate's box that has the rule's margin and least side. It is moved to lie
/// within the image, and is cut only where it is wider or taller than that.
[[nodiscard]] inline cv::Rect crop_box(const cv::Rect& box, cv::Size image, const CropRule& rule) {
  const int side = std::max(std::max(box.width, box.height) + 2 * rule.margin_px, rule.min_side_px);
  const cv::Size size{std::min(side, image.width), std::min(side, image.height)};
  return {{std::clamp(box.x - (size.width - box.width) / 2, 0, image.width - size.width),
           std::clamp(box.y - (size.height - box.height) / 2, 0, image.height - size.height)},
          size};
}

}  // namespace blemish
