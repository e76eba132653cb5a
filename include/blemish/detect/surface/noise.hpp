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

/// Extends the tail of the cells' peaks as a Frechet distribution does, from their median and an
/// upper quantile. The `suspects` strongest cells may hold defects, and do not count.
[[nodiscard]] inline Units tail_units(const std::vector<Cell>& cells, int suspects) {
  constexpr double normal_noise = 2.8;  // Units in medians.
  constexpr double heaviest_tail = 9;
  const auto gumbel = [](double share) { return -std::log(-std::log(share)); };
  const double upper = std::min(0.9, 1 - static_cast<double>(suspects) / std::ssize(cells));
  const double power = upper < 0.75 ? 0 : 8 / (gumbel(upper) - gumbel(0.5));
  Units units;
  std::vector<std::int16_t> peaks(cells.size());
  for (int cue = 0; cue < Cue::count; ++cue) {
    std::ranges::transform(cells, peaks.begin(), [&](const Cell& cell) { return cell.peaks[cue]; });
    const double middle = std::max<double>(quantile(peaks, 0.5), 1);
    const double tail = std::pow(quantile(peaks, std::max(upper, 0.5)) / middle, power);
    units[cue] = static_cast<float>(middle * std::clamp(tail, normal_noise, heaviest_tail));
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

/// Raises units to a least contrast, as a share of the brightness. Grey lines show at a quarter of
/// it, but coloured ones do not, because lenses and JPEG make those.
inline void raise_units(Units& units, double contrast, const Layer& layer) {
  for (int index = 0; index < Cue::count; ++index) {
    const Cue cue{index};
    const double share = cue.is_line() && layer.channel == 0 ? contrast / 4 : contrast;
    units[index] = std::max(units[index], static_cast<float>(share * flat_brightness * cue.pixels()));
  }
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
    if (cells.size() >= 16) std::ranges::copy(tail_units(cells, 4), taught[row]);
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
    raise_units(units[index], min_contrast, layer);
  }
  return units;
}

}  // namespace blemish::surface
