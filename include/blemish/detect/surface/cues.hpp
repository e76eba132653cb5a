#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core.hpp>
#include <vector>

#include "blemish/core/tiles.hpp"
#include "blemish/detect/surface/layer.hpp"

// A cue is a sum of residuals over a shape that a defect may have, dark or light. Each cell of a
// layer keeps the strongest response of every cue.

namespace blemish::surface {

using kernels::cell_side;

/// One pixel, 3x3 pixels, the fans of steep lines and the fans of shallow lines, each dark and
/// light.
struct Cue {
  static constexpr int first_line = 4;
  static constexpr int first_shallow = first_line + 2 * kernels::line_fans;
  static constexpr int count = first_shallow + 2 * kernels::line_fans;

  int index;

  [[nodiscard]] static Cue pixel(int sign) { return {sign < 0 ? 0 : 1}; }
  [[nodiscard]] static Cue square(int sign) { return {sign < 0 ? 2 : 3}; }

  [[nodiscard]] int sign() const { return index % 2 == 0 ? -1 : 1; }
  [[nodiscard]] bool is_line() const { return index >= first_line; }
  [[nodiscard]] bool is_shallow() const { return index >= first_shallow; }
  [[nodiscard]] int fan() const { return (index - first_line) / 2 % kernels::line_fans; }
  /// The side of a square cue.
  [[nodiscard]] int side() const { return index < 2 ? 1 : 3; }
  [[nodiscard]] int pixels() const { return is_line() ? kernels::line_length : side() * side(); }
};

struct Cell {
  std::array<std::int16_t, Cue::count> peaks;
  std::int16_t residual;  ///< Of one pixel, as a sample of the noise.
};

/// The cells of a box whose corner lies on the grid, row by row.
class CellGrid {
 public:
  CellGrid() = default;
  explicit CellGrid(const cv::Rect& box)
      : tiling_{box, {cell_side, cell_side}}, cells_(tiling_.count()) {}

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] const Cell& operator[](int index) const { return cells_[index]; }
  [[nodiscard]] Cell& at(cv::Point pixel) {
    const cv::Point from_corner = pixel - tiling_.area.tl();
    return cells_[from_corner.y / cell_side * tiling_.columns() + from_corner.x / cell_side];
  }

 private:
  Tiling tiling_;
  std::vector<Cell> cells_;
};

/// The cues of the cells in a box of a layer, and the patch that they come from.
struct Survey {
  cv::Rect box;  ///< Rounded up to the pairs of cells that the kernels work on.
  Patch patch;
  CellGrid cells;

  Survey(const Layer& layer, const cv::Rect& wanted, const Usable& usable)
      : box(wanted.tl(), cv::Size(in_pairs(wanted.width), in_pairs(wanted.height))),
        patch(layer, grown(box, kernels::residual_margin), usable),
        cells(box) {
    constexpr std::ptrdiff_t across = sizeof(Cell) / sizeof(std::int16_t);
    const std::ptrdiff_t down = across * cells.tiling().columns();
    std::int16_t* const peaks = cells.at(box.tl()).peaks.data();
    kernels::spot_extremes(patch.residuals(), {peaks, down, across});
    kernels::line_extremes(patch.residuals(), {peaks + Cue::first_line, down, across});
    kernels::line_extremes(kernels::transposed(patch.residuals()),
                           {peaks + Cue::first_shallow, across, down});
  }

 private:
  static int in_pairs(int pixels) { return static_cast<int>(cv::alignSize(pixels, 2 * cell_side)); }
};

}  // namespace blemish::surface
