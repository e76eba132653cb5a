#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "blemish/core/tiles.hpp"
#include "blemish/region/region.hpp"
#include "blemish/texture/kernels.hpp"

namespace blemish::detail {

/// Stands for a smooth map by its value at every `stride`th pixel each way, from pixel (0, 0).
struct SampleGrid {
  cv::Size image;
  int stride;  ///< 1, or even.

  /// The samples on both sides of every pixel.
  [[nodiscard]] cv::Rect inner() const {
    return {0, 0, (image.width - 1) / stride + 2, (image.height - 1) / stride + 2};
  }

  /// The samples that `enlarged` needs.
  [[nodiscard]] cv::Rect outer() const {
    return stride == 1 ? cv::Rect{{}, image} : inner() + cv::Point{-1, -1} + cv::Size{2, 2};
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

  /// The map at every pixel, by cubics through the outer samples, and never below zero.
  [[nodiscard]] cv::Mat1f enlarged(const cv::Mat1f& samples) const {
    if (stride == 1) return samples;
    const int cells = inner().width - 1;
    cv::Mat1f map(image);
    const Tiling tiling = strips({0, 0, image.width, inner().height - 1}, 2);
    parallel_for(tiling.count(), [&](int index) {
      cv::Mat1f ring(4, cells * stride);
      cv::Mat1f pair(2, cells * stride);
      const int top = tiling[index].y;
      for (int row = top; row < tiling[index].br().y + 3; ++row) {
        const float* const in = samples[row];
        between({in, in + 1, in + 2, in + 3}, cells, pair, [&](int phase, const float* values) {
          float* const out = ring[row % 4] + phase;
          for (int x = 0; x < cells; ++x) out[x * stride] = values[x];
        });
        if (row < top + 3) continue;
        between({ring[(row + 1) % 4], ring[(row + 2) % 4], ring[(row + 3) % 4], ring[row % 4]},
                image.width, pair, [&](int phase, const float* values) {
                  const int y = (row - 3) * stride + phase;
                  if (y >= image.height) return;
                  std::transform(values, values + image.width, map[y],
                                 [](float value) { return value > 0 ? value : 0; });
                });
      }
    });
    return map;
  }

 private:
  /// Lagrange's weights for samples -1 to 2, at `phase` pixels past sample 0.
  [[nodiscard]] std::array<float, 4> cubic(int phase) const {
    const float t = static_cast<float>(phase) / static_cast<float>(stride);
    return {-t * (t - 1) * (t - 2) / 6, (t + 1) * (t - 1) * (t - 2) / 2, -(t + 1) * t * (t - 2) / 2,
            (t + 1) * t * (t - 1) / 6};
  }

  /// Calls `take(phase, values)` for each phase between the middle two of four rows.
  template <class Take>
  void between(const std::array<const float*, 4>& rows, int width, cv::Mat1f& pair,
               const Take& take) const {
    for (int phase = 0; phase < stride; phase += 2) {
      kernels::texture().weigh(rows, {cubic(phase).data(), cubic(phase + 1).data()}, width, pair[0],
                               pair[1]);
      take(phase, pair[0]);
      take(phase + 1, pair[1]);
    }
  }
};

}  // namespace blemish::detail
