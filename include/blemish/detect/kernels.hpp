#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core.hpp>

// The SIMD kernels behind the surface detector. All agree bit for bit across targets.

namespace blemish::kernels {

/// Flattened pixels are stored around this value, and stay within half of it from there.
inline constexpr int flat_zero = 32768;

/// Responses are reduced to their extremes over square cells of this side.
inline constexpr int cell_side = 16;

/// A line sums one pixel from each of so many rows, and is centred in its cell.
inline constexpr int line_length = 2 * cell_side;

/// The 63 slopes from -31/31 to 31/31 fall into fans by (drift + 32) / 8.
inline constexpr int line_fans = 8;

/// Residuals must be readable this far around the cells. Only the nearer half affects results.
inline constexpr int residual_margin = 32;

/// A quartic along a row: the sum of `terms[k] * u^k`, with u = x * x_scale + x_offset.
struct RowLighting {
  std::array<float, 5> terms;
  float x_scale;
  float x_offset;
};

/// out = flat_zero + gain * (pixel - lighting), for the pixels of a row from `first_x` on.
/// `pixels` is one row of 8-bit, 16-bit or float values.
void flatten(const cv::Mat& pixels, int first_x, const RowLighting& lighting, float gain,
             std::uint16_t* out);

/// out = flat - means, as a signed value.
void subtract(const std::uint16_t* flat, const std::uint16_t* means, int width, std::int16_t* out);

/// Where extremes go: for each response, first the depth of the lowest and then the height of the
/// highest, both at least zero.
struct CellOutput {
  std::int16_t* first;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step;
};

/// For each cell, the extremes of single pixels, then of 3x3 sums. `residuals` holds whole pairs of
/// cells across and whole cells down, and the margin. Sums saturate.
void spot_extremes(const cv::Mat1s& residuals, CellOutput out);

/// For each cell, the extremes of each fan of steep lines, by Brady's fast Radon transform (1998):
/// a line is the sum of two half as long, which many lines share.
void line_extremes(const cv::Mat1s& residuals, CellOutput out);

}  // namespace blemish::kernels
