#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "blemish/detect/surface/cues.hpp"
#include "blemish/region/morphology.hpp"

// From the response of a line cue to the whole course of a scratch.

namespace blemish::surface {

/// A straight piece of a ridge, in pixels of a layer.
struct Segment {
  cv::Point2d start;
  cv::Point2d step;  ///< One pixel long in x or in y.
  int count;

  [[nodiscard]] cv::Point operator[](int index) const { return start + step * index; }
  /// A step of one pixel across it.
  [[nodiscard]] cv::Point across() const {
    return std::abs(step.x) > std::abs(step.y) ? cv::Point{0, 1} : cv::Point{1, 0};
  }
  [[nodiscard]] Region region() const { return line((*this)[0], (*this)[count - 1]); }
  [[nodiscard]] int sum(const Patch& patch, cv::Point shift = {}) const {
    int total = 0;
    for (int index = 0; index < count; ++index) total += patch.residual((*this)[index] + shift);
    return total;
  }
};

/// The strongest line of a fan through a cell.
[[nodiscard]] inline Segment locate_line(const Patch& patch, const cv::Rect& cell, Cue cue) {
  constexpr int length = kernels::line_length;
  const auto oriented = [&](double across, double along) {
    return cue.is_shallow() ? cv::Point2d{along, across} : cv::Point2d{across, along};
  };
  Segment best{};
  int best_sum = std::numeric_limits<int>::min();
  for (int index = 0; index < kernels::lines_in_fan; ++index) {
    const double slope = kernels::line_drift(cue.fan(), index) / (cell_side - 1.0);
    for (int place = 0; place < cell_side; ++place) {
      const Segment segment{
          cv::Point2d{cell.tl()} + oriented(place - slope * cell_side, -cell_side / 2.0),
          oriented(slope, 1), length};
      const int sum = cue.sign() * segment.sum(patch);
      if (sum > best_sum) std::tie(best, best_sum) = std::pair{segment, sum};
    }
  }
  return best;
}

/// The response of a line cue, cut down to the stretch that gives it, and seen from the side.
struct LineSeed {
  static constexpr int flank = 6;

  Segment core;
  int sign;
  /// The mean residual at each offset across the core, with the sign made positive.
  std::array<double, 2 * flank + 1> profile{};
  double step = 0;  ///< How much lighter the surface is one flank after the core than before it.
  double rise = 0;  ///< How far the core stands out from both flanks. A halo does not.
  bool along_edge = false;  ///< One flank lies off the surface.

  LineSeed(const Layer& layer, const Segment& segment, int polarity, const Usable& usable)
      : core(segment), sign(polarity) {
    const cv::Rect box = grown(segment.region().box(), flank);
    const Patch patch{layer, box, usable};
    const cv::Rect seen = box & bounds(layer.pixels);
    const cv::Mat1w flat = seen.empty() ? cv::Mat1w{} : layer.flat(seen);
    trim(segment, patch);
    for (int offset = -flank; offset <= flank; ++offset) {
      profile[flank + offset] = 1.0 * sign * core.sum(patch, core.across() * offset) / core.count;
    }
    const Region used = usable(layer, seen);
    std::array<double, 2> rises{};
    int beside_edge = 0;
    for (int index = 0; index < core.count; ++index) {
      const cv::Point on = core[index];
      if (!used.contains(on)) continue;
      for (const int side : {0, 1}) {
        cv::Point away = core.across() * (2 * side - 1);
        // Past the frame's border, the other flank stands in. Elsewhere, the last usable pixel
        // does.
        if (!seen.contains(on + away * flank)) away = -away;
        cv::Point end = on + away * flank;
        beside_edge += layer.region.contains(end) ? 0 : 1;
        while (!used.contains(end)) end -= away;
        rises[side] += 1.0 * sign * (flat(on - seen.tl()) - flat(end - seen.tl())) / core.count;
      }
    }
    step = sign * (rises[0] - rises[1]);
    rise = std::min(rises[0], rises[1]);
    along_edge = 2 * beside_edge > core.count;
  }

  [[nodiscard]] double height() const { return profile[flank]; }
  [[nodiscard]] bool is_ridge() const {
    return height() > 0 && rise >= height() * (along_edge ? 0.75 : 0.3) &&
           std::abs(step) <= 1.5 * height();
  }

  /// Whether the response goes away with the lighting.
  [[nodiscard]] bool is_slope() const { return std::abs(step) < height() / 2; }

  /// The pixels across the core that have at least half of its height.
  [[nodiscard]] Region cross_section() const {
    int low = 0;
    int high = 0;
    while (low > -flank && profile[flank + low - 1] >= height() / 2) --low;
    while (high < flank && profile[flank + high + 1] >= height() / 2) ++high;
    return line(core.across() * low, core.across() * high);
  }

 private:
  /// Keeps the stretch that holds the most above half of the mean (Kadane's algorithm).
  void trim(const Segment& whole, const Patch& patch) {
    const double least = 0.5 * sign * whole.sum(patch) / whole.count;
    double best_gain = 0;
    double gain = 0;
    for (int index = 0, first = 0; index < whole.count; ++index) {
      if (gain <= 0) std::tie(gain, first) = std::pair{0.0, index};
      gain += sign * patch.residual(whole[index]) - least;
      if (gain <= best_gain) continue;
      best_gain = gain;
      core = {whole.start + whole.step * first, whole.step, index - first + 1};
    }
  }
};

/// Follows a ridge that is too faint for any threshold.
class RidgeTracer {
 public:
  RidgeTracer(const Layer& layer, const LineSeed& seed, const Usable& usable)
      : layer_(layer),
        usable_(usable),
        seed_(seed),
        sign_(seed.sign),
        least_(0.45 * seed.height()) {}

  /// The ridge in pixels of the layer. Empty if the seed only crosses a blob.
  [[nodiscard]] Region trace() const {
    const Segment& core = seed_.core;
    const cv::Point2d middle = core.start + core.step * (core.count / 2);
    const Region course = follow(middle, core.step) | follow(middle, -core.step);
    const Region section = seed_.cross_section();
    if (course.area_px() < std::max<std::int64_t>(12, 4 * section.area_px())) return {};
    return dilate(course, section);
  }

 private:
  static constexpr int lookahead = 24;
  static constexpr int stride = 12;

  /// The strongest segment that starts beside `from` and turns little from `heading`.
  [[nodiscard]] Segment look_ahead(const Patch& patch, cv::Point2d from,
                                   cv::Point2d heading) const {
    Segment best{};
    int best_sum = std::numeric_limits<int>::min();
    const cv::Point2d across = Segment{from, heading, 0}.across();
    for (const double turn : {0.0, 0.04, -0.04, 0.08, -0.08, 0.14, -0.14, 0.22, -0.22}) {
      cv::Point2d step = heading + turn * cv::Point2d{-heading.y, heading.x};
      step /= std::max(std::abs(step.x), std::abs(step.y));
      for (const double shift : {0.0, 0.5, -0.5, 1.0, -1.0}) {
        const Segment segment{from + across * shift, step, lookahead};
        const int sum = sign_ * segment.sum(patch);
        if (sum > best_sum) std::tie(best, best_sum) = std::pair{segment, sum};
      }
    }
    return best;
  }

  /// Walks on while the ridge keeps its height, and ends where it had gathered the most.
  [[nodiscard]] Region follow(cv::Point2d from, cv::Point2d heading) const {
    std::vector<Run> course;
    std::size_t kept = 0;
    double gain = 0;
    double best_gain = 0;
    const cv::Point2d first_heading = heading;
    // Turning back is not allowed, so a ring ends too.
    while (course.size() < kept + 2 * stride && heading.dot(first_heading) > 0) {
      const cv::Rect ahead{cv::Point{from}, cv::Point{from + heading * lookahead}};
      const Patch patch{layer_, grown(ahead, 16), usable_};
      const Segment next = look_ahead(patch, from, heading);
      for (int index = 0; index < stride; ++index) {
        const cv::Point pixel = next[index];
        course.push_back({pixel.y, pixel.x, pixel.x + 1});
        // One bright speck must not carry the walk across bare surface.
        gain += std::min<double>(sign_ * patch.residual(pixel), 5 * least_) - least_;
        if (gain > best_gain) std::tie(best_gain, kept) = std::pair{gain, course.size()};
      }
      from = next.start + next.step * stride;
      heading = next.step;
    }
    course.resize(kept);
    return Region{std::move(course)};
  }

  const Layer& layer_;
  const Usable& usable_;
  const LineSeed& seed_;
  int sign_;
  double least_;  ///< The residual at which a pixel neither helps nor hurts.
};

}  // namespace blemish::surface
