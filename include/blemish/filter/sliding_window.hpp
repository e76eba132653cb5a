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

/// Calls `visit` with a zero of the fastest type that holds a window's sums exactly.
template <class Pixel, class Visit>
decltype(auto) visit_sum_type(cv::Size window, const Visit& visit) {
  if constexpr (std::is_integral_v<Pixel>) {
    constexpr int largest_area =
        std::numeric_limits<std::int32_t>::max() / (std::numeric_limits<Pixel>::max() + 1);
    if (window.area() <= largest_area) return visit(std::int32_t{});
  }
  return visit(double{});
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

/// One row of the integral image of the rows under a window. Moving down adds one row and takes
/// one away, so the cost does not depend on the window.
template <class Pixel, class Sum>
class WindowTotals {
 public:
  using Kernel = typename kernels::FilterKernels<Pixel, Sum>::Slide;

  WindowTotals(Rows<Pixel> rows, const Slide& slide, Kernel kernel)
      : rows_(std::move(rows)),
        slide_(slide),
        kernel_(kernel),
        y_(slide.top),
        radius_(slide.window.width / 2),
        storage_(1, cv::alignSize(radius_ + 1, alignment) + slide.image.width + radius_, Sum{}) {}

  [[nodiscard]] const Pixel* row(int y) const { return rows_(mirrored(y, slide_.image.height)); }

  /// The totals for row `top`, and then for each row after it.
  [[nodiscard]] kernels::Totals<Sum> next() {
    const int width = slide_.image.width;
    const int half = slide_.window.height / 2;
    Sum* const totals = storage_[0] + cv::alignSize(radius_ + 1, alignment);
    if (y_ == slide_.top) {
      const std::vector<Pixel> nothing(width);
      for (int y = y_ - half; y <= y_ + half; ++y) kernel_(row(y), nothing.data(), width, totals);
    } else {
      kernel_(row(y_ + half), row(y_ - half - 1), width, totals);
    }
    ++y_;
    if constexpr (std::is_floating_point_v<Sum>) {
      require(std::isfinite(totals[width - 1]), "image holds a NaN or an infinity");
      mirror_ends(totals);
    } else {
      mirror_ends(reinterpret_cast<std::make_unsigned_t<Sum>*>(totals));
    }
    return {totals - radius_ - 1, totals + radius_};
  }

 private:
  static constexpr int alignment = 16;

  /// Continues the totals past both ends as if the row were mirrored there. `totals[-1]` is zero.
  /// Each half is the other turned about the end pixel, which repeats for a very wide window.
  template <class Total>
  void mirror_ends(Total* totals) const {
    const int last = slide_.image.width - 1;
    const Total left = totals[0];
    const Total right = totals[last] + totals[last - 1];
    for (int i = 1; i <= radius_; ++i) {
      totals[last + i] = last > 0 ? right - totals[last - 1 - i] : left * (i + 1);
      totals[-1 - i] = left - totals[i];
    }
  }

  Rows<Pixel> rows_;
  Slide slide_;
  Kernel kernel_;
  int y_;
  int radius_;
  cv::Mat_<Sum> storage_;
};

/// Gives each row of an image with the sums of the windows around its pixels. With a region of
/// interest, pixels outside it read as zero and are not counted.
template <class Pixel, class Sum>
class SlidingWindow {
 public:
  SlidingWindow(
      const Rows<Pixel>& rows, const Slide& slide, const Roi& roi,
      typename WindowTotals<Pixel, Sum>::Kernel kernel = kernels::filter<Pixel, Sum>().slide)
      : slide_(slide), y_(slide.top), sums_(roi ? masked(rows, slide, *roi) : rows, slide, kernel) {
    if (!roi) return;
    const auto ones = [row = std::vector<Pixel>(slide.image.width, 1)](int) { return row.data(); };
    counts_.emplace(masked(ones, slide, *roi), slide, kernel);
  }

  [[nodiscard]] kernels::WindowRow<Pixel, Sum> next() {
    const kernels::Totals<Sum> sums = sums_.next();
    return {sums_.row(y_++), slide_.image.width, sums,
            counts_ ? counts_->next() : kernels::Totals<Sum>{}, slide_.window.area()};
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
  WindowTotals<Pixel, Sum> sums_;
  std::optional<WindowTotals<Pixel, Sum>> counts_;
};

}  // namespace blemish::detail
