#pragma once

#include <vector>

#include "blemish/texture/patch.hpp"
#include "blemish/texture/tile_rows.hpp"
#include "blemish/texture/wavelet_filters.hpp"

namespace blemish {

struct WaveletOptions {
  Wavelet wavelet = Wavelet::db4;
  int levels = 3;  ///< 1 to 8.
};

/// The details of one level, named for the edges that they show.
struct WaveletLevel {
  cv::Mat1f horizontal;  ///< High-pass down, low-pass across.
  cv::Mat1f vertical;    ///< Low-pass down, high-pass across.
  cv::Mat1f diagonal;    ///< High-pass both ways.
};

struct WaveletBands {
  Wavelet wavelet;
  cv::Size size;                     ///< Of the image.
  std::vector<WaveletLevel> levels;  ///< The finest first.
  cv::Mat1f approximation;           ///< What the last level leaves.
};

namespace detail {

/// The length of a decimated band: every coefficient whose filter touches the signal.
[[nodiscard]] inline cv::Size halved(cv::Size size, int taps) {
  return {(size.width + taps - 1) / 2, (size.height + taps - 1) / 2};
}

/// Returns the details of `image`, and replaces it with its approximation.
[[nodiscard]] inline WaveletLevel split_level(cv::Mat& image, const WaveletFilters& filters,
                                              const Footprint& footprint, cv::Size size) {
  WaveletLevel level{cv::Mat1f{size}, cv::Mat1f{size}, cv::Mat1f{size}};
  cv::Mat1f smooth{size};
  const kernels::FilterPair pair{filters.low.data(), filters.high.data()};
  const Tiling tiling = footprint.tiles(size);
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect tile = tiling[index];
    TileRows rows{image, tile, footprint};
    cv::Mat1f down(2, rows.padded_length());
    for (int y = tile.y; y < tile.br().y; ++y) {
      rows.next();
      rows.down(pair, down[0], down[1]);
      rows.across(down[0], pair, &smooth(y, tile.x), &level.vertical(y, tile.x));
      rows.across(down[1], pair, &level.horizontal(y, tile.x), &level.diagonal(y, tile.x));
    }
  });
  image = smooth;
  return level;
}

[[nodiscard]] inline WaveletLevel decimated_level(cv::Mat& image, const WaveletFilters& filters) {
  const int taps = filters.taps();
  return split_level(image, filters, {.first = 2 - taps, .taps = taps, .stride = 2},
                     halved(image.size(), taps));
}

/// `level` counts from 0.
[[nodiscard]] inline WaveletLevel stationary_level(cv::Mat& image, const WaveletFilters& filters,
                                                   int level) {
  const int taps = filters.taps();
  const int spacing = 1 << level;
  return split_level(image, filters,
                     {.first = (1 - taps / 2) * spacing, .taps = taps, .spacing = spacing},
                     image.size());
}

inline void validate(const WaveletOptions& options) {
  require_between("levels", options.levels, 1, 8);
}

/// Undoes `decimated_level`. Samples 2m and 2m + 1 come from the same coefficients, m onwards, by
/// the filters' even and odd taps.
[[nodiscard]] inline cv::Mat1f join_level(const cv::Mat1f& smooth, const WaveletLevel& level,
                                          const WaveletFilters& filters, cv::Size size) {
  const int taps = filters.taps();
  std::vector<float> even;
  std::vector<float> odd;
  for (int i = taps - 2; i >= 0; i -= 2) {
    even.insert(even.end(), {filters.low[i], filters.high[i]});
    odd.insert(odd.end(), {filters.low[i + 1], filters.high[i + 1]});
  }
  const cv::Size pairs = (size + cv::Size{1, 1}) / 2;
  cv::Mat1f joined{pairs * 2};
  const Tiling tiling = strips({{}, pairs});
  parallel_for(tiling.count(), [&](int index) {
    std::vector<const float*> sources(taps);
    const auto join = [&](const float* low, const float* high, std::size_t step, int width,
                          float* first, float* second) {
      for (int i = 0; i < taps; ++i) sources[i] = (i % 2 == 0 ? low : high) + i / 2 * step;
      kernels::texture().weigh(sources, {even.data(), odd.data()}, width, first, second);
    };
    cv::Mat1f rows(6, smooth.cols);
    for (int y = tiling[index].y; y < tiling[index].br().y; ++y) {
      join(smooth[y], level.horizontal[y], smooth.cols, smooth.cols, rows[0], rows[1]);
      join(level.vertical[y], level.diagonal[y], smooth.cols, smooth.cols, rows[2], rows[3]);
      for (int row = 0; row < 2; ++row) {
        join(rows[row], rows[2 + row], 1, pairs.width, rows[4], rows[5]);
        auto* const out = joined.ptr<cv::Vec2f>(2 * y + row);
        for (int x = 0; x < pairs.width; ++x) out[x] = {rows(4, x), rows(5, x)};
      }
    }
  });
  return joined(cv::Rect{{}, size});
}

/// A band of the right size, with no gaps between its rows.
[[nodiscard]] inline cv::Mat1f packed_band(const cv::Mat1f& band, cv::Size size) {
  require(band.size() == size, "a band is ", band.cols, "x", band.rows,
          ", but the decimated transform gives ", size.width, "x", size.height);
  return band.isContinuous() ? band : band.clone();
}

}  // namespace detail

/// The decimated transform (Mallat 1989). Along each axis, coefficient k of a level is the sum over
/// i of filter(i) * signal(2k + 2 - taps + i). Borders are mirrored, and n samples give
/// (n + taps - 1) / 2 coefficients, so any size can be restored. PyWavelets: `wavedec2`, "reflect".
[[nodiscard]] inline WaveletBands wavelet_transform(const cv::Mat& image,
                                                    const WaveletOptions& options = {}) {
  detail::validate(options);
  const WaveletFilters filters = wavelet_filters(options.wavelet);
  cv::Mat rest = detail::Patch{image, {}}.image;
  std::vector<WaveletLevel> levels(options.levels);
  for (WaveletLevel& level : levels) level = detail::decimated_level(rest, filters);
  return {options.wavelet, image.size(), std::move(levels), rest};
}

/// The image that `wavelet_transform` was given, if the bands have not been changed since.
[[nodiscard]] inline cv::Mat1f inverse_wavelet_transform(const WaveletBands& bands) {
  require(!bands.size.empty() && !bands.levels.empty(), "there are no bands to invert");
  const WaveletFilters filters = wavelet_filters(bands.wavelet);
  std::vector<cv::Size> sizes{bands.size};
  while (sizes.size() <= bands.levels.size()) {
    sizes.push_back(detail::halved(sizes.back(), filters.taps()));
  }
  cv::Mat1f image = bands.approximation;
  for (std::size_t i = bands.levels.size(); i-- > 0;) {
    const auto packed = [&](const cv::Mat1f& band) {
      return detail::packed_band(band, sizes[i + 1]);
    };
    const WaveletLevel& level = bands.levels[i];
    image = detail::join_level(
        packed(image), {packed(level.horizontal), packed(level.vertical), packed(level.diagonal)},
        filters, sizes[i]);
  }
  return image;
}

/// The stationary transform (Nason and Silverman 1995), whose bands are as large as the image and
/// move with it. With s = 2^(level - 1), coefficient k is the sum over i of
/// filter(i) * signal(k + s * (i + 1 - taps / 2)). Borders are mirrored; away from them, this is
/// PyWavelets' `swt2`, which wraps around instead.
[[nodiscard]] inline WaveletBands stationary_wavelet_transform(const cv::Mat& image,
                                                               const WaveletOptions& options = {}) {
  detail::validate(options);
  const WaveletFilters filters = wavelet_filters(options.wavelet);
  cv::Mat rest = detail::Patch{image, {}}.image;
  std::vector<WaveletLevel> levels(options.levels);
  for (int i = 0; i < options.levels; ++i) levels[i] = detail::stationary_level(rest, filters, i);
  return {options.wavelet, image.size(), std::move(levels), rest};
}

}  // namespace blemish
