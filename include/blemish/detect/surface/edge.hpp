#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/core/statistics.hpp"
#include "blemish/detect/surface/findings.hpp"
#include "blemish/detect/surface/options.hpp"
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

/// Grey levels at each depth from a part's edge, in some of its rows.
using EdgeProfiles = std::array<std::vector<float>, 20>;

/// From the left edge if `inwards` is 1, and from the right one if it is -1.
[[nodiscard]] inline EdgeProfiles edge_profiles(const Frame& frame, int inwards) {
  const std::span<const Run> runs = frame.part.region.runs();
  const auto edge_of = [&](const Run& run) { return inwards > 0 ? run.begin : run.end - 1; };
  EdgeProfiles levels;
  for (std::size_t index = 8; index < runs.size(); index += 1 + runs.size() / 128) {
    const Run& run = runs[index];
    const int edge = edge_of(run);
    // The rows at the top and bottom of a turned part meet its edge at a glancing angle.
    const bool glancing = std::abs(edge - edge_of(runs[index - 8])) > 9;
    if (glancing || run.length() < 128 || edge == 0 || edge == frame.grey.cols - 1) continue;
    visit_pixel_type(frame.grey, [&]<class Pixel>(Pixel) {
      for (int depth = 0; depth < std::ssize(levels); ++depth) {
        levels[depth].push_back(frame.grey.at<Pixel>(run.y, edge + inwards * depth));
      }
    });
  }
  return levels;
}

/// How far in from the left and right edges the grey level still changes, through blur, a bevel or
/// the ringing of a JPEG.
[[nodiscard]] inline int edge_width_px(const Frame& frame) {
  constexpr int span = 4;
  constexpr int deepest = std::tuple_size_v<EdgeProfiles> - span - 1;
  int width = 0;
  for (const int inwards : {1, -1}) {
    const EdgeProfiles levels = edge_profiles(frame, inwards);
    if (levels[0].size() < 16) continue;
    // How far most rows change from a depth to one further in. Those of chips must not count.
    const auto change_at = [&](int depth) {
      std::vector<float> changes(levels[depth].size());
      std::ranges::transform(levels[depth], levels[depth + span], changes.begin(),
                             [](float outer, float inner) { return std::abs(outer - inner); });
      return quantile(changes, 0.75);
    };
    const double level = median(levels.back());
    const double unrest = std::max(1.6 * change_at(deepest), 0.02 * level);
    // Unrest beyond a calm stretch is chance.
    for (int depth = width; depth < std::min(width + span, deepest); ++depth) {
      const double slope = median(levels[depth]) - median(levels[depth + span]);
      if (std::abs(slope) > 0.025 * level || change_at(depth) > unrest) width = depth + 1;
    }
  }
  return width;
}

/// The surface, clear of the edges by their own width or the margin of the options.
[[nodiscard]] inline Region surface_of(const Frame& frame, const SurfaceOptions& options) {
  return surface_of(frame, std::max(options.edge_margin_px, edge_width_px(frame) + 1));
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
