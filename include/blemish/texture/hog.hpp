#pragma once

#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "blemish/texture/named.hpp"
#include "blemish/texture/patch.hpp"
#include "blemish/texture/tile_rows.hpp"

// Histograms of oriented gradients (Dalal and Triggs 2005). A gradient is
// (I(x + 1, y) - I(x - 1, y), I(x, y + 1) - I(x, y - 1)) with borders mirrored. Its whole length
// goes to the bin of its direction, from x towards y and modulo 180 degrees; bin 0 starts at 0
// degrees.

namespace blemish {

struct HogOptions {
  int orientations = 9;  ///< 2 to 36.
  int cell_px = 8;       ///< The side of a cell of `hog_descriptor`.
  int block_cells = 2;   ///< The side of its blocks.
};

namespace detail {

inline constexpr Footprint gradient_footprint{.first = -1, .taps = 3};

inline void validate(const HogOptions& options) {
  require_between("orientations", options.orientations, 2, 36);
  require_between("cell_px", options.cell_px, 1, limits::window_side);
  require_between("block_cells", options.block_cells, 1, 16);
}

/// Calls `visit(x, y, bin, length)` for the pixels of `region` in a tile.
template <class Visit>
void for_each_gradient(const cv::Mat& image, const Region& region, const cv::Rect& tile,
                       int orientations, const Visit& visit) {
  std::vector<cv::Point2f> limits;
  for (int bin = 1; bin < orientations; ++bin) {
    const double angle = std::numbers::pi * bin / orientations;
    limits.emplace_back(2 * bin == orientations ? 0 : std::cos(angle), std::sin(angle));
  }
  TileRows source{image, tile, gradient_footprint};
  std::vector<float> lengths(tile.width);
  std::vector<std::int32_t> bins(tile.width);
  for (int y = tile.y; y < tile.br().y; ++y) {
    const auto rows = source.next();
    kernels::texture().gradient({rows[0] + 1, rows[1] + 1, rows[2] + 1}, limits, tile.width,
                                lengths.data(), bins.data());
    for (const Run& run : region.rows(y, y + 1)) {
      for (int x = std::max(run.begin, tile.x); x < std::min(run.end, tile.br().x); ++x) {
        visit(x, y, bins[x - tile.x], lengths[x - tile.x]);
      }
    }
  }
}

/// L2-Hys: scales to unit length, clips at 0.2, and scales to unit length again.
inline void normalise_block(std::span<float> block) {
  for (const float most : {0.2F, 1.0F}) {
    double squares = 1e-10;
    for (const float value : block) squares += value * value;
    const auto scale = static_cast<float>(1 / std::sqrt(squares));
    for (float& value : block) value = std::min(value * scale, most);
  }
}

[[nodiscard]] inline std::string hog_name(int bin) { return "bin" + std::to_string(bin); }

}  // namespace detail

/// The histogram of all the pixels as one cell: each bin's summed length over the number of pixels.
/// Named like "bin0".
[[nodiscard]] inline Features hog_features(const cv::Mat& image, const HogOptions& options = {},
                                           const Roi& roi = {}) {
  detail::validate(options);
  const detail::Patch patch{image, roi};
  const cv::Mat pixels = patch.filled();
  const Tiling tiling = detail::gradient_footprint.tiles(pixels.size());
  cv::Mat1d sums = cv::Mat1d::zeros(tiling.count(), options.orientations);
  parallel_for(tiling.count(), [&](int index) {
    cv::Mat1d own = sums.row(index).clone();
    detail::for_each_gradient(
        pixels, patch.region, tiling[index], options.orientations,
        [histogram = own[0]](int, int, int bin, float length) { histogram[bin] += length; });
    own.copyTo(sums.row(index));
  });
  const auto area = static_cast<double>(patch.region.area_px());
  Features features;
  for (int bin = 0; bin < options.orientations; ++bin) {
    features.add(detail::hog_name(bin), static_cast<float>(cv::sum(sums.col(bin))[0] / area));
  }
  return features;
}

/// The same histogram for the window around each pixel.
[[nodiscard]] inline FeatureMaps hog_maps(const cv::Mat& image, cv::Size window,
                                          const HogOptions& options = {}, const Roi& roi = {}) {
  detail::validate(options);
  const detail::Patch patch{image, roi};
  const cv::Mat pixels = patch.filled();
  FeatureMaps maps;
  for (int bin = 0; bin < options.orientations; ++bin) {
    maps.add(detail::hog_name(bin), cv::Mat1f::zeros(pixels.size()));
  }
  const Tiling tiling = detail::gradient_footprint.tiles(pixels.size());
  parallel_for(tiling.count(), [&](int index) {
    detail::for_each_gradient(
        pixels, patch.region, tiling[index], options.orientations,
        [&](int x, int y, int bin, float length) { maps.values[bin](y, x) = length; });
  });
  for (cv::Mat1f& map : maps.values) map = patch.placed(patch.pooled(map, window));
  return maps;
}

/// A row for each block of cells, in reading order and a cell apart, holding its cells' histograms
/// normalised by L2-Hys. Pixels past the last whole cell are left out. Read as one vector, this is
/// scikit-image's `hog`. Throws if no block fits in the image, or in the box around `roi`.
[[nodiscard]] inline cv::Mat1f hog_descriptor(const cv::Mat& image, const HogOptions& options = {},
                                              const Roi& roi = {}) {
  detail::validate(options);
  const int bins = options.orientations;
  const int cell = options.cell_px;
  const int block = options.block_cells;
  const detail::Patch patch{image, roi};
  const cv::Size cells{patch.box.width / cell, patch.box.height / cell};
  require(std::min(cells.width, cells.height) >= block, "a block of ", block * cell,
          " pixels a side does not fit in ", patch.box.width, "x", patch.box.height);
  const cv::Mat pixels = patch.filled();
  cv::Mat1f histograms = cv::Mat1f::zeros(cells.height, cells.width * bins);
  std::vector<int> first_bin(cells.width * cell);
  for (int x = 0; x < std::ssize(first_bin); ++x) first_bin[x] = x / cell * bins;
  parallel_for(cells.height, [&](int row) {
    detail::for_each_gradient(pixels, patch.region, {0, row * cell, cells.width * cell, cell}, bins,
                              [&, sums = histograms[row]](int x, int, int bin, float length) {
                                sums[first_bin[x] + bin] += length;
                              });
  });
  histograms /= cell * cell;

  const cv::Size blocks = cells - cv::Size{block - 1, block - 1};
  cv::Mat1f descriptor(blocks.area(), block * block * bins);
  parallel_for(blocks.height, [&](int y) {
    for (int x = 0; x < blocks.width; ++x) {
      float* const out = descriptor[y * blocks.width + x];
      for (int row = 0; row < block; ++row) {
        std::copy_n(&histograms(y + row, x * bins), block * bins, out + row * block * bins);
      }
      detail::normalise_block({out, out + descriptor.cols});
    }
  });
  return descriptor;
}

}  // namespace blemish
