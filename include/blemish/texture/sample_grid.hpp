#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "blemish/core/tiles.hpp"
#include "blemish/region/region.hpp"
#include "blemish/texture/kernels.hpp"

namespace blemish::detail {

/// Stands for a smooth map by its value at every `stride`th pixel each way, from pixel (0, 0).
struct SampleGrid {
  cv::Size image;
  int stride;      ///< 1, or even.
  int points = 2;  ///< The even number of samples, each way, from which a pixel is interpolated.

  /// The whole or partial squares between four samples that hold pixels.
  [[nodiscard]] cv::Size cells() const {
    return (image + cv::Size{stride - 1, stride - 1}) / stride;
  }

  /// The samples that are needed, of which some lie outside the image.
  [[nodiscard]] cv::Rect samples() const {
    return {1 - points / 2, 1 - points / 2, cells().width + points - 1,
            cells().height + points - 1};
  }

  /// A weight for each sample, such that their weighted sum is the mean of the map over `region`.
  [[nodiscard]] cv::Mat1f weights(const Region& region) const {
    const cv::Mat1f taps = lagrange_taps();
    // How weights change from sample to sample for a run that starts at each phase and never ends.
    cv::Mat1d onset = cv::Mat1d::zeros(stride, points + 1);
    for (int start = 0; start < stride; ++start) {
      for (int phase = 0; phase < stride; ++phase) {
        for (int i = 0; i < points; ++i) onset(start, phase < start ? i + 1 : i) += taps(phase, i);
      }
    }
    cv::Mat1f weights{samples().size()};
    const double share = 1 / static_cast<double>(region.area_px());
    std::vector<double> changes(weights.cols + 2);
    for (int row = 0; row < weights.rows; ++row) {
      std::ranges::fill(changes, 0);
      for (const Run& run : region.rows((row + 1 - points) * stride, (row + 1) * stride)) {
        const double weight = share * taps(run.y % stride, row - run.y / stride);
        for (int i = 0; i <= points; ++i) {
          changes[run.begin / stride + i] += weight * onset(run.begin % stride, i);
          changes[run.end / stride + i] -= weight * onset(run.end % stride, i);
        }
      }
      std::partial_sum(changes.begin(), changes.end() - 2, weights[row]);
    }
    return weights;
  }

  /// The map at every pixel, by polynomials through the samples, and never below zero.
  [[nodiscard]] cv::Mat1f enlarged(const cv::Mat1f& values) const {
    if (stride == 1) return values(cv::Rect{-samples().tl(), image});
    const cv::Mat1f taps = lagrange_taps();
    const int across = cells().width;
    cv::Mat1f map(image);
    const Tiling tiling = strips({0, 0, image.width, cells().height}, points / 2);
    parallel_for(tiling.count(), [&](int index) {
      cv::Mat1f ring(points, across * stride);
      cv::Mat1f phases(stride, across * stride);
      std::vector<const float*> rows(points);
      const auto interpolate = [&](int width) {
        for (int i = 0; i < stride; i += 2) {
          kernels::texture().weigh(rows, {taps[i], taps[i + 1]}, width, phases[i], phases[i + 1]);
        }
      };
      const auto widen = [&](int row) {
        std::iota(rows.begin(), rows.end(), values[row]);
        interpolate(across);
        interleave(phases.colRange(0, across), ring[row % points]);
      };
      const cv::Rect strip = tiling[index];
      for (int row = strip.y; row < strip.y + points - 1; ++row) widen(row);
      for (int row = strip.y; row < strip.br().y; ++row) {
        widen(row + points - 1);
        for (int i = 0; i < points; ++i) rows[i] = ring[(row + i) % points];
        interpolate(image.width);
        for (int y = row * stride; y < std::min((row + 1) * stride, image.height); ++y) {
          std::transform(phases[y % stride], phases[y % stride] + image.width, map[y],
                         [](float value) { return value > 0 ? value : 0; });
        }
      }
    });
    return map;
  }

 private:
  static void interleave(const cv::Mat1f& rows, float* out) {
    for (int row = 0; row < rows.rows; ++row) {
      const float* const in = rows[row];
      for (int x = 0; x < rows.cols; ++x) out[x * rows.rows + row] = in[x];
    }
  }

  /// Row p weighs `points` samples for the pixel p past the first of the middle two.
  [[nodiscard]] cv::Mat1f lagrange_taps() const {
    cv::Mat1f taps(stride, points, 1);
    const int middle = points / 2 - 1;
    for (int phase = 0; phase < stride; ++phase) {
      const float place = middle + static_cast<float>(phase) / stride;
      for (int i = 0; i < points; ++i) {
        for (int j = 0; j < points; ++j) taps(phase, i) *= i == j ? 1 : (place - j) / (i - j);
      }
    }
    return taps;
  }
};

}  // namespace blemish::detail
