#pragma once

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "blemish/texture/tile_rows.hpp"

namespace blemish::detail {

/// The filters of one wavelength. With a round envelope each is a product of a wave across and a
/// wave down, and the filters at angles a and 180 - a are made of the same four real products.
struct GaborScale {
  struct Wave {
    std::vector<float> cos;
    std::vector<float> sin;
    double gain = 0;  ///< For a constant.

    [[nodiscard]] kernels::FilterPair pair() const { return {cos.data(), sin.data()}; }
  };

  int angles;
  double sigma;
  int radius;
  Wave envelope;
  std::vector<Wave> across;  ///< For the angles up to 90 degrees.
  std::vector<Wave> down;

  GaborScale(double wavelength, double octaves, int angle_count)
      : angles(angle_count),
        sigma(wavelength / std::numbers::pi * std::sqrt(std::numbers::ln2 / 2) *
              (std::exp2(octaves) + 1) / (std::exp2(octaves) - 1)),
        radius(cvCeil(3.5 * sigma)),
        envelope(wave(0)) {
    const double frequency = 2 * std::numbers::pi / wavelength;
    for (int index = 0; 2 * index <= angles; ++index) {
      const double angle = std::numbers::pi * index / angles;
      across.push_back(wave(frequency * std::cos(angle)));
      down.push_back(wave(frequency * std::sin(angle)));
    }
  }

  [[nodiscard]] Footprint footprint(int stride) const {
    return {.first = -radius, .taps = 2 * radius + 1, .stride = stride};
  }

 private:
  [[nodiscard]] Wave wave(double frequency) const {
    const cv::Mat1d bell = cv::getGaussianKernel(2 * radius + 1, sigma);
    Wave taps;
    for (int i = -radius; i <= radius; ++i) {
      taps.cos.push_back(static_cast<float>(bell(i + radius) * std::cos(frequency * i)));
      taps.sin.push_back(static_cast<float>(bell(i + radius) * std::sin(frequency * i)));
      taps.gain += taps.cos.back();
    }
    return taps;
  }
};

/// Gives the energies of one scale at a tile of samples, row after row.
class GaborRows {
 public:
  /// `level` is any grey level of the image; taking it away first makes flat images give exactly 0.
  GaborRows(const cv::Mat& image, float level, const GaborScale& scale, int stride,
            const cv::Rect& tile)
      : scale_(&scale),
        width_(tile.width),
        rows_(image, tile, scale.footprint(stride), level),
        down_(2, rows_.padded_length()),
        products_(6, tile.width) {}

  /// Writes the next row of each angle to `out(angle)`.
  template <class Out>
  void next(const Out& out) {
    rows_.next();
    const kernels::GaborProducts products{products_[0], products_[1], products_[2], products_[3],
                                          products_[4]};
    for (int angle = 0; 2 * angle <= scale_->angles; ++angle) {
      const GaborScale::Wave& across = scale_->across[angle];
      const GaborScale::Wave& down = scale_->down[angle];
      rows_.down(down.pair(), down_[0], down_[1]);
      // At 0 degrees the wave down is the bare envelope, and has no sine.
      if (angle == 0) rows_.across(down_[0], scale_->envelope.pair(), products_[4], products_[5]);
      rows_.across(down_[0], across.pair(), products_[0], products_[1]);
      if (angle == 0) {
        std::fill_n(products_[2], 2 * width_, 0);
      } else {
        rows_.across(down_[1], across.pair(), products_[2], products_[3]);
      }
      const auto energy = kernels::texture().gabor_energy;
      const auto leak = static_cast<float>(across.gain * down.gain);
      energy(products, 1, leak, width_, out(angle));
      if (angle > 0 && 2 * angle < scale_->angles) {
        energy(products, -1, leak, width_, out(scale_->angles - angle));
      }
    }
  }

 private:
  const GaborScale* scale_;
  int width_;
  TileRows rows_;
  cv::Mat1f down_;
  cv::Mat1f products_;
};

}  // namespace blemish::detail
