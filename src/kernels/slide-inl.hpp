// Window sums along a row, as differences of running totals. Highway includes this file once for
// every target.

#include <cstdint>
#include <type_traits>

#if defined(BLEMISH_KERNELS_SLIDE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLEMISH_KERNELS_SLIDE_INL
#undef BLEMISH_KERNELS_SLIDE_INL
#else
#define BLEMISH_KERNELS_SLIDE_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// Shuffles are cheap only within blocks of 128 bits, so running totals span at most two.
template <class T>
using Blocks = hn::CappedTag<T, (HWY_HAVE_SCALABLE != 0 ? 16 : 32) / sizeof(T)>;

/// Each lane plus `carry` and all lanes before it. Adds the sum of all lanes to `carry`.
template <class D>
HWY_INLINE hn::Vec<D> running_total([[maybe_unused]] D d, hn::Vec<D> lanes, hn::Vec<D>& carry) {
  [[maybe_unused]] constexpr int in_block = 16 / sizeof(hn::TFromD<D>);
  const auto before = carry;
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return carry = hn::Add(before, lanes);
  } else {
#if HWY_TARGET != HWY_SCALAR
    lanes = hn::Add(lanes, hn::ShiftLeftLanes<1>(d, lanes));
    if constexpr (in_block > 2) lanes = hn::Add(lanes, hn::ShiftLeftLanes<2>(d, lanes));
    if constexpr (in_block > 4) lanes = hn::Add(lanes, hn::ShiftLeftLanes<4>(d, lanes));
    auto sums = hn::Broadcast<in_block - 1>(lanes);
    if constexpr (hn::MaxLanes(D{}) > in_block) {
      const auto swapped = hn::SwapAdjacentBlocks(sums);
      lanes = hn::Add(lanes, hn::OddEvenBlocks(swapped, hn::Zero(d)));
      sums = hn::Add(sums, swapped);
    }
    carry = hn::Add(before, sums);
#endif
    return hn::Add(lanes, before);
  }
}

/// Continues running totals past both ends as if the row were mirrored there. Each side is the
/// other turned about the end pixel, which repeats for a very wide window.
template <class Total>
HWY_INLINE void mirror_ends(Total* totals, int width, int radius) {
  totals[-1] = 0;
  const int last = width - 1;
  const Total left = totals[0];
  const Total right = totals[last] + totals[last - 1];
  if (radius < last) {
    for (int i = 1; i <= radius; ++i) totals[last + i] = right - totals[last - 1 - i];
    for (int i = 1; i <= radius; ++i) totals[-1 - i] = left - totals[i];
    return;
  }
  for (int i = 1; i <= radius; ++i) {
    totals[last + i] = last > 0 ? right - totals[last - 1 - i] : left * (i + 1);
    totals[-1 - i] = left - totals[i];
  }
}

/// Integer totals wrap around, which leaves their differences right.
template <bool Squares, class Total, class Pixel, class Sum>
HWY_INLINE void slide_in(const Pixel* entering, const Pixel* leaving, int width, int radius,
                         void* scratch, Sum* sums) {
  Total* const totals = static_cast<Total*>(scratch) + (radius / 16 + 1) * 16;
  int at = 0;
  const auto run = [&](auto d, Total start) HWY_ATTR {
    auto carry = hn::Set(d, start);
    for (const int lanes = static_cast<int>(hn::Lanes(d)); at + lanes <= width; at += lanes) {
      const auto in = load_as(d, entering + at);
      const auto out = load_as(d, leaving + at);
      const auto change = Squares ? hn::Sub(hn::Mul(in, in), hn::Mul(out, out)) : hn::Sub(in, out);
      hn::StoreU(running_total(d, change, carry), d, totals + at);
    }
    return hn::GetLane(carry);
  };
  run(hn::CappedTag<Total, 1>{}, run(Blocks<Total>{}, 0));

  if constexpr (std::is_integral_v<Total>) {
    mirror_ends(reinterpret_cast<std::make_unsigned_t<Total>*>(totals), width, radius);
  } else {
    mirror_ends(totals, width, radius);
  }

  const Total* const left = totals - radius - 1;
  const Total* const right = totals + radius;
  for_each_vector<Sum>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::Rebind<Total, D> narrow;
    const auto change = hn::Sub(hn::LoadU(narrow, right + x), hn::LoadU(narrow, left + x));
    if constexpr (std::is_same_v<Total, Sum>) {
      hn::StoreU(hn::Add(hn::LoadU(d, sums + x), change), d, sums + x);
    } else {
      hn::StoreU(hn::Add(hn::LoadU(d, sums + x), hn::PromoteTo(d, change)), d, sums + x);
    }
  });
}

template <bool Squares, class Pixel, class Sum>
void slide(const Pixel* entering, const Pixel* leaving, int width, int radius, void* scratch,
           Sum* sums) {
  // The change of a window from one row to the next is far smaller than its sum.
  if constexpr (!Squares && sizeof(Pixel) == 1 && std::is_same_v<Sum, std::int32_t>) {
    if (radius < 64) {
      return slide_in<false, std::int16_t>(entering, leaving, width, radius, scratch, sums);
    }
  }
  slide_in<Squares, Sum>(entering, leaving, width, radius, scratch, sums);
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
