#pragma once

#include <cstdint>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/region/algebra.hpp"

// The grid of windows, each of which is judged from its own pixels alone.

namespace blemish::texture {

inline constexpr int cell_px = 4;      ///< The side of the squares that get a score.
inline constexpr int block_px = 16;    ///< Windows are made of squares of this side.
inline constexpr int core_px = 256;    ///< The step of the grid.
inline constexpr int overlap_px = 16;  ///< How far a window reads beyond its core.

/// Both boxes are whole blocks, so they may reach a little outside the image.
struct Window {
  cv::Rect box;   ///< What is read.
  cv::Rect core;  ///< What is scored. Cores do not overlap.

  [[nodiscard]] cv::Size cells() const { return box.size() / cell_px; }
  [[nodiscard]] cv::Rect core_cells() const {
    return {(core.tl() - box.tl()) / cell_px, core.size() / cell_px};
  }
  /// The core's cells, and those around them that interpolation reads.
  [[nodiscard]] cv::Rect scored_cells() const {
    return grown(core_cells(), 2) & cv::Rect{{}, cells()};
  }
  [[nodiscard]] cv::Point scored_corner() const { return box.tl() + scored_cells().tl() * cell_px; }
};

/// Where cores start along one axis, and where the last one ends. They start at multiples of
/// `core_px` on the roll, except where that would leave less than half a core.
[[nodiscard]] inline std::vector<int> cuts(int begin, int end, std::int64_t origin) {
  const auto round_down = [origin](int place, int step) {
    return place - static_cast<int>(((origin + place) % step + step) % step);
  };
  std::vector<int> places{round_down(begin, block_px)};
  for (int place = round_down(begin + core_px * 3 / 2 - 1, core_px); place + core_px / 2 <= end;
       place += core_px) {
    places.push_back(place);
  }
  places.push_back(round_down(end + block_px - 1, block_px));
  return places;
}

/// The windows whose cores hold some of the surface, row by row. `origin` is the frame's.
[[nodiscard]] inline std::vector<Window> windows_over(const Region& surface, cv::Point2l origin) {
  const cv::Rect extent = surface.box();
  const std::vector<int> xs = cuts(extent.x, extent.br().x, origin.x);
  const std::vector<int> ys = cuts(extent.y, extent.br().y, origin.y);
  const cv::Rect whole{cv::Point{xs.front(), ys.front()}, cv::Point{xs.back(), ys.back()}};
  std::vector<Window> windows;
  for (std::size_t row = 1; row < ys.size(); ++row) {
    for (std::size_t column = 1; column < xs.size(); ++column) {
      const cv::Rect core{cv::Point{xs[column - 1], ys[row - 1]}, cv::Point{xs[column], ys[row]}};
      if (!(surface & core).empty()) windows.push_back({grown(core, overlap_px) & whole, core});
    }
  }
  return windows;
}

}  // namespace blemish::texture
