#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "blemish/detect/surface/cues.hpp"
#include "blemish/region/shapes.hpp"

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
  for (int index = 0; index < 8; ++index) {
    const double slope = std::max(cue.fan() * 8 + index - length, 1 - length) / (length - 1.0);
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

/// Follows a ridge both ways from a segment of it.
class RidgeTracer {
 public:
  RidgeTracer(const Layer& layer, const Segment& seed, int sign, const Usable& usable)
      : layer_(layer), usable_(usable), seed_(seed), sign_(sign) {}

  /// The ridge in pixels of the layer. Empty if the seed is an edge, or crosses a blob.
  [[nodiscard]] Region trace() {
    const Patch patch{layer_, grown(seed_.region().box(), flank), usable_};
    const Segment core = strongest_stretch(patch);
    std::array<double, 2 * flank + 1> profile{};
    for (int offset = -flank; offset <= flank; ++offset) {
      profile[flank + offset] = sign_ * core.sum(patch, core.across() * offset);
    }
    const double height = profile[flank];
    if (height <= 0 || std::ranges::min(profile) < -0.6 * height) return {};
    int low = 0;
    int high = 0;
    while (low > -flank && profile[flank + low - 1] >= height / 2) --low;
    while (high < flank && profile[flank + high + 1] >= height / 2) ++high;

    least_ = 0.45 * height / core.count;
    const cv::Point2d middle = core.start + core.step * (core.count / 2);
    const Region course = follow(middle, core.step) | follow(middle, -core.step);
    if (course.area_px() < std::max(12, 4 * (high - low + 1))) return {};
    return dilate(course, line(core.across() * low, core.across() * high));
  }

 private:
  static constexpr int flank = 6;
  static constexpr int lookahead = 24;
  static constexpr int stride = 12;

  /// The stretch of the seed that holds the most above half of its mean (Kadane's algorithm).
  [[nodiscard]] Segment strongest_stretch(const Patch& patch) const {
    const double least = 0.5 * sign_ * seed_.sum(patch) / seed_.count;
    Segment best = seed_;
    double best_gain = 0;
    double gain = 0;
    for (int index = 0, first = 0; index < seed_.count; ++index) {
      if (gain <= 0) std::tie(gain, first) = std::pair{0.0, index};
      gain += sign_ * patch.residual(seed_[index]) - least;
      if (gain <= best_gain) continue;
      best_gain = gain;
      best = {seed_.start + seed_.step * first, seed_.step, index - first + 1};
    }
    return best;
  }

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
  Segment seed_;
  int sign_;
  double least_ = 0;  ///< The residual at which a pixel neither helps nor hurts.
};

}  // namespace blemish::surface
