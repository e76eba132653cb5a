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

#if HWY_TARGET != HWY_SCALAR
/// The running totals of the next vector of a row. `sums` keeps the sum of each block of the last
/// vector, and `carry` that of all blocks before each; both start at zero.
template <class D>
HWY_INLINE hn::Vec<D> running_totals(D d, hn::Vec<D> lanes, hn::Vec<D>& sums, hn::Vec<D>& carry) {
  constexpr int size = sizeof(hn::TFromD<D>);
  lanes = hn::Add(lanes, hn::ShiftLeftLanes<1>(d, lanes));
  if constexpr (size <= 4) lanes = hn::Add(lanes, hn::ShiftLeftLanes<2>(d, lanes));
  if constexpr (size <= 2) lanes = hn::Add(lanes, hn::ShiftLeftLanes<4>(d, lanes));
  // One byte shuffle spreads the last lane over its block, where `Broadcast` may take two.
  const hn::Repartition<std::uint8_t, D> bytes;
  const auto last =
      hn::And(hn::Or(hn::Iota(bytes, 0), hn::Set(bytes, 16 - size)), hn::Set(bytes, 15));
  auto passed = sums;
  sums = hn::BitCast(d, hn::TableLookupBytes(hn::BitCast(bytes, lanes), last));
  if constexpr (hn::MaxLanes(D{}) * size > 16) {
    passed = hn::Add(passed, hn::ConcatLowerUpper(d, sums, passed));
  }
  carry = hn::Add(carry, passed);
  return hn::Add(lanes, carry);
}
#endif

/// Stores the running totals of `entering - leaving`, or of the difference of their squares.
template <bool Squares, class Total, class Pixel>
HWY_INLINE void store_totals(const Pixel* entering, const Pixel* leaving, int width,
                             Total* totals) {
  const auto change = [=](auto d, std::ptrdiff_t x) HWY_ATTR {
    const auto in = load_as(d, entering + x);
    const auto out = load_as(d, leaving + x);
    return Squares ? hn::Sub(hn::Mul(in, in), hn::Mul(out, out)) : hn::Sub(in, out);
  };
  std::ptrdiff_t x = 0;
  totals[-1] = 0;
#if HWY_TARGET != HWY_SCALAR
  const Blocks<Total> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  auto sums = hn::Zero(d);
  auto carry = hn::Zero(d);
  HWY_UNROLL(2)
  for (const std::ptrdiff_t whole = width / lanes * lanes; x < whole; x += lanes) {
    hn::StoreU(running_totals(d, change(d, x), sums, carry), d, totals + x);
  }
#endif
  const hn::CappedTag<Total, 1> one;
  for (auto total = hn::Set(one, totals[x - 1]); x < width; ++x) {
    total = hn::Add(total, change(one, x));
    hn::StoreU(total, one, totals + x);
  }
}

/// Continues running totals past both ends as if the row were mirrored there. Each side is the
/// other turned about the end pixel, which repeats for a very wide window.
template <class Total>
HWY_INLINE void mirror_ends(Total* totals, int width, int radius) {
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
template <bool Squares, class Change, class Pixel, class Sum>
HWY_INLINE void slide_in(const Pixel* entering, const Pixel* leaving, int width, int radius,
                         void* scratch, Sum* sums) {
  Change* const totals = static_cast<Change*>(scratch) + (radius / 16 + 1) * 16;
  store_totals<Squares>(entering, leaving, width, totals);
  if constexpr (std::is_integral_v<Change>) {
    mirror_ends(reinterpret_cast<std::make_unsigned_t<Change>*>(totals), width, radius);
  } else {
    mirror_ends(totals, width, radius);
  }
  const Change* const left = totals - radius - 1;
  const Change* const right = totals + radius;
  for_each_vector<Sum>(width, [=]<class D>(D d, std::ptrdiff_t x) HWY_ATTR {
    const hn::Rebind<Change, D> narrow;
    const auto window = hn::Sub(hn::LoadU(narrow, right + x), hn::LoadU(narrow, left + x));
    hn::StoreU(hn::Add(hn::LoadU(d, sums + x), widen(d, window)), d, sums + x);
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
