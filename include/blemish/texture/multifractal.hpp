#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "blemish/texture/named.hpp"
#include "blemish/texture/patch.hpp"
#include "blemish/texture/tile_rows.hpp"

// The multifractal spectrum: pixels are sorted by how brightness gathers around them, and each sort
// is described by how fully it covers the plane. It follows the fractal pooling of Xu et al.
// (NeurIPS 2021); applying that to pixels, with fixed bins, is Blemish's own reading.

namespace blemish {

struct MultifractalOptions {
  int bins = 9;         ///< 2 to 64, with centres evenly from 2 - `spread` to 2 + `spread`.
  double spread = 0.2;  ///< Exponents beyond count for the outermost bins.
};

namespace detail {

/// Boxes are counted at sides from 2 to `kernels::mass_windows`.
inline constexpr int smallest_box = 2;

/// The least-squares slope of y(side) against log(side) is the sum of weights[side - 1] * y(side).
[[nodiscard]] inline std::array<float, kernels::mass_windows> slope_weights(int smallest) {
  constexpr int largest = kernels::mass_windows;
  double mean = 0;
  double squares = 0;
  for (int side = smallest; side <= largest; ++side) {
    mean += std::log(side) / (largest - smallest + 1);
  }
  for (int side = smallest; side <= largest; ++side) squares += std::pow(std::log(side) - mean, 2);
  std::array<float, largest> weights{};
  for (int side = smallest; side <= largest; ++side) {
    weights[side - 1] = static_cast<float>((std::log(side) - mean) / squares);
  }
  return weights;
}

/// Each pixel's exponent less 2.
[[nodiscard]] inline cv::Mat1f mass_slopes(const cv::Mat& image) {
  constexpr Footprint footprint{.first = -kernels::mass_windows / 2, .taps = kernels::mass_windows};
  const auto weights = slope_weights(1);
  const float floor = image.depth() == CV_32F ? 1.0F / 255 : 1;
  cv::Mat1f slopes{image.size()};
  const Tiling tiling = footprint.tiles(image.size());
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect tile = tiling[index];
    TileRows rows{image, tile, footprint};
    for (int y = tile.y; y < tile.br().y; ++y) {
      kernels::texture().mass_slope(rows.next(), weights.data(), floor, tile.width,
                                    &slopes(y, tile.x));
    }
  });
  return slopes;
}

/// Each pixel's place among the bins, from 0 to bins - 1; far below that outside the region. Steps
/// of 1/256 keep rounding errors from putting a trace of a flat surface into a second bin.
[[nodiscard]] inline cv::Mat1f bin_places(const Patch& patch, const MultifractalOptions& options) {
  require_between("bins", options.bins, 2, 64);
  require_between("spread", options.spread, 0.01, 2);
  cv::Mat1f places = mass_slopes(patch.filled());
  const float middle = 128.0F * (options.bins - 1);
  const auto scale = static_cast<float>(middle / options.spread);
  for (float& place : std::span{places[0], places.total()}) {
    place = cvRound(std::clamp(place * scale + middle, 0.0F, 2 * middle)) / 256.0F;
  }
  if (patch.roi) places.setTo(-2, ~to_mask(patch.region, places.size()));
  return places;
}

/// Sums, over boxes of one side, the greatest membership of each bin; and last, counts the boxes
/// that hold any of the region.
inline void count_boxes(const cv::Mat1f& places, int side, std::span<double> counts) {
  const int bins = static_cast<int>(counts.size()) - 1;
  const int slots = bins + 2;  // One past the last bin, which stays 0, and one for the region.
  cv::Mat1f greatest((places.cols + side - 1) / side, slots);
  for (int top = 0; top < places.rows; top += side) {
    greatest = 0;
    for (int y = top; y < std::min(top + side, places.rows); ++y) {
      for (int box = 0; box < greatest.rows; ++box) {
        float* const most = greatest[box];
        for (int x = box * side; x < std::min((box + 1) * side, places.cols); ++x) {
          const float place = places(y, x);
          if (place < 0) continue;
          const int bin = static_cast<int>(place);
          most[bin] = std::max(most[bin], bin + 1 - place);
          most[bin + 1] = std::max(most[bin + 1], place - bin);
          most[slots - 1] = 1;
        }
      }
    }
    for (int box = 0; box < greatest.rows; ++box) {
      for (int bin = 0; bin < bins; ++bin) counts[bin] += greatest(box, bin);
      counts[bins] += greatest(box, slots - 1);
    }
  }
}

[[nodiscard]] inline std::string dimension_name(int bin) {
  return "dimension" + std::to_string(bin);
}

}  // namespace detail

/// The Holder exponent at each pixel: the log-log slope of the brightness summed in an r x r window
/// against r, from 1 to 6. It is 2 on a flat surface, less on a bright point and more on a dark
/// one. Even windows reach further up and left. So that black has a logarithm, pixels count one
/// grey level more; floats, 1/255 more. Zero outside `roi`.
[[nodiscard]] inline cv::Mat1f holder_exponents(const cv::Mat& image, const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  return patch.placed(detail::mass_slopes(patch.filled()) + 2);
}

/// The box-counting dimension of each bin of exponents, from 0 to 2; 0 for an empty bin. A pixel's
/// membership is split linearly between the two nearest bins, and a box counts for the greatest
/// that it holds. The dimension is 2 less the log-log slope, for sides 2 to 6, of a bin's boxes
/// over the region's. Named like "dimension0".
[[nodiscard]] inline Features multifractal_features(const cv::Mat& image,
                                                    const MultifractalOptions& options = {},
                                                    const Roi& roi = {}) {
  const cv::Mat1f places = detail::bin_places({image, roi}, options);
  constexpr int sides = kernels::mass_windows - detail::smallest_box + 1;
  std::vector counts(sides, std::vector<double>(options.bins + 1));
  parallel_for(sides,
               [&](int i) { detail::count_boxes(places, detail::smallest_box + i, counts[i]); });

  const auto weights = detail::slope_weights(detail::smallest_box);
  Features features;
  for (int bin = 0; bin < options.bins; ++bin) {
    double dimension = 0;
    if (counts[0][bin] > 0) {
      dimension = 2;
      for (int i = 0; i < sides; ++i) {
        dimension -=
            weights[detail::smallest_box + i - 1] * std::log(counts[i][bin] / counts[i].back());
      }
    }
    features.add(detail::dimension_name(bin), static_cast<float>(std::clamp(dimension, 0.0, 2.0)));
  }
  return features;
}

/// The same dimensions in the window around each pixel, counting a box at every pixel of it.
[[nodiscard]] inline FeatureMaps multifractal_maps(const cv::Mat& image, cv::Size window,
                                                   const MultifractalOptions& options = {},
                                                   const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  const cv::Mat1f places = detail::bin_places(patch, options);
  const auto weights = detail::slope_weights(detail::smallest_box);
  FeatureMaps maps;
  for (int bin = 0; bin < options.bins; ++bin) {
    const cv::Mat membership = cv::max(1 - cv::abs(places - bin), 0);
    cv::Mat1f dimension{places.size(), 2};
    cv::Mat absent;
    for (int side = detail::smallest_box; side <= kernels::mass_windows; ++side) {
      cv::Mat1f boxes;
      cv::dilate(membership, boxes, cv::Mat1b::ones(side, side));
      boxes = patch.pooled(boxes, window);
      if (side == detail::smallest_box) absent = boxes == 0;
      cv::log(cv::max(cv::Mat{boxes}, 1e-20), boxes);
      cv::scaleAdd(boxes, -weights[side - 1], dimension, dimension);
    }
    dimension.setTo(0, absent | (dimension < 0));
    maps.add(detail::dimension_name(bin), patch.placed(cv::min(cv::Mat{dimension}, 2)));
  }
  return maps;
}

}  // namespace blemish
