#pragma once

#include <vector>

#include "blemish/texture/cooccurrence.hpp"

namespace blemish::detail {

/// The pairs of one offset, each known by the top left corner of the box around it. A window holds
/// a pair if that corner lies in a somewhat smaller window, which starts at the same place.
struct WindowPairs {
  Region corners;
  cv::Mat1b first;  ///< The levels of a pair's two pixels, at its corner.
  cv::Mat1b second;
  cv::Point before;  ///< How far the smaller window reaches from its pixel.
  cv::Point after;

  WindowPairs(const cv::Mat1b& levels, const Region& region, cv::Point offset, cv::Size window)
      : before(window.width / 2, window.height / 2),
        after(before - cv::Point{std::abs(offset.x), std::abs(offset.y)}) {
    require(std::min(before.x + after.x, before.y + after.y) >= 0, "offset (", offset.x, ", ",
            offset.y, ") does not fit in a window of ", window.width, "x", window.height);
    const cv::Point start{std::max(-offset.x, 0), std::max(-offset.y, 0)};
    corners = translate(paired(region, offset), -start);
    if (corners.empty()) return;
    first = levels(cv::Rect{start, bounds(levels).br()});
    second = levels(cv::Rect{start + offset, bounds(levels).br()});
  }
};

[[nodiscard]] inline std::vector<WindowPairs> window_pairs(const Patch& patch, cv::Size window,
                                                           const GlcmOptions& options) {
  validate(options);
  validate_window(window);
  constexpr int largest_side = 127;  // Sums of 16-bit terms must fit 31 bits.
  require_between("the window's longer side", std::max(window.width, window.height), 1,
                  largest_side);
  const cv::Mat1b levels = quantise(patch, options);
  std::vector<WindowPairs> pairs;
  pairs.reserve(options.offsets.size());
  for (const cv::Point offset : options.offsets) {
    pairs.emplace_back(levels, patch.region, offset, window);
  }
  return pairs;
}

}  // namespace blemish::detail
