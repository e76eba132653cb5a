#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "blemish/detect/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/extremes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

using Words = Wide<std::int16_t>;
using WordVector = hn::Vec<Words>;

/// A row of work: a tile and its margins, and room for what reaches past them.
constexpr int slack = 32;
struct alignas(64) Row : std::array<std::int16_t, tile_side + 2 * residual_margin + 2 * slack> {};

#if HWY_TARGET != HWY_SCALAR
template <class T, class D>
HWY_INLINE hn::Vec<D> zip_lower(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const hn::Repartition<T, D> as;
  return hn::BitCast(d, hn::InterleaveLower(as, hn::BitCast(as, a), hn::BitCast(as, b)));
}

template <class T, class D>
HWY_INLINE hn::Vec<D> zip_upper(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const hn::Repartition<T, D> as;
  return hn::BitCast(d, hn::InterleaveUpper(as, hn::BitCast(as, a), hn::BitCast(as, b)));
}

/// Interleaves `Rows` rows of eight, and gives the `Part`th eight of that: with all eight rows, a
/// column.
template <int Rows, int Part, class D>
HWY_INLINE hn::Vec<D> zipped(D d, const std::int16_t* first, std::ptrdiff_t step) {
  if constexpr (Rows == 1) {
    return hn::LoadU(d, first);
  } else {
    using Group = hwy::UnsignedFromSize<Rows>;
    const auto a = zipped<Rows / 2, Part / 2>(d, first, step);
    const auto b = zipped<Rows / 2, Part / 2>(d, first + Rows / 2 * step, step);
    return Part % 2 == 0 ? zip_lower<Group>(d, a, b) : zip_upper<Group>(d, a, b);
  }
}

/// The same, with the maximum of all parts: lane r of each block is the highest of its row r.
template <int Rows>
HWY_INLINE WordVector zipped_max(const Row* rows, int x) {
  const Words d;
  if constexpr (Rows == 1) {
    return hn::LoadU(d, rows->data() + x);
  } else {
    using Group = hwy::UnsignedFromSize<Rows>;
    const auto a = zipped_max<Rows / 2>(rows, x);
    const auto b = zipped_max<Rows / 2>(rows + Rows / 2, x);
    return hn::Max(zip_lower<Group>(d, a, b), zip_upper<Group>(d, a, b));
  }
}
#endif

cv::Mat1s transposed(const cv::Mat1s& image) {
#if HWY_TARGET == HWY_SCALAR
  return image.t();
#else
  cv::Mat1s out(image.cols, image.rows);
  const hn::FixedTag<std::int16_t, 8> d;
  const auto from_step = static_cast<std::ptrdiff_t>(image.step1());
  const auto to_step = static_cast<std::ptrdiff_t>(out.step1());
  const auto block = [&]<int... Column>(const std::int16_t* from, std::int16_t* to,
                                        std::integer_sequence<int, Column...>) HWY_ATTR {
    const auto store = [&](auto... columns)
                           HWY_ATTR { (hn::StoreU(columns, d, to + Column * to_step), ...); };
    store(zipped<8, Column>(d, from, from_step)...);
  };
  for (int y = 0; y < image.rows; y += 8) {
    const std::int16_t* const from = image[y];
    std::int16_t* const to = out[0] + y;
    for (std::ptrdiff_t x = 0, width = image.cols; x < width; x += 8) {
      block(from + x, to + x * to_step, std::make_integer_sequence<int, 8>{});
    }
  }
  return out;
#endif
}

/// Writes the highest value over each cell of the first `Count` of eight rows.
template <int Count>
HWY_INLINE void reduce_cells(const Row* rows, int cells, std::int16_t* out,
                             std::ptrdiff_t column_step) {
#if HWY_TARGET == HWY_SCALAR
  for (int cell = 0; cell < cells; ++cell) {
    for (int row = 0; row < Count; ++row) {
      const auto* const first = &rows[row][residual_margin + cell * cell_side];
      out[cell * column_step + row] = *std::max_element(first, first + cell_side);
    }
  }
#else
  const Words d;
  Row blocks;
  for (int x = 0; x < cells * cell_side; x += static_cast<int>(hn::Lanes(d))) {
    hn::Store(zipped_max<8>(rows, residual_margin + x), d, &blocks[x]);
  }
  const hn::CappedTag<std::int16_t, Count> some;
  for (int cell = 0; cell < cells; ++cell) {
    const std::int16_t* const both = &blocks[cell * cell_side];
    hn::StoreU(hn::Max(hn::Load(some, both), hn::Load(some, both + 8)), some,
               out + cell * column_step);
  }
#endif
}

/// Stores the depth of `low` and the height of `high` in two rows.
HWY_INLINE void store_extremes(WordVector low, WordVector high, Row* rows, int x) {
  const Words d;
  hn::StoreU(hn::SaturatedSub(hn::Zero(d), low), d, &rows[0][x]);
  hn::StoreU(high, d, &rows[1][x]);
}

void spot_extremes(const cv::Mat1s& residuals, CellOutput out) {
  const Words d;
  const std::ptrdiff_t step = residuals.cols;
  const int width = residuals.cols - 2 * residual_margin;
  std::array<Row, 8> columns{};
  for (int top = residual_margin; top < residuals.rows - residual_margin; top += cell_side) {
    for (int x = residual_margin; x < residual_margin + width;
         x += static_cast<int>(hn::Lanes(d))) {
      const auto three = [d](const std::int16_t* at) HWY_ATTR {
        return hn::SaturatedAdd(hn::SaturatedAdd(hn::LoadU(d, at - 1), hn::LoadU(d, at)),
                                hn::LoadU(d, at + 1));
      };
      const std::int16_t* at = &residuals(top, x);
      auto above = three(at - step);
      auto level = three(at);
      auto low = hn::Zero(d);
      auto high = low;
      auto low_nine = low;
      auto high_nine = low;
      for (int y = 0; y < cell_side; ++y, at += step) {
        const auto below = three(at + step);
        const auto nine = hn::SaturatedAdd(hn::SaturatedAdd(above, level), below);
        low = hn::Min(low, hn::LoadU(d, at));
        high = hn::Max(high, hn::LoadU(d, at));
        low_nine = hn::Min(low_nine, nine);
        high_nine = hn::Max(high_nine, nine);
        above = level;
        level = below;
      }
      store_extremes(low, high, columns.data(), x);
      store_extremes(low_nine, high_nine, &columns[2], x);
    }
    reduce_cells<4>(columns.data(), width / cell_side, out.first, out.column_step);
    out.first += out.row_step;
  }
}

/// The sum along the line through `Rows` rows that ends `Drift` pixels beside its start: that of
/// its two halves. `piece(row, drift, shift)` loads the sums of lines through `Known` rows.
template <int Known, int Rows, int Drift, class Piece>
HWY_INLINE WordVector line_sum(const Piece& piece, int row = 0, int shift = 0) {
  if constexpr (Rows == Known) {
    return piece(row, Drift, shift);
  } else {
    return hn::SaturatedAdd(
        line_sum<Known, Rows / 2, Drift / 2>(piece, row, shift),
        line_sum<Known, Rows / 2, Drift / 2>(piece, row + Rows / 2, shift + Drift - Drift / 2));
  }
}

/// The lines of one tile, band by band. A band is as tall as a cell, and holds half of a line.
class LineBands {
 public:
  explicit LineBands(int width) : width_(width) {
    // Lines in the margins start or end in the slack. They are never looked at.
    for (Row& row : quads_) clear_slack(row);
    for (Row& row : halves_[0]) std::fill_n(row.data(), width + 2 * slack, 0);
    for (Row& row : halves_[1]) clear_slack(row);
  }

  /// Gives the extremes, in each column, of the lines through the last band and this one.
  HWY_INLINE const Row* add(const std::int16_t* band) {
    for (int group = 0; group < 4; ++group) {
      sum_quads(band + 4 * group * width_, &quads_[7 * group],
                std::make_integer_sequence<int, 7>{});
    }
    sum_fans(std::make_integer_sequence<int, line_fans>{});
    latest_ = 1 - latest_;
    return columns_.data();
  }

 private:
  void clear_slack(Row& row) const {
    std::fill_n(row.data(), slack, 0);
    std::fill_n(&row[slack + width_], slack, 0);
  }

  /// The seven lines through four rows.
  template <int... Line>
  HWY_INLINE void sum_quads(const std::int16_t* rows, Row* quads,
                            std::integer_sequence<int, Line...>) const {
    const Words d;
    for (std::ptrdiff_t x = 0, width = width_; x < width; x += hn::Lanes(d)) {
      const auto pixel = [=](int row, int, int shift)
                             HWY_ATTR { return hn::LoadU(d, rows + row * width + x + shift); };
      const auto store = [=](auto... sums)
                             HWY_ATTR { (hn::Store(sums, d, &quads[Line][slack + x]), ...); };
      store(line_sum<1, 4, Line - 3>(pixel)...);
    }
  }

  template <int... Fan>
  HWY_INLINE void sum_fans(std::integer_sequence<int, Fan...>) {
    (sum_fan<Fan>(std::make_integer_sequence<int, lines_in_fan>{}), ...);
  }

  template <int Fan, int... Line>
  HWY_INLINE void sum_fan(std::integer_sequence<int, Line...>) {
    const Words d;
    const Row* const uppers = &halves_[latest_][Fan * lines_in_fan];
    Row* const lowers = &halves_[1 - latest_][Fan * lines_in_fan];
    for (int x = 0, width = width_; x < width; x += static_cast<int>(hn::Lanes(d))) {
      const auto quad = [this, d, x](int row, int drift, int shift) HWY_ATTR {
        return hn::LoadU(d, quads_[row / 4 * 7 + 3 + drift].data() + slack + x + shift);
      };
      auto low = hn::Zero(d);
      auto high = hn::Zero(d);
      const auto join = [&](int line, WordVector lower) HWY_ATTR {
        // From the start of one half to that of the next is one row more than the drift spans.
        const int drift = line_drift(Fan, line);
        const auto whole = hn::SaturatedAdd(
            lower, hn::LoadU(d, uppers[line].data() + slack + x - drift - drift / 8));
        hn::Store(lower, d, lowers[line].data() + slack + x);
        low = hn::Min(low, whole);
        high = hn::Max(high, whole);
      };
      const auto join_all = [&](auto... sums) HWY_ATTR { (join(Line, sums), ...); };
      join_all(line_sum<4, cell_side, line_drift(Fan, Line)>(quad)...);
      store_extremes(low, high, &columns_[2 * Fan], x);
    }
  }

  int width_;
  int latest_ = 0;
  std::array<Row, 4 * 7> quads_;
  std::array<std::array<Row, line_fans * lines_in_fan>, 2> halves_;
  std::array<Row, 2 * line_fans> columns_;
};

void line_extremes(const cv::Mat1s& residuals, CellOutput out) {
  const auto bands = std::make_unique<LineBands>(residuals.cols);
  const int cells = (residuals.cols - 2 * residual_margin) / cell_side;
  for (int top = cell_side / 2; top + cell_side < residuals.rows; top += cell_side) {
    const Row* const columns = bands->add(residuals[top]);
    if (top < cell_side) continue;
    reduce_cells<8>(columns, cells, out.first, out.column_step);
    reduce_cells<8>(columns + 8, cells, out.first + 8, out.column_step);
    out.first += out.row_step;
  }
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(transposed);
HWY_EXPORT(spot_extremes);
HWY_EXPORT(line_extremes);

cv::Mat1s transposed(const cv::Mat1s& image) { return HWY_DYNAMIC_DISPATCH(transposed)(image); }

void spot_extremes(const cv::Mat1s& residuals, CellOutput out) {
  HWY_DYNAMIC_DISPATCH(spot_extremes)(residuals, out);
}

void line_extremes(const cv::Mat1s& residuals, CellOutput out) {
  HWY_DYNAMIC_DISPATCH(line_extremes)(residuals, out);
}

}  // namespace blemish::kernels
#endif
