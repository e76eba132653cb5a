#pragma once

#include <bit>
#include <string>
#include <vector>

#include "blemish/texture/gabor_bank.hpp"
#include "blemish/texture/named.hpp"
#include "blemish/texture/patch.hpp"
#include "blemish/texture/sample_grid.hpp"

// A Gabor filter (Daugman 1985) of wavelength L at angle a, from x towards y, is
//   G(x, y) * (exp(2 pi i (x cos a + y sin a) / L) - k),
// where G is a round Gaussian of unit sum, cut off at 3.5 sigma, and k makes the filter sum to
// zero, so that brightness gives no response. Energy is the squared magnitude of the response, and
// is A^2 / 4 for a matching wave of amplitude A. Borders are mirrored.
//
// Energy is as smooth as G, so it is computed only on a grid as coarse as that allows. The longest
// wavelengths are therefore the cheapest, and results are within 1% of filtering every pixel, in
// root mean square, for any filter that finds more than a millionth of the image's variance.

namespace blemish {

struct GaborOptions {
  std::vector<double> wavelengths_px{4, 8, 16, 32};  ///< Each from 2 to 128.
  int angles = 6;                                    ///< Spread evenly over 180 degrees, from 0.
  double bandwidth_octaves = 1;  ///< At half the peak response. One octave is sigma = 0.56 L.
};

namespace detail {

inline void validate(const GaborOptions& options) {
  require(!options.wavelengths_px.empty(), "there must be at least one wavelength");
  for (const double length : options.wavelengths_px) require_between("wavelength", length, 2, 128);
  require_between("angles", options.angles, 1, 36);
  require_between("bandwidth_octaves", options.bandwidth_octaves, 0.5, 3);
}

[[nodiscard]] inline std::string gabor_name(double wavelength, int angle, int angles) {
  return text("wavelength", wavelength, ".angle", cvRound(180.0 * angle / angles), ".energy");
}

/// The coarsest grid whose stride is a power of two up to `most`.
[[nodiscard]] inline SampleGrid gabor_grid(cv::Size image, double most) {
  if (most < 2) return {image, 1};
  return {image, static_cast<int>(std::bit_floor(static_cast<unsigned>(most))), 8};
}

/// The mean energy at each angle, over the patch's region.
[[nodiscard]] inline cv::Mat1d mean_energies(const cv::Mat& pixels, const Region& region,
                                             float level, const GaborScale& scale) {
  // Errors of interpolation cancel but at the outline, so a thick region needs fewer samples.
  const double thickness = static_cast<double>(region.area_px()) /
                           std::max<double>(std::ssize(region.runs()), pixels.cols);
  const double stride = std::clamp(thickness / 32, scale.sigma / 2, scale.sigma);
  const SampleGrid grid =
      gabor_grid(pixels.size(), std::min({stride, pixels.cols / 4.0, pixels.rows / 4.0}));
  const cv::Mat1f weights = grid.weights(region);
  const Tiling tiling = scale.footprint(grid.stride).tiles(weights.size());
  cv::Mat1d parts(tiling.count(), scale.angles);
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect tile = tiling[index];
    GaborRows rows{pixels, level, scale, grid.stride, tile + grid.samples().tl()};
    cv::Mat1f energies(scale.angles, tile.width);
    cv::Mat1f sums = cv::Mat1f::zeros(energies.size());
    for (int y = tile.y; y < tile.br().y; ++y) {
      rows.next([&](int angle) { return energies[angle]; });
      const float* const weight = &weights(y, tile.x);
      for (int angle = 0; angle < scale.angles; ++angle) {
        const float* const energy = energies[angle];
        float* const sum = sums[angle];
        for (int x = 0; x < tile.width; ++x) sum[x] += weight[x] * energy[x];
      }
    }
    for (int i = 0; i < scale.angles; ++i) parts(index, i) = cv::sum(sums.row(i))[0];
  });
  cv::reduce(parts, parts, 0, cv::REDUCE_SUM);
  return parts;
}

/// The energy at each angle and pixel.
[[nodiscard]] inline std::vector<cv::Mat1f> energy_maps(const cv::Mat& pixels, float level,
                                                        const GaborScale& scale) {
  const SampleGrid grid = gabor_grid(pixels.size(), scale.sigma / 2);
  std::vector<cv::Mat1f> maps(scale.angles);
  for (cv::Mat1f& map : maps) map.create(grid.samples().size());
  const Tiling tiling = scale.footprint(grid.stride).tiles(grid.samples().size());
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect tile = tiling[index];
    GaborRows rows{pixels, level, scale, grid.stride, tile + grid.samples().tl()};
    for (int y = tile.y; y < tile.br().y; ++y) {
      rows.next([&](int angle) { return &maps[angle](y, tile.x); });
    }
  });
  for (cv::Mat1f& map : maps) map = grid.enlarged(map);
  return maps;
}

}  // namespace detail

/// The mean energy of each filter. Named like "wavelength8.angle30.energy".
[[nodiscard]] inline Features gabor_features(const cv::Mat& image, const GaborOptions& options = {},
                                             const Roi& roi = {}) {
  detail::validate(options);
  const detail::Patch patch{image, roi};
  const cv::Mat pixels = patch.filled();
  Features features;
  for (const double wavelength : options.wavelengths_px) {
    const cv::Mat1d means =
        detail::mean_energies(pixels, patch.region, patch.first_pixel(),
                              {wavelength, options.bandwidth_octaves, options.angles});
    for (int angle = 0; angle < options.angles; ++angle) {
      features.add(detail::gabor_name(wavelength, angle, options.angles),
                   static_cast<float>(std::max(means(angle), 0.0)));
    }
  }
  return features;
}

/// The mean energy of each filter in the window around each pixel; a 1x1 window gives the energy.
[[nodiscard]] inline FeatureMaps gabor_maps(const cv::Mat& image, cv::Size window,
                                            const GaborOptions& options = {}, const Roi& roi = {}) {
  detail::validate(options);
  const detail::Patch patch{image, roi};
  const cv::Mat pixels = patch.filled();
  FeatureMaps maps;
  for (const double wavelength : options.wavelengths_px) {
    const std::vector<cv::Mat1f> energies = detail::energy_maps(
        pixels, patch.first_pixel(), {wavelength, options.bandwidth_octaves, options.angles});
    for (int angle = 0; angle < options.angles; ++angle) {
      maps.add(detail::gabor_name(wavelength, angle, options.angles),
               patch.placed(patch.pooled(energies[angle], window)));
    }
  }
  return maps;
}

}  // namespace blemish
