#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <vector>

#include "blemish/core/limits.hpp"
#include "blemish/filter/kernels.hpp"
#include "blemish/filter/rows.hpp"

namespace blemish::detail {

inline void validate_window(cv::Size window) {
  require(std::min(window.width, window.height) > 0 &&
              std::max(window.width, window.height) <= limits::window_side &&
              window.area() % 2 == 1,
          "window must have odd sides from 1 to ", limits::window_side, ", but is ", window.width,
          "x", window.height);
}

[[nodiscard]] inline int reach_of(cv::Size window) {
  return std::max(window.width, window.height) / 2;
}

/// Whether a signed integer holds the sum of any window of these pixels.
template <class Sum, class Pixel>
[[nodiscard]] bool holds_sums(cv::Size window) {
  return window.area() <= std::numeric_limits<Sum>::max() / (std::numeric_limits<Pixel>::max() + 1);
}

/// Calls `visit` with a zero of a fast type that holds a window's sums exactly.
template <class Pixel, class Visit>
decltype(auto) visit_sum_type(cv::Size window, const Visit& visit) {
  if constexpr (std::is_integral_v<Pixel>) {
    if (holds_sums<std::int32_t, Pixel>(window)) return visit(std::int32_t{});
  }
  return visit(double{});
}

/// As `visit_sum_type`, but 16 bits are allowed too.
template <class Pixel, class Visit>
decltype(auto) visit_narrowest_sum_type(cv::Size window, const Visit& visit) {
  if constexpr (std::is_same_v<Pixel, std::uint8_t>) {
    if (holds_sums<std::int16_t, Pixel>(window)) return visit(std::int16_t{});
  }
  return visit_sum_type<Pixel>(window, visit);
}

[[nodiscard]] inline int mirrored(int index, int size) {
  return index >= 0 && index < size ? index
                                    : cv::borderInterpolate(index, size, cv::BORDER_REFLECT_101);
}

/// Where a window slides: down an image of some size, starting at row `top`.
struct Slide {
  cv::Size image;
  cv::Size window;
  int top;

  /// The first row that the window reads.
  [[nodiscard]] int first_row() const { return std::max(top - window.height / 2, 0); }

  /// A ring that holds the rows of `write` for as long as the window needs them.
  template <class Pixel>
  [[nodiscard]] Rows<Pixel> ring(RowWriter<Pixel> write) const {
    return ring_of(std::move(write), image.width, first_row(),
                   std::min(window.height + 1, image.height));
  }
};

/// The sums of the windows along one row. Moving down adds one row and takes one away, so the cost
/// does not depend on the window.
template <class Pixel, class Sum>
class WindowSums {
 public:
  using Kernel = kernels::FilterKernels<Pixel, Sum>::Slide;

  WindowSums(Rows<Pixel> rows, const Slide& slide, Kernel kernel)
      : rows_(std::move(rows)),
        slide_(slide),
        kernel_(kernel),
        y_(slide.top),
        sums_(1, slide.image.width),
        scratch_(1, slide.image.width + slide.window.width + kernels::scratch_slack) {}

  [[nodiscard]] const Pixel* row(int y) const { return rows_(mirrored(y, slide_.image.height)); }

  /// The sums for row `top`, and then for each row after it.
  [[nodiscard]] const Sum* next() {
    const int half = slide_.window.height / 2;
    if (y_ == slide_.top) {
      std::fill_n(sums_[0], sums_.cols, Sum{});
      const std::vector<Pixel> nothing(sums_.cols);
      for (int y = y_ - half; y <= y_ + half; ++y) exchange(row(y), nothing.data());
    } else {
      exchange(row(y_ + half), row(y_ - half - 1));
    }
    ++y_;
    if constexpr (std::is_floating_point_v<Pixel>) {
      // Running totals carry one of these to the end of the row.
      require(std::isfinite(sums_(sums_.cols - 1)), "image holds a NaN or an infinity");
    }
    return sums_[0];
  }

 private:
  void exchange(const Pixel* entering, const Pixel* leaving) {
    kernel_(entering, leaving, sums_.cols, slide_.window.width / 2, scratch_.data, sums_[0]);
  }

  Rows<Pixel> rows_;
  Slide slide_;
  Kernel kernel_;
  int y_;
  cv::Mat_<Sum> sums_;
  cv::Mat_<Sum> scratch_;
};

/// Gives each row of an image with the sums of the windows around its pixels. With a region of
/// interest, pixels outside it read as zero and are not counted.
template <class Pixel, class Sum>
class SlidingWindow {
 public:
  SlidingWindow(const Rows<Pixel>& rows, const Slide& slide, const Roi& roi,
                WindowSums<Pixel, Sum>::Kernel kernel = kernels::filter<Pixel, Sum>().slide)
      : slide_(slide), y_(slide.top), sums_(roi ? masked(rows, slide, *roi) : rows, slide, kernel) {
    if (!roi) return;
    const auto ones = [row = std::vector<Pixel>(slide.image.width, 1)](int) { return row.data(); };
    counts_.emplace(masked(ones, slide, *roi), slide, kernel);
  }

  [[nodiscard]] kernels::WindowRow<Pixel, Sum> next() {
    const Sum* const sums = sums_.next();
    return {sums_.row(y_++), slide_.image.width, sums, counts_ ? counts_->next() : nullptr,
            slide_.window.area()};
  }

 private:
  static Rows<Pixel> masked(const Rows<Pixel>& rows, const Slide& slide, const Region& roi) {
    return slide.ring<Pixel>([rows, roi, width = slide.image.width](int y, Pixel* out) {
      const Pixel* const in = rows(y);
      std::fill_n(out, width, Pixel{});
      for (const Run& run : roi.rows(y, y + 1)) {
        std::copy(in + run.begin, in + run.end, out + run.begin);
      }
    });
  }

  Slide slide_;
  int y_;
  WindowSums<Pixel, Sum> sums_;
  std::optional<WindowSums<Pixel, Sum>> counts_;
};

}  // namespace blemish::detail
