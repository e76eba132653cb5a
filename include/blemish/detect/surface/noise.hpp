#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "blemish/core/statistics.hpp"
#include "blemish/detect/surface/pyramid.hpp"

// A cue's unit is the response that a sound surface all but never reaches; a score is a response
// over its unit. For normal noise the unit is about 6.7 sigmas. A grain or a stone pattern raises
// the units of just those sizes and directions that it has.

namespace blemish::surface {

using Units = std::array<float, Cue::count>;

/// Up to `count` cells, spread over the layer's surface.
[[nodiscard]] inline std::vector<Cell> sample_cells(const SurveyedLayer& layer, int count) {
  const Tiling& tiling = layer.cells.tiling();
  std::vector<Cell> cells;
  // Stepping by a prime larger than any count visits each cell once, in a scattered order.
  constexpr std::int64_t stride = 2'654'435'761;
  for (int step = 0; step < tiling.count() && std::ssize(cells) < count; ++step) {
    const auto index = static_cast<int>(step * stride % tiling.count());
    if (layer.region.contains(centre_of(tiling[index]))) cells.push_back(layer.cells[index]);
  }
  return cells;
}

/// Extends the tail of the cells' peaks as a Gumbel distribution does. The `suspects` strongest
/// cells may hold defects, and do not count.
[[nodiscard]] inline Units tail_units(const std::vector<Cell>& cells, int suspects) {
  const auto gumbel = [](double share) { return -std::log(-std::log(share)); };
  const double upper = std::min(0.9, 1 - static_cast<double>(suspects) / std::ssize(cells));
  Units units;
  std::vector<std::int16_t> peaks(cells.size());
  for (int cue = 0; cue < Cue::count; ++cue) {
    std::ranges::transform(cells, peaks.begin(), [&](const Cell& cell) { return cell.peaks[cue]; });
    const double middle = quantile(peaks, 0.5);
    const double spread =
        upper < 0.75 ? 0 : (quantile(peaks, upper) - middle) / (gumbel(upper) - gumbel(0.5));
    units[cue] = static_cast<float>(std::max(2.8 * middle, middle + 13 * spread));
  }
  return units;
}

/// The units of a layer from its own cells. Defects must not hide by being many or large, so no
/// unit strays far from the pixels' noise, or from the unit of the `finer` layer if there is one.
[[nodiscard]] inline Units own_units(const SurveyedLayer& layer, const Units* finer) {
  const std::vector<Cell> cells = sample_cells(layer, 1024);
  if (cells.size() < 16 && finer != nullptr) return *finer;
  if (cells.empty()) return {};

  std::vector<int> residuals(cells.size());
  std::ranges::transform(cells, residuals.begin(), &Cell::residual);
  const double sigma = robust_sigma(std::move(residuals));
  require<Uninspectable>(
      finer != nullptr || sigma < 0.2 * flat_brightness, "the surface is not plain: its noise is ",
      cvRound(100 * sigma / flat_brightness), "% of its brightness; teach it from good images");

  Units units = tail_units(cells, 24);
  for (int index = 0; index < Cue::count; ++index) {
    const Cue cue{index};
    const double most = (cue.is_line() ? 8 : 20) * sigma * cue.pixels();
    units[index] = std::min(units[index], static_cast<float>(most));
    if (finer != nullptr) units[index] = std::min(units[index], 1.5F * (*finer)[index]);
  }
  return units;
}

/// Raises units to a least contrast, as a share of the brightness. Lines show at a quarter of it.
[[nodiscard]] inline Units at_least(Units units, double contrast) {
  for (int index = 0; index < Cue::count; ++index) {
    const Cue cue{index};
    const double least = contrast * flat_brightness * cue.pixels() / (cue.is_line() ? 4 : 1);
    units[index] = std::max(units[index], static_cast<float>(least));
  }
  return units;
}

/// Taught units have one row for each channel and level. A row of zeros was not taught.
inline constexpr int taught_rows = max_channels * max_levels;

[[nodiscard]] inline int taught_row(const Layer& layer) {
  return layer.channel * max_levels + layer.level;
}

/// The cells that one good image adds to teaching, by their row of the taught units.
using NoiseSample = std::array<std::vector<Cell>, taught_rows>;

[[nodiscard]] inline NoiseSample sample_noise(const Pyramid& pyramid, int cells_a_layer) {
  NoiseSample sample;
  for (const SurveyedLayer& layer : pyramid) {
    sample[taught_row(layer)] = sample_cells(layer, cells_a_layer);
  }
  return sample;
}

[[nodiscard]] inline cv::Mat1f teach_units(const std::vector<const NoiseSample*>& samples) {
  cv::Mat1f taught(taught_rows, Cue::count, 0.0F);
  for (int row = 0; row < taught_rows; ++row) {
    std::vector<Cell> cells;
    for (const NoiseSample* sample : samples) {
      cells.insert(cells.end(), (*sample)[row].begin(), (*sample)[row].end());
    }
    if (cells.size() >= 16) std::ranges::copy(at_least(tail_units(cells, 4), 1e-3), taught[row]);
  }
  return taught;
}

/// The units of each layer: taught ones where there are any, and otherwise its own.
[[nodiscard]] inline std::vector<Units> units_of(const Pyramid& pyramid, const cv::Mat1f& taught,
                                                 double min_contrast) {
  std::vector<Units> units(pyramid.size());
  for (std::size_t index = 0; index < pyramid.size(); ++index) {
    const SurveyedLayer& layer = pyramid[index];
    if (!taught.empty() && taught(taught_row(layer), 0) > 0) {
      std::copy_n(taught[taught_row(layer)], Cue::count, units[index].begin());
    } else {
      const bool has_finer = index > 0 && pyramid[index - 1].channel == layer.channel;
      units[index] = own_units(layer, has_finer ? &units[index - 1] : nullptr);
    }
    units[index] = at_least(units[index], min_contrast);
  }
  return units;
}

}  // namespace blemish::surface
