#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/detect/surface/findings.hpp"
#include "blemish/region/frame.hpp"

// The edge of a part: where its surface ends, and which notches are chips.

namespace blemish::surface {

/// The part without its notches and without a rim along its edges. The frame's border is no edge.
[[nodiscard]] inline Region surface_of(const Frame& frame, int margin_px) {
  if (!frame.part.on_conveyor) return frame.part.region;
  std::vector<Region> notches(frame.part.notches.size());
  std::ranges::transform(frame.part.notches, notches.begin(), &Notch::region);
  return inset(frame.part.region - unite(notches), bounds(frame.grey), margin_px);
}

/// How deep all corners of the part are rounded off, if it shows three or more and that is slight.
[[nodiscard]] inline double corner_rounding_px(const Part& part) {
  std::vector<double> depths;
  for (const Notch& notch : part.notches) {
    if (notch.at_corner) depths.push_back(notch.depth_px);
  }
  if (depths.size() < std::max<std::size_t>(part.corners.size(), 3)) return 0;
  const double least = std::ranges::min(depths);
  return least <= 0.02 * std::sqrt(part.region.area_px()) ? least : 0;
}

/// Scores each notch by its depth, against the roughness of the edge or the rounding of a corner.
[[nodiscard]] inline std::vector<Finding> score_notches(const Part& part, double min_depth_px) {
  const double edge_unit = std::max(min_depth_px, 6 * part.roughness_px);
  const double corner_unit = std::max(1.25 * edge_unit, 2 * corner_rounding_px(part));
  std::vector<Finding> findings;
  for (const Notch& notch : part.notches) {
    // A dark scratch that runs into the edge opens a notch too.
    const bool slit = notch.depth_px > 6 * measure(notch.region).thickness_mm();
    findings.push_back({notch.region, notch.depth_px / (notch.at_corner ? corner_unit : edge_unit),
                        slit ? Finding::Kind::ridge : Finding::Kind::notch});
  }
  return findings;
}

}  // namespace blemish::surface
