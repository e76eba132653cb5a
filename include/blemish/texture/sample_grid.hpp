#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"
#include "blemish/region/region.hpp"
#include "blemish/texture/kernels.hpp"

namespace blemish::detail {

/// Stands for a smooth map by its value at every `stride`th pixel each way, from pixel (0, 0).
struct SampleGrid {
  cv::Size image;
  int stride;      ///< 1, or even.
  int points = 2;  ///< The even number of samples, each way, from which `enlarged` takes a pixel.

  /// The samples on both sides of every pixel.
  [[nodiscard]] cv::Rect inner() const {
    return {0, 0, (image.width - 1) / stride + 2, (image.height - 1) / stride + 2};
  }

  /// The samples that `enlarged` needs.
  [[nodiscard]] cv::Rect outer() const {
    return stride == 1 ? cv::Rect{{}, image} : grown(inner(), points / 2 - 1);
  }

  /// A weight for each inner sample, such that their weighted sum is the mean over `region` of the
  /// map that runs linearly between them.
  [[nodiscard]] cv::Mat1f weights(const Region& region) const {
    cv::Mat1f weights{inner().size()};
    const double unit = 1 / (static_cast<double>(region.area_px()) * stride * stride);
    std::vector<int> steps(weights.cols * stride + 1);
    for (int row = 0; row < weights.rows; ++row) {
      std::fill(steps.begin(), steps.end(), 0);
      for (const Run& run : region.rows((row - 1) * stride + 1, (row + 1) * stride)) {
        const int nearness = stride - std::abs(run.y - row * stride);
        steps[run.begin] += nearness;
        steps[run.end] -= nearness;
      }
      int cover = 0;
      int carried = 0;
      for (int column = 0; column < weights.cols; ++column) {
        int own = std::exchange(carried, 0);
        for (int past = 0; past < stride; ++past) {
          cover += steps[column * stride + past];
          own += cover * (stride - past);
          carried += cover * past;
        }
        weights(row, column) = static_cast<float>(own * unit);
      }
    }
    return weights;
  }

  /// The map at every pixel, by polynomials through the outer samples, and never below zero.
  [[nodiscard]] cv::Mat1f enlarged(const cv::Mat1f& samples) const {
    if (stride == 1) return samples;
    const cv::Mat1f taps = lagrange_taps();
    const int cells = inner().width - 1;
    cv::Mat1f map(image);
    const Tiling tiling = strips({0, 0, image.width, inner().height - 1}, points / 2);
    parallel_for(tiling.count(), [&](int index) {
      cv::Mat1f ring(points, cells * stride);
      cv::Mat1f phases(stride, cells * stride);
      std::vector<const float*> rows(points);
      const auto interpolate = [&](int width) {
        for (int i = 0; i < stride; i += 2) {
          kernels::texture().weigh(rows, {taps[i], taps[i + 1]}, width, phases[i], phases[i + 1]);
        }
      };
      const auto widen = [&](int row) {
        std::iota(rows.begin(), rows.end(), samples[row]);
        interpolate(cells);
        for (int phase = 0; phase < stride; ++phase) {
          const float* const in = phases[phase];
          float* const out = ring[row % points] + phase;
          for (int x = 0; x < cells; ++x) out[x * stride] = in[x];
        }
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
