#pragma once

#include <cstdint>

// The SIMD kernels behind window filters. Each works on one row and touches nothing outside it.

namespace blemish::kernels {

/// Running totals along a row: the window at `x` sums to `right[x] - left[x]`. Integer totals wrap
/// around, which leaves that difference right.
template <class Sum>
struct Totals {
  const Sum* left = nullptr;
  const Sum* right = nullptr;
};

/// One row of pixels with the window around each.
template <class Pixel, class Sum>
struct WindowRow {
  const Pixel* pixels;
  int width;
  Totals<Sum> sums;
  Totals<Sum> counts;  ///< Of the pixels in each window. If null, every window holds `area`.
  int area;
};

template <class Pixel, class Sum>
struct FilterKernels {
  /// Adds the running total of `entering - leaving` to `totals`.
  using Slide = void (*)(const Pixel* entering, const Pixel* leaving, int width, Sum* totals);
  Slide slide;
  Slide slide_squares;

  void (*mean)(const WindowRow<Pixel, Sum>& row, Pixel* out);
  /// out = pixel + factor * (pixel - mean)
  void (*emphasize)(const WindowRow<Pixel, Sum>& row, double factor, Pixel* out);
  /// out = pixel + factor * (level - mean)
  void (*illuminate)(const WindowRow<Pixel, Sum>& row, double factor, Pixel level, Pixel* out);
};

/// The kernels for this CPU. `Sum` is `double`, or `std::int32_t` for integer pixels.
template <class Pixel, class Sum>
[[nodiscard]] const FilterKernels<Pixel, Sum>& filter();

}  // namespace blemish::kernels
