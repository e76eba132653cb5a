#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>

#include "blemish/synth/board.hpp"

namespace blemish::synth {

/// Each draws from a sequence of its own, so that none changes the others.
enum class Stream { board, grain, noise, kinds, flaws };

[[nodiscard]] inline cv::RNG random_stream(std::uint64_t seed, Stream stream, int index = 0) {
  // Neighbouring seeds would start cv::RNG on related numbers.
  std::seed_seq mixer{seed, seed >> 32, static_cast<std::uint64_t>(stream),
                      static_cast<std::uint64_t>(index)};
  std::array<std::uint32_t, 2> state{};
  mixer.generate(state.begin(), state.end());
  return {std::uint64_t{state[0]} << 32 | state[1]};
}

/// Rises from 0 to 1 across `width_px` around an outline, for a point so far inside it.
[[nodiscard]] inline double coverage(double inside_px, double width_px) {
  return std::clamp(0.5 + inside_px / width_px, 0.0, 1.0);
}

[[nodiscard]] inline double eased(double share) { return share * share * (3 - 2 * share); }

/// Axes that are turned and moved against the image's.
struct Pose {
  cv::Point2d origin;
  cv::Point2d x_axis;

  [[nodiscard]] cv::Point2d to_local(cv::Point2d pixel) const {
    return {x_axis.dot(pixel - origin), x_axis.cross(pixel - origin)};
  }
  [[nodiscard]] cv::Point2d to_image(cv::Point2d local) const {
    return origin + x_axis * local.x + cv::Point2d{-x_axis.y, x_axis.x} * local.y;
  }
};

[[nodiscard]] inline cv::Point2d direction(double angle) {
  return {std::cos(angle), std::sin(angle)};
}

/// A sound board under its lamp.
struct Scene {
  static constexpr double edge_blur_px = 3;

  BoardOptions options;
  Pose pose{};
  cv::Point2d half{};  ///< From the board's centre to a corner.
  cv::Point2d bow{};   ///< How far the middle of a side stands out, in x and in y.
  double board_level = 0;
  double conveyor_level = 0;

  /// How far the board reaches from its axes, level with a point on it.
  [[nodiscard]] cv::Point2d reach(cv::Point2d local) const {
    return {half.x + bow.x * (1 - local.y * local.y / (half.y * half.y)),
            half.y + bow.y * (1 - local.x * local.x / (half.x * half.x))};
  }

  /// The distance from the board's outline; negative on the conveyor.
  [[nodiscard]] double inside_px(cv::Point2d pixel) const {
    if (options.fills_frame) return options.size.width + options.size.height;
    const cv::Point2d local = pose.to_local(pixel);
    const cv::Point2d edge = reach(local);
    return std::min(edge.x - std::abs(local.x), edge.y - std::abs(local.y));
  }

  /// What the camera sees at a pixel, without noise, if the board's face has this level there.
  [[nodiscard]] double seen(cv::Point2d pixel, double face_level) const {
    const cv::Point2d corner{options.size.width / 2.0, options.size.height / 2.0};
    const cv::Point2d off_axis = pixel - corner;
    const double light = 1 - options.vignetting * off_axis.dot(off_axis) / corner.dot(corner);
    const double board = eased(coverage(inside_px(pixel), edge_blur_px));
    return light * (conveyor_level + board * (face_level - conveyor_level));
  }
};

[[nodiscard]] inline std::string class_name(Flaw kind) {
  constexpr std::array names{"chip", "scratch", "spot", "stain"};
  return names.at(static_cast<std::size_t>(kind));
}

/// Paints one defect of each listed kind on a noise-free picture of the scene.
[[nodiscard]] std::vector<Mark> paint_flaws(const Scene& scene, const std::vector<Flaw>& kinds,
                                            cv::Mat1f& picture);

}  // namespace blemish::synth
