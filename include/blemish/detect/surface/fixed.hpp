#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blemish/detect/detector.hpp"
#include "blemish/detect/surface/findings.hpp"
#include "blemish/detect/surface/options.hpp"
#include "blemish/filter/mean.hpp"
#include "blemish/region/mask.hpp"

// The wood-panel paper's pipeline, with thresholds in grey levels.

namespace blemish::surface {

/// Adds the pieces that pass the emphasized dynamic threshold, and those at the edge that have a
/// chip's grey levels. A piece scores its peak distance from the mean, in offsets.
[[nodiscard]] inline Detection find_fixed(const Frame& frame, const Region& surface,
                                          const SurfaceOptions& options, const Search& search,
                                          Findings& findings) {
  const cv::Mat sharp = emphasize(frame.grey, options.emphasis, surface);
  cv::Mat1f scores = sharp.clone();
  scores = (scores - mean(scores, {options.window}, surface)) / options.offset;
  if (options.polarity == Polarity::either) scores = cv::abs(scores);
  if (options.polarity == Polarity::dark) scores = -scores;
  const auto peak = [&](const Region& region) {
    double most = 0;
    cv::minMaxLoc(scores(region.box()), nullptr, &most, nullptr, nullptr,
                  to_mask(region, region.box()));
    return most;
  };

  Detection detection{.score = std::min(peak(surface), search.limit)};
  const auto add = [&](const Region& region, Finding::Kind kind) {
    for (const Region& piece : connected_components(region)) {
      detection.flooded = findings.count() > search.max_candidates;
      if (detection.flooded) return;
      if (piece.area_px() < options.min_area_px) continue;
      findings.add({piece, std::max(peak(piece), std::nextafter(search.limit, INFINITY)), kind}, 1);
    }
  };
  const Region edge = dilate(frame.part.region - surface, disc(1));
  const Region chips =
      components_touching(dual_threshold(frame.grey, options.chip_levels, surface), edge);
  add(chips, Finding::Kind::notch);
  add(dynamic_threshold(sharp, {options.window, options.offset * search.limit, options.polarity},
                        surface - dilate(chips, disc(options.edge_margin_px))),
      Finding::Kind::ridge);
  return detection;
}

/// With fixed outlines, a spot or a scratch as the emphasized dynamic threshold draws it, if that
/// finds any of it. Otherwise the candidate's own region.
[[nodiscard]] inline Region redraw(const Frame& frame, const Region& surface,
                                   const SurfaceOptions& options, const Candidate& candidate) {
  const bool small = candidate.class_name == "spot" || candidate.class_name == "scratch";
  if (options.outlines != SurfaceOptions::Thresholds::fixed || !small) return candidate.region;
  const Region near = dilate(candidate.region, disc(4));
  const int reach = detail::reach_of(options.window) + detail::reach_of(options.emphasis.window);
  const Region chosen = emphasized_threshold(frame.grey, options.emphasis,
                                             {options.window, options.offset, options.polarity},
                                             surface & grown(near.box(), reach));
  const Region drawn = components_touching(chosen & near, candidate.region);
  return drawn.empty() ? candidate.region : drawn;
}

}  // namespace blemish::surface
