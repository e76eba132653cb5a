#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "blemish/detect/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/texture_cues.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

using Places = std::array<int, 4>;

/// Calls `step(tag, y, places)` until every pixel of `out` has been in one of the vectors that
/// start at `places`. Working on four at once hides the latency of their sums.
template <class Step>
HWY_INLINE void for_each_four_vectors(cv::Size size, const Step& step) {
  const auto run = [&](auto d) HWY_ATTR {
    const int lanes = static_cast<int>(hn::Lanes(d));
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; x += 4 * lanes) {
        const auto at = [&](int index) { return std::min(x + index * lanes, size.width - lanes); };
        step(d, y, Places{at(0), at(1), at(2), at(3)});
      }
    }
  };
  if (std::cmp_greater_equal(size.width, hn::Lanes(Wide<float>{}))) return run(Wide<float>{});
  run(hn::CappedTag<float, 1>{});
}

/// Calls `take(k, sum)` with the sum at the k-th place of `count` terms, each a weight and a row.
template <class D, class Term, class Take>
HWY_INLINE void sum_terms(D d, int count, const Term& term, const Places& x, const Take& take) {
  auto first = hn::Zero(d);
  auto second = first;
  auto third = first;
  auto fourth = first;
  for (int index = 0; index < count; ++index) {
    const auto [weight, row] = term(index);
    const auto factor = hn::Set(d, weight);
    first = hn::MulAdd(factor, hn::LoadU(d, row + x[0]), first);
    second = hn::MulAdd(factor, hn::LoadU(d, row + x[1]), second);
    third = hn::MulAdd(factor, hn::LoadU(d, row + x[2]), third);
    fourth = hn::MulAdd(factor, hn::LoadU(d, row + x[3]), fourth);
  }
  take(0, first);
  take(1, second);
  take(2, third);
  take(3, fourth);
}

void sum_taps(const cv::Mat1f& in, std::span<const Tap> taps, cv::Mat1f& out) {
  const auto step = static_cast<std::ptrdiff_t>(in.step1());
  std::vector<std::ptrdiff_t> offsets(taps.size());
  std::ranges::transform(taps, offsets.begin(),
                         [step](const Tap& tap) { return tap.offset.y * step + tap.offset.x; });
  for_each_four_vectors(in.size(), [&](auto d, int y, const Places& x) HWY_ATTR {
    sum_terms(
        d, static_cast<int>(taps.size()),
        [&, row = in[y]](int index) {
          return std::pair{taps[index].weight, row + offsets[index]};
        },
        x, [&, row = out[y]](int k, auto sum) HWY_ATTR { hn::StoreU(sum, d, row + x[k]); });
  });
}

void patch_norms(const cv::Mat1f& in, const PatchMatrix& lower, cv::Mat1f& out) {
  const auto step = static_cast<std::ptrdiff_t>(in.step1());
  for_each_four_vectors(in.size(), [&]<class D>(D d, int y, const Places& x) HWY_ATTR {
    // The patches are copied once, so that the many reads of them are aligned.
    constexpr int lanes = hn::MaxLanes(D{});
    constexpr Places packed{0, lanes, 2 * lanes, 3 * lanes};
    HWY_ALIGN std::array<std::array<float, 4 * lanes>, patch_area> patches;
    HWY_ALIGN std::array<float, 4 * lanes> norms{};
    const float* const corner = in[y] - patch_side / 2 * (step + 1);
    for (int row = 0; row < patch_area; ++row) {
      const float* const pixel = corner + row / patch_side * step + row % patch_side;
      for (int k = 0; k < 4; ++k)
        hn::Store(hn::LoadU(d, pixel + x[k]), d, &patches[row][packed[k]]);
      sum_terms(
          d, row + 1,
          [&](int column) {
            return std::pair{lower(row, column), patches[column].data()};
          },
          packed,
          [&](int k, auto sum) HWY_ATTR {
            hn::Store(hn::MulAdd(sum, sum, hn::Load(d, &norms[packed[k]])), d, &norms[packed[k]]);
          });
    }
    for (int k = 0; k < 4; ++k) hn::StoreU(hn::Load(d, &norms[packed[k]]), d, out[y] + x[k]);
  });
}

void halve(const cv::Mat1f& in, cv::Mat1f& out) {
  const auto step = static_cast<std::ptrdiff_t>(in.step1());
  const auto binomial = [](auto d, const auto& at) HWY_ATTR {
    const auto outer = hn::MulAdd(hn::Add(at(1), at(4)), hn::Set(d, 5), hn::Add(at(0), at(5)));
    return hn::Mul(hn::MulAdd(hn::Add(at(2), at(3)), hn::Set(d, 10), outer), hn::Set(d, 1.0F / 32));
  };
  std::vector<float> sums(in.cols + 4);
  for (int y = 0; y < out.rows; ++y) {
    for_each_vector<float>(
        in.cols + 4, [&, corner = in[2 * y] - 2 * step - 2](auto d, int x) HWY_ATTR {
          const auto at = [&](int row) HWY_ATTR { return hn::LoadU(d, corner + row * step + x); };
          hn::StoreU(binomial(d, at), d, &sums[x]);
        });
    for_each_vector<float>(out.cols, [&, row = out[y]](auto d, int x) HWY_ATTR {
      const auto at = [&](int column) HWY_ATTR {
        auto even = hn::Zero(d);
        auto odd = even;
        hn::LoadInterleaved2(d, &sums[2 * x + column / 2 * 2], even, odd);
        return column % 2 == 0 ? even : odd;
      };
      hn::StoreU(binomial(d, at), d, row + x);
    });
  }
}

/// Writes the greater of each of `count` pairs. `out` may be `pairs`.
HWY_INLINE void greater_of_pairs(const float* pairs, int count, float* out) {
  for_each_vector<float>(count, [=](auto d, int x) HWY_ATTR {
    auto even = hn::Zero(d);
    auto odd = even;
    hn::LoadInterleaved2(d, pairs + 2 * x, even, odd);
    hn::StoreU(hn::Max(even, odd), d, out + x);
  });
}

void cell_extremes(const cv::Mat1f& in, int side, cv::Mat1f& highest, cv::Mat1f& deepest) {
  const auto step = static_cast<std::ptrdiff_t>(in.step1());
  const int width = in.cols;
  std::vector<float> both(2 * static_cast<std::size_t>(width));
  float* const extremes = both.data();
  for (int y = 0; y < highest.rows; ++y) {
    for_each_vector<float>(width, [=, top = in[y * side]](auto d, int x) HWY_ATTR {
      auto high = hn::LoadU(d, top + x);
      auto low = high;
      for (int row = 1; row < side; ++row) {
        const auto value = hn::LoadU(d, top + row * step + x);
        high = hn::Max(high, value);
        low = hn::Min(low, value);
      }
      hn::StoreU(high, d, extremes + x);
      hn::StoreU(hn::Neg(low), d, extremes + width + x);
    });
    if (side == 4) greater_of_pairs(extremes, width, extremes);
    greater_of_pairs(extremes, highest.cols, highest[y]);
    greater_of_pairs(extremes + 2 * highest.cols, highest.cols, deepest[y]);
  }
}

void keep_highest(std::span<const float> values, float gain, cv::Mat1f& top) {
  const auto step = static_cast<std::ptrdiff_t>(top.step1());
  for_each_vector<float>(top.cols, [=, first = top[0], rows = top.rows](auto d, int x) HWY_ATTR {
    auto value = hn::Mul(hn::LoadU(d, &values[x]), hn::Set(d, gain));
    for (int row = 0; row < rows; ++row) {
      const auto held = hn::LoadU(d, first + row * step + x);
      hn::StoreU(hn::Max(held, value), d, first + row * step + x);
      value = hn::Min(held, value);
    }
  });
}

Moments trimmed_moments(std::span<const float> values, const float* weights, float centre,
                        float reach, int stride) {
  const Wide<float> d;
  auto totals = hn::Zero(d);
  auto sums = totals;
  auto squares = totals;
  const auto next = [&](std::size_t x) { return x % 16 == 0 ? x + 16 * (stride - 1) : x; };
  for (std::size_t x = 0; x < values.size(); x = next(x + hn::Lanes(d))) {
    const auto offset = hn::Sub(hn::LoadU(d, &values[x]), hn::Set(d, centre));
    const auto weight =
        hn::IfThenElseZero(hn::Le(hn::Abs(offset), hn::Set(d, reach)), hn::LoadU(d, weights + x));
    const auto weighted = hn::Mul(weight, offset);
    totals = hn::Add(totals, weight);
    sums = hn::Add(sums, weighted);
    squares = hn::MulAdd(weighted, offset, squares);
  }
  const float total = hn::GetLane(hn::SumOfLanes(d, totals));
  if (total <= 0) return {centre, 0};
  const float shift = hn::GetLane(hn::SumOfLanes(d, sums)) / total;
  const float variance = hn::GetLane(hn::SumOfLanes(d, squares)) / total - shift * shift;
  return {centre + shift, std::sqrt(std::max(variance, 0.0F))};
}

void subtract_where(std::span<float> values, const float* weights, float amount) {
  for_each_vector<float>(static_cast<int>(values.size()), [=](auto d, int x) HWY_ATTR {
    const auto less = hn::Sub(hn::LoadU(d, &values[x]), hn::Set(d, amount));
    hn::StoreU(hn::IfThenElseZero(hn::Gt(hn::LoadU(d, weights + x), hn::Zero(d)), less), d,
               &values[x]);
  });
}

void fourth_roots(std::span<float> values, float sign, float offset) {
  for_each_vector<float>(static_cast<int>(values.size()), [=](auto d, int x) HWY_ATTR {
    const auto sum = hn::MulAdd(hn::LoadU(d, &values[x]), hn::Set(d, sign), hn::Set(d, offset));
    hn::StoreU(hn::Mul(hn::Sqrt(hn::Sqrt(hn::Max(sum, hn::Zero(d)))), hn::Set(d, sign)), d,
               &values[x]);
  });
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(sum_taps);
HWY_EXPORT(halve);
HWY_EXPORT(patch_norms);
HWY_EXPORT(cell_extremes);
HWY_EXPORT(keep_highest);
HWY_EXPORT(trimmed_moments);
HWY_EXPORT(subtract_where);
HWY_EXPORT(fourth_roots);

void sum_taps(const cv::Mat1f& in, std::span<const Tap> taps, cv::Mat1f& out) {
  HWY_DYNAMIC_DISPATCH(sum_taps)(in, taps, out);
}

void halve(const cv::Mat1f& in, cv::Mat1f& out) { HWY_DYNAMIC_DISPATCH(halve)(in, out); }

void patch_norms(const cv::Mat1f& in, const PatchMatrix& lower, cv::Mat1f& out) {
  HWY_DYNAMIC_DISPATCH(patch_norms)(in, lower, out);
}

void cell_extremes(const cv::Mat1f& in, int side, cv::Mat1f& highest, cv::Mat1f& deepest) {
  HWY_DYNAMIC_DISPATCH(cell_extremes)(in, side, highest, deepest);
}

void keep_highest(std::span<const float> values, float gain, cv::Mat1f& top) {
  HWY_DYNAMIC_DISPATCH(keep_highest)(values, gain, top);
}

Moments trimmed_moments(std::span<const float> values, const float* weights, float centre,
                        float reach, int stride) {
  return HWY_DYNAMIC_DISPATCH(trimmed_moments)(values, weights, centre, reach, stride);
}

void subtract_where(std::span<float> values, const float* weights, float amount) {
  HWY_DYNAMIC_DISPATCH(subtract_where)(values, weights, amount);
}

void fourth_roots(std::span<float> values, float sign, float offset) {
  HWY_DYNAMIC_DISPATCH(fourth_roots)(values, sign, offset);
}

}  // namespace blemish::kernels
#endif
