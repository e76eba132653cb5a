#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <vector>

namespace blemish::texture {

/// Evenly spaced points, in pixels from the corner of a window's box, numbered row by row.
struct Lattice {
  cv::Size size;
  double step_px = 1;
  cv::Point2d first_px{};

  /// The middles of some of the squares that tile the box.
  [[nodiscard]] static Lattice of_squares(const cv::Rect& squares, int side_px) {
    return {squares.size(), 1.0 * side_px, cv::Point2d{squares.x + 0.5, squares.y + 0.5} * side_px};
  }
};

/// From a row of values for each point of one lattice to those of another, bilinearly. Beyond the
/// outermost points values stay as they are there.
[[nodiscard]] inline cv::Mat1f resample(const cv::Mat1f& values, const Lattice& from,
                                        const Lattice& to) {
  struct Between {
    int before;
    int after;
    float share;  ///< Of the way from one to the other.
  };
  const cv::Point2d shift = to.first_px - from.first_px;
  const auto locate = [&](double px, int points) {
    const double place = std::clamp(px / from.step_px, 0.0, points - 1.0);
    const auto before = static_cast<int>(place);
    return Between{before, std::min(before + 1, points - 1), static_cast<float>(place - before)};
  };
  std::vector<Between> columns(to.size.width);
  for (int x = 0; x < to.size.width; ++x) {
    columns[x] = locate(shift.x + x * to.step_px, from.size.width);
  }
  const cv::Mat1f lines = values.reshape(1, from.size.height);
  cv::Mat1f out(to.size.area(), values.cols);
  cv::Mat1f line;
  for (int y = 0; y < to.size.height; ++y) {
    const auto [above, below, down] = locate(shift.y + y * to.step_px, from.size.height);
    cv::addWeighted(lines.row(above), 1 - down, lines.row(below), down, 0, line);
    for (int row = y * to.size.width; const Between& column : columns) {
      const float* const left = line[0] + column.before * out.cols;
      std::transform(left, left + out.cols, line[0] + column.after * out.cols, out[row++],
                     [share = column.share](float a, float b) { return a + share * (b - a); });
    }
  }
  return out;
}

}  // namespace blemish::texture
