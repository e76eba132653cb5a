#pragma once

#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "blemish/texture/named.hpp"
#include "blemish/texture/wavelet.hpp"

namespace blemish {
namespace detail {

/// `index` counts from 0, and names from 1.
[[nodiscard]] inline Named<cv::Mat1f> named_bands(const WaveletLevel& level, int index) {
  const std::string name = "level" + std::to_string(index + 1);
  return {{name + ".horizontal", name + ".vertical", name + ".diagonal"},
          {level.horizontal, level.vertical, level.diagonal}};
}

[[nodiscard]] inline Features band_statistics(const cv::Mat1f& band, const Region& region) {
  const auto add_magnitudes = kernels::texture().add_magnitudes;
  kernels::Magnitudes total;
  for (const Run& run : region.runs()) add_magnitudes(&band(run.y, run.begin), run.length(), total);
  const auto count = static_cast<double>(region.area_px());
  return {{"mean_abs", "rms", "peak"},
          {static_cast<float>(total.sum / count),
           static_cast<float>(std::sqrt(total.squares / count)), total.peak}};
}

}  // namespace detail

/// The mean, root mean square and largest magnitude of each detail band of `wavelet_transform`, in
/// grey levels. With `roi`, of the coefficients whose filters are centred on it. Named like
/// "level1.horizontal.mean_abs", "level1.vertical.rms" and "level2.diagonal.peak".
[[nodiscard]] inline Features wavelet_features(const cv::Mat& image,
                                               const WaveletOptions& options = {},
                                               const Roi& roi = {}) {
  detail::validate(options);
  const WaveletFilters filters = wavelet_filters(options.wavelet);
  const int delay = filters.taps() / 2 - 1;
  const detail::Patch patch{image, roi};
  cv::Mat rest = patch.filled();
  Region region = patch.region;
  Features features;
  for (int level = 0; level < options.levels; ++level) {
    const auto bands = detail::named_bands(detail::decimated_level(rest, filters), level);
    region = patch.roi ? shrink(translate(region, {delay, delay}), 2) : Region{bounds(rest)};
    for (std::size_t i = 0; i < bands.size(); ++i) {
      features.append(bands.names[i] + ".", detail::band_statistics(bands.values[i], region));
    }
  }
  return features;
}

/// The root mean square of each detail band of `stationary_wavelet_transform` in the window around
/// each pixel. Named like "level1.horizontal.rms". Symlets keep an edge's response nearest to it.
[[nodiscard]] inline FeatureMaps wavelet_maps(const cv::Mat& image, cv::Size window,
                                              const WaveletOptions& options = {},
                                              const Roi& roi = {}) {
  detail::validate(options);
  const WaveletFilters filters = wavelet_filters(options.wavelet);
  const detail::Patch patch{image, roi};
  cv::Mat rest = patch.filled();
  FeatureMaps maps;
  for (int level = 0; level < options.levels; ++level) {
    const auto bands = detail::named_bands(detail::stationary_level(rest, filters, level), level);
    for (std::size_t i = 0; i < bands.size(); ++i) {
      cv::Mat1f rms = patch.pooled(bands.values[i].mul(bands.values[i]), window);
      cv::sqrt(rms, rms);
      maps.add(bands.names[i] + ".rms", patch.placed(rms));
    }
  }
  return maps;
}

}  // namespace blemish
