#include "blemish/learn/nearest.hpp"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// `panel` holds two vectors of queries, times -2, coordinate by coordinate. For each, this gives
/// the least |k|^2 - 2 q.k. Six known points at a time fill twelve registers with sums.
void search_panel(const float* panel, const Points& known, int coordinates, float* least) {
  const Wide<float> d;
  using V = hn::Vec<Wide<float>>;
  const std::size_t lanes = hn::Lanes(d);
  V best_left = hn::Set(d, std::numeric_limits<float>::max());
  V best_right = best_left;
  for (int first = 0; first < known.count; first += 6) {
    // Past the end, the last point is taken again.
    const auto index = [&](int row) { return std::min(first + row, known.count - 1); };
    const auto start = [&](int row) HWY_ATTR { return hn::Set(d, known.squares[index(row)]); };
    std::array<const float*, 6> points{};
    for (int row = 0; row < 6; ++row) points[row] = known.data + index(row) * known.step;
    // NOLINTBEGIN(readability-isolate-declaration): vectors of unknown size cannot form arrays.
    V l0 = start(0), l1 = start(1), l2 = start(2), l3 = start(3), l4 = start(4), l5 = start(5);
    V r0 = l0, r1 = l1, r2 = l2, r3 = l3, r4 = l4, r5 = l5;
    // NOLINTEND(readability-isolate-declaration)
    for (std::ptrdiff_t at = 0; at < coordinates; ++at) {
      const V left = hn::LoadU(d, panel + 2 * at * lanes);
      const V right = hn::LoadU(d, panel + (2 * at + 1) * lanes);
      const auto add = [&](const float* point, V& left_sum, V& right_sum) HWY_ATTR {
        const V value = hn::Set(d, point[at]);
        left_sum = hn::MulAdd(value, left, left_sum);
        right_sum = hn::MulAdd(value, right, right_sum);
      };
      add(points[0], l0, r0);
      add(points[1], l1, r1);
      add(points[2], l2, r2);
      add(points[3], l3, r3);
      add(points[4], l4, r4);
      add(points[5], l5, r5);
    }
    const auto lower = [](V& best, auto... sums) HWY_ATTR { ((best = hn::Min(best, sums)), ...); };
    lower(best_left, l0, l1, l2, l3, l4, l5);
    lower(best_right, r0, r1, r2, r3, r4, r5);
  }
  hn::StoreU(best_left, d, least);
  hn::StoreU(best_right, d, least + lanes);
}

void search_all(const Points& queries, const Points& known, int coordinates, float* gaps) {
  const int width = 2 * static_cast<int>(hn::Lanes(Wide<float>{}));
  std::vector<float> panel(static_cast<std::size_t>(coordinates) * width);
  std::vector<float> least(width);
  for (int first = 0; first < queries.count; first += width) {
    const int count = std::min(width, queries.count - first);
    for (int lane = 0; lane < count; ++lane) {
      const float* const query = queries.data + (first + lane) * queries.step;
      for (int at = 0; at < coordinates; ++at) panel[at * width + lane] = -2 * query[at];
    }
    search_panel(panel.data(), known, coordinates, least.data());
    for (int lane = 0; lane < count; ++lane) {
      float& gap = gaps[first + lane];
      gap = std::min(gap, std::max(least[lane] + queries.squares[first + lane], 0.0F));
    }
  }
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(search_all);

void lower_to_nearest(const Points& queries, const Points& known, int coordinates, float* gaps) {
  HWY_DYNAMIC_DISPATCH(search_all)(queries, known, coordinates, gaps);
}

}  // namespace blemish::kernels
#endif
