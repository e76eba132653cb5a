#pragma once

#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "blemish/texture/named.hpp"
#include "blemish/texture/patch.hpp"
#include "blemish/texture/sample_grid.hpp"
#include "blemish/texture/tile_rows.hpp"

// Power in rings and wedges of the spectrum (Weszka, Dyer and Rosenfeld 1976), from square blocks
// that overlap by half (Welch 1967). Each block loses its mean and is tapered by a half sine, so
// every pixel weighs the same, and the rings, like the wedges, sum to the variance within blocks.
// Borders are mirrored.

namespace blemish {

struct FourierOptions {
  /// Ring k holds wavelengths from 2^(1 + k/2) up to 2^(1.5 + k/2) pixels. The first also holds all
  /// shorter ones, and the last all longer ones.
  int rings = 8;
  /// Wedge k holds waves that run within half a wedge of 180 k / wedges degrees, from x towards y.
  int wedges = 8;
  int block_px = 64;  ///< A power of two from 8 to 512.
};

namespace detail {

/// The ring and wedge energies of one block after another.
class BlockSpectrum {
 public:
  explicit BlockSpectrum(const FourierOptions& options) : side_(options.block_px) {
    require_between("rings", options.rings, 1, 16);
    require_between("wedges", options.wedges, 1, 36);
    require(side_ >= 8 && side_ <= 512 && std::has_single_bit(static_cast<unsigned>(side_)),
            "block_px must be a power of two from 8 to 512, but is ", side_);
    for (int ring = 0; ring < options.rings; ++ring) names_.push_back(text("ring", ring));
    for (int wedge = 0; wedge < options.wedges; ++wedge) names_.push_back(text("wedge", wedge));

    cv::Mat1f sine(1, side_);
    for (int i = 0; i < side_; ++i) sine(i) = std::sin(std::numbers::pi * i / side_);
    taper_ = sine.t() * sine;
    taper_sum_ = cv::sum(taper_)[0];
    // A real block's spectrum is symmetric, so the left half serves.
    const float scale = 4 / std::pow(side_, 4);
    for (int row = 0; row < side_; ++row) {
      const int v = row < side_ / 2 ? row : row - side_;
      for (int u = row == 0 ? 1 : 0; u <= side_ / 2; ++u) {
        const int ring = cvFloor(std::log2(side_ * side_ / (4.0 * (u * u + v * v))));
        const int wedge = cvFloor(options.wedges * (std::atan2(v, u) / std::numbers::pi + 1) + 0.5);
        cells_.push_back({row * side_ + u, std::clamp(ring, 0, options.rings - 1),
                          options.rings + wedge % options.wedges,
                          u == 0 || u == side_ / 2 ? scale : 2 * scale});
      }
    }
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] int hop() const { return side_ / 2; }

  /// One map for each name, of the blocks centred on the `samples` of a grid of stride `hop`.
  [[nodiscard]] std::vector<cv::Mat1f> energies(const cv::Mat& image, float level,
                                                const cv::Rect& samples) const {
    std::vector<cv::Mat1f> maps(names_.size());
    for (cv::Mat1f& map : maps) map.create(samples.size());
    const Tiling tiling{{{}, samples.size()}, {16, 16}};
    parallel_for(tiling.count(), [&](int index) {
      const cv::Rect tile = tiling[index];
      TileRows source{image,
                      {(tile.tl() + samples.tl()) * hop(), tile.size() * hop()},
                      {.first = -hop(), .taps = side_},
                      level};
      Scratch scratch{cv::Mat1f(side_, side_), {}, std::vector<float>(maps.size())};
      for (int y = 0; y < tile.height; ++y) {
        for (int skipped = 1; y > 0 && skipped < hop(); ++skipped) source.next();
        const auto rows = source.next();
        for (int x = 0; x < tile.width; ++x) {
          analyse(rows, x * hop(), scratch);
          for (std::size_t i = 0; i < maps.size(); ++i)
            maps[i](tile.y + y, tile.x + x) = scratch.energies[i];
        }
      }
    });
    return maps;
  }

 private:
  struct Cell {
    int index;
    int ring;
    int wedge;
    float weight;
  };

  struct Scratch {
    cv::Mat1f block;
    cv::Mat2f spectrum;
    std::vector<float> energies;
  };

  void analyse(std::span<const float* const> rows, int left, Scratch& scratch) const {
    auto& [block, spectrum, sums] = scratch;
    for (int y = 0; y < side_; ++y) std::copy_n(rows[y] + left, side_, block[y]);
    block -= block.dot(taper_) / taper_sum_;
    cv::multiply(block, taper_, block);
    cv::dft(block, spectrum, cv::DFT_COMPLEX_OUTPUT);
    std::ranges::fill(sums, 0);
    for (const Cell& cell : cells_) {
      const cv::Vec2f wave = spectrum[0][cell.index];
      const float power = cell.weight * wave.dot(wave);
      sums[cell.ring] += power;
      sums[cell.wedge] += power;
    }
  }

  int side_;
  std::vector<std::string> names_;
  cv::Mat1f taper_;
  double taper_sum_;
  std::vector<Cell> cells_;
};

}  // namespace detail

/// The mean energy in each ring and wedge, in grey levels squared. Named like "ring0" and "wedge0".
[[nodiscard]] inline Features fourier_features(const cv::Mat& image,
                                               const FourierOptions& options = {},
                                               const Roi& roi = {}) {
  const detail::BlockSpectrum spectrum{options};
  const detail::Patch patch{image, roi};
  const detail::SampleGrid grid{patch.box.size(), spectrum.hop()};
  const cv::Mat1f weights = grid.weights(patch.region);
  Features features{spectrum.names(), {}};
  for (const auto& energy :
       spectrum.energies(patch.filled(), patch.first_pixel(), grid.samples())) {
    features.values.push_back(static_cast<float>(energy.dot(weights)));
  }
  return features;
}

/// The same energies around each pixel, interpolated between blocks, which are the window.
[[nodiscard]] inline FeatureMaps fourier_maps(const cv::Mat& image,
                                              const FourierOptions& options = {},
                                              const Roi& roi = {}) {
  const detail::BlockSpectrum spectrum{options};
  const detail::Patch patch{image, roi};
  const detail::SampleGrid grid{patch.box.size(), spectrum.hop()};
  FeatureMaps maps{spectrum.names(),
                   spectrum.energies(patch.filled(), patch.first_pixel(), grid.samples())};
  for (cv::Mat1f& map : maps.values) map = patch.placed(grid.enlarged(map));
  return maps;
}

}  // namespace blemish
