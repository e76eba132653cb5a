#pragma once

#include <exception>
#include <opencv2/core.hpp>
#include <vector>

namespace blemish {

/// Runs `work(0)` to `work(count - 1)` on OpenCV's threads. If any throw, the exception of the
/// lowest index reaches the caller.
template <class Work>
void parallel_for(int count, const Work& work) {
  if (count == 1) return work(0);
  std::vector<std::exception_ptr> failures(count);
  cv::parallel_for_({0, count}, [&](const cv::Range& range) {
    for (int index = range.start; index < range.end; ++index) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

/// An area cut into tiles, numbered row by row; a strip is a tile as wide as the area. The cut
/// never depends on the number of threads, so neither does any result.
struct Tiling {
  cv::Rect area;
  cv::Size tile;

  [[nodiscard]] int columns() const { return (area.width + tile.width - 1) / tile.width; }
  [[nodiscard]] int rows() const { return (area.height + tile.height - 1) / tile.height; }
  [[nodiscard]] int count() const { return area.empty() ? 0 : columns() * rows(); }

  [[nodiscard]] cv::Rect operator[](int index) const {
    const cv::Point offset{index % columns() * tile.width, index / columns() * tile.height};
    return cv::Rect{area.tl() + offset, tile} & area;
  }
};

/// Strips that are worth a thread each, and so much taller than the `margin` of rows read above
/// and below them that reading it twice costs little.
[[nodiscard]] inline Tiling strips(const cv::Rect& area, int margin = 0) {
  constexpr int least_pixels = 1 << 18;
  const int width = std::max(area.width, 1);
  return {area, {width, std::max({least_pixels / width, 16 * margin, 1})}};
}

}  // namespace blemish
