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

  /// The angle of a principal axis on the surface, in radians. Pixels count as filled.
  [[nodiscard]] double axis(const Pitch& pitch) const {
    const double across = (n * xx - x * x + n * n / 12) * pitch.x_mm * pitch.x_mm;
    const double down = (n * yy - y * y + n * n / 12) * pitch.y_mm * pitch.y_mm;
    const double mixed = (n * xy - x * y) * pitch.x_mm * pitch.y_mm;
    if (std::abs(mixed) <= 1e-9 * (across + down)) return 0;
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

/// `extent` is along and across an axis at `angle_deg`; the longer of the two is the length.
[[nodiscard]] inline Measures measures_of(double area_px, const cv::Rect& box, cv::Point2d centre,
                                          cv::Size2d extent, double angle_deg, const Pitch& pitch) {
  if (extent.height > extent.width) {
    std::swap(extent.width, extent.height);
    angle_deg += angle_deg > 0 ? -90 : 90;
  }
  return {.area_px = static_cast<std::int64_t>(area_px),
          .area_mm2 = area_px * pitch.x_mm * pitch.y_mm,
          .box = box,
          .centre = centre,
          .length_mm = extent.width,
          .width_mm = extent.height,
          .angle_deg = angle_deg,
          .elongation = extent.aspectRatio()};
}

}  // namespace detail

[[nodiscard]] inline Measures measure(const Region& region, const Pitch& pitch = {}) {
  validate(pitch);
  const std::span<const Run> runs = region.runs();
  if (runs.empty()) return {};
  const cv::Rect box = region.box();
  if (runs.size() == 1) {  // Most pieces of a noisy threshold, and they need no moments.
    const cv::Point2d centre{box.x + (box.width - 1) / 2.0, static_cast<double>(box.y)};
    return detail::measures_of(box.width, box, centre, {box.width * pitch.x_mm, pitch.y_mm}, 0,
                               pitch);
  }
  const detail::Moments moments{runs};
  const double axis = moments.axis(pitch);
  const cv::Point2d centre{runs.front().begin + moments.x / moments.n,
                           box.y + moments.y / moments.n};
  cv::Size2d extent{box.width * pitch.x_mm, box.height * pitch.y_mm};
  if (axis != 0) {
    const double cos = std::cos(axis);
    const double sin = std::sin(axis);
    extent = {detail::extent_mm(runs, cos * pitch.x_mm, sin * pitch.y_mm),
              detail::extent_mm(runs, -sin * pitch.x_mm, cos * pitch.y_mm)};
  }
  return detail::measures_of(moments.n, box, centre, extent, axis * (180 / std::numbers::pi),
                             pitch);
}

/// The regions whose measures satisfy `keep`, in their order.
template <class Keep>
[[nodiscard]] std::vector<Region> select(std::vector<Region> regions, const Keep& keep,
                                         const Pitch& pitch = {}) {
  std::erase_if(regions, [&](const Region& region) { return !keep(measure(region, pitch)); });
  return regions;
}

}  // namespace blemish
