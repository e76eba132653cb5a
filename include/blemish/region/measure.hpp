#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "blemish/core/pitch.hpp"
#include "blemish/region/region.hpp"

namespace blemish {

/// The size and pose of a region. Length and width are its extents along and across its principal
/// axis, found on the surface, so they hold for pixels that are not square. An empty region
/// measures zero throughout. For lengths in pixels, measure with the default pitch.
struct Measures {
  std::int64_t area_px = 0;
  double area_mm2 = 0;
  cv::Rect box{};
  cv::Point2d centre{};  ///< In pixels.
  double length_mm = 0;
  double width_mm = 0;
  double angle_deg = 0;   ///< Of the length, from x towards y, above -90 and up to 90.
  double elongation = 0;  ///< Length over width.

  /// The mean width. Unlike `width_mm`, it stays small for a curved scratch.
  [[nodiscard]] double thickness_mm() const { return area_px > 0 ? area_mm2 / length_mm : 0; }
};

namespace detail {

/// Sums over a region's pixels, taken from its first pixel so that they keep their precision.
struct Moments {
  double n = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;

  explicit Moments(std::span<const Run> runs) {
    for (const Run& run : runs) {
      const double length = run.length();
      const double row = run.y - runs.front().y;
      const double middle = run.begin - runs.front().begin + (length - 1) / 2;
      n += length;
      x += length * middle;
      y += length * row;
      xx += length * (middle * middle + (length * length - 1) * (1.0 / 12));
      xy += length * middle * row;
      yy += length * row * row;
    }
  }

  /// The angle of the principal axis on the surface, in radians. Pixels count as filled.
  [[nodiscard]] double axis(const Pitch& pitch) const {
    const double across = (n * xx - x * x + n * n / 12) * pitch.x_mm * pitch.x_mm;
    const double down = (n * yy - y * y + n * n / 12) * pitch.y_mm * pitch.y_mm;
    const double mixed = (n * xy - x * y) * pitch.x_mm * pitch.y_mm;
    if (std::abs(mixed) <= 1e-9 * (across + down)) {
      return across >= down * (1 - 1e-9) ? 0 : std::numbers::pi / 2;
    }
    return std::atan2(2 * mixed, across - down) / 2;
  }
};

/// How far the runs reach in a direction, given as millimetres for a step in x and one in y.
[[nodiscard]] inline double extent_mm(std::span<const Run> runs, double per_x, double per_y) {
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for (const Run& run : runs) {
    const double first = run.begin * per_x + run.y * per_y;
    const double last = (run.end - 1) * per_x + run.y * per_y;
    low = std::min({low, first, last});
    high = std::max({high, first, last});
  }
  return high - low + std::sqrt(per_x * per_x + per_y * per_y);
}

}  // namespace detail

[[nodiscard]] inline Measures measure(const Region& region, const Pitch& pitch = {}) {
  validate(pitch);
  const std::span<const Run> runs = region.runs();
  if (runs.empty()) return {};
  const detail::Moments moments{runs};
  const cv::Rect box = region.box();
  double axis = moments.axis(pitch);
  double length = box.width * pitch.x_mm;
  double width = box.height * pitch.y_mm;
  if (axis == std::numbers::pi / 2) {
    std::swap(length, width);
  } else if (axis != 0) {
    const double cos = std::cos(axis);
    const double sin = std::sin(axis);
    length = detail::extent_mm(runs, cos * pitch.x_mm, sin * pitch.y_mm);
    width = detail::extent_mm(runs, -sin * pitch.x_mm, cos * pitch.y_mm);
  }
  if (width > length) {
    std::swap(length, width);
    axis += axis > 0 ? -std::numbers::pi / 2 : std::numbers::pi / 2;
  }
  return {
      .area_px = static_cast<std::int64_t>(moments.n),
      .area_mm2 = moments.n * pitch.x_mm * pitch.y_mm,
      .box = box,
      .centre = {runs.front().begin + moments.x / moments.n, box.y + moments.y / moments.n},
      .length_mm = length,
      .width_mm = width,
      .angle_deg = axis * (180 / std::numbers::pi),
      .elongation = length / width,
  };
}

/// The regions whose measures satisfy `keep`, in their order.
template <class Keep>
[[nodiscard]] std::vector<Region> select(std::vector<Region> regions, const Keep& keep,
                                         const Pitch& pitch = {}) {
  std::erase_if(regions, [&](const Region& region) { return !keep(measure(region, pitch)); });
  return regions;
}

}  // namespace blemish
