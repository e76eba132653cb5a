#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "blemish/core/statistics.hpp"

// Lists of colours.

namespace blemish::shade {

using Colors = std::span<const cv::Vec3f>;

/// The first third of colours that are ordered as `ColorCells::sample`: those clear of any edge.
[[nodiscard]] inline Colors flattest(Colors colors) {
  return colors.first((colors.size() + 2) / 3);
}

/// Of each channel on its own.
[[nodiscard]] inline cv::Vec3f quantiles(Colors colors, double q) {
  cv::Vec3f result;
  std::vector<float> values(colors.size());
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(colors, values.begin(),
                           [&](const cv::Vec3f& color) { return color[channel]; });
    result[channel] = quantile(values, q);
  }
  return result;
}

/// The distances from `centre` in each channel, with a share `q` of them below.
[[nodiscard]] inline cv::Vec3f reach(Colors colors, const cv::Vec3f& centre, double q) {
  std::vector<cv::Vec3f> distances(colors.size());
  std::ranges::transform(colors, distances.begin(), [&](const cv::Vec3f& color) {
    const cv::Vec3f offset = color - centre;
    return cv::Vec3f{std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])};
  });
  return quantiles(distances, q);
}

[[nodiscard]] inline cv::Vec3f mean_color(Colors colors) {
  cv::Vec3d sum;
  for (const cv::Vec3f& color : colors) sum += color;
  return sum / static_cast<double>(colors.size());
}

[[nodiscard]] inline float squared_length(const cv::Vec3f& offset) { return offset.dot(offset); }

/// The place in `choices`, which must not be empty, of the one nearest to `color`.
[[nodiscard]] inline int nearest(Colors choices, const cv::Vec3f& color) {
  int best = 0;
  float least = squared_length(choices[0] - color);
  for (int index = 1; index < std::ssize(choices); ++index) {
    if (const float distance = squared_length(choices[index] - color); distance < least) {
      least = distance;
      best = index;
    }
  }
  return best;
}

}  // namespace blemish::shade
