#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/measure.hpp"

namespace blemish {

struct JoinOptions {
  double max_gap_px = 24;     ///< Between the facing ends of two fragments.
  double max_angle_deg = 20;  ///< By which a fragment may turn from the one that it continues.
};

namespace detail {

struct Fragment {
  Measures measures;
  cv::Point2d axis;
  std::array<cv::Point2d, 2> ends;  ///< The first and the last pixel along the axis.

  explicit Fragment(const Region& region) : measures(measure(region)) {
    const double angle = measures.angle_deg * std::numbers::pi / 180;
    axis = {std::cos(angle), std::sin(angle)};
    ends = {measures.centre, measures.centre};
    for (const Run& run : region.runs()) {
      for (const cv::Point2d pixel : {cv::Point{run.begin, run.y}, cv::Point{run.end - 1, run.y}}) {
        if (axis.dot(pixel - ends[0]) < 0) ends[0] = pixel;
        if (axis.dot(pixel - ends[1]) > 0) ends[1] = pixel;
      }
    }
  }

  [[nodiscard]] bool has_direction() const { return measures.elongation >= 2.5; }

  /// Whether `next` starts just ahead of either end, and does not turn away.
  [[nodiscard]] bool leads_to(const Fragment& next, const JoinOptions& options) const {
    const double max_sine = std::sin(options.max_angle_deg * std::numbers::pi / 180);
    if (!has_direction()) return false;
    if (next.has_direction() && std::abs(axis.cross(next.axis)) > max_sine) return false;
    const auto reaches = [&](cv::Point2d gap, cv::Point2d ahead) {
      const double slack = measures.thickness_mm() + 1;
      return cv::norm(gap) <= options.max_gap_px + 1 && ahead.dot(gap) >= -slack &&
             std::abs(ahead.cross(gap)) <= slack + max_sine * cv::norm(gap) / 2;
    };
    return std::ranges::any_of(next.ends, [&](cv::Point2d start) {
      return reaches(start - ends[0], -axis) || reaches(start - ends[1], axis);
    });
  }
};

}  // namespace detail

/// The indices of the fragments that continue one another end to end, in the order of their first.
/// A dot joins a line that points at it, but not another dot. Lines side by side stay apart.
[[nodiscard]] inline std::vector<std::vector<int>> group_fragments(
    std::span<const Region> regions, const JoinOptions& options = {}) {
  require(options.max_gap_px >= 0 && options.max_gap_px <= limits::image_side,
          "max_gap_px must be from 0 to ", limits::image_side, ", but is ", options.max_gap_px);
  require(options.max_angle_deg >= 0 && options.max_angle_deg <= 90,
          "max_angle_deg must be from 0 to 90, but is ", options.max_angle_deg);
  const std::vector<detail::Fragment> fragments(regions.begin(), regions.end());
  std::vector<int> downwards(regions.size());
  std::iota(downwards.begin(), downwards.end(), 0);
  std::ranges::sort(downwards, {}, [&](int index) { return fragments[index].measures.box.y; });

  detail::OrderedSets sets{regions.size()};
  for (auto upper = downwards.begin(); upper != downwards.end(); ++upper) {
    const detail::Fragment& one = fragments[*upper];
    const cv::Rect near = grown(one.measures.box, cvCeil(options.max_gap_px) + 1);
    for (auto lower = upper + 1; lower != downwards.end(); ++lower) {
      const detail::Fragment& other = fragments[*lower];
      if (other.measures.box.y >= near.br().y) break;
      if ((near & other.measures.box).empty()) continue;
      if (one.leads_to(other, options) || other.leads_to(one, options)) sets.join(*upper, *lower);
    }
  }
  const auto [labels, count] = std::move(sets).labels();
  std::vector<std::vector<int>> groups(count);
  for (int index = 0; index < std::ssize(labels); ++index) groups[labels[index]].push_back(index);
  return groups;
}

/// One region for each group of `group_fragments`. The gaps are not filled.
[[nodiscard]] inline std::vector<Region> join_fragments(std::span<const Region> regions,
                                                        const JoinOptions& options = {}) {
  std::vector<Region> joined;
  for (const std::vector<int>& group : group_fragments(regions, options)) {
    std::vector<Region> pieces(group.size());
    std::ranges::transform(group, pieces.begin(), [&](int index) { return regions[index]; });
    joined.push_back(unite(pieces));
  }
  return joined;
}

}  // namespace blemish
