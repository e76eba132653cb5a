// What the kernels share. Highway includes this file once for every target.

#include <cstdint>
#include <limits>
#include <type_traits>

#include "blemish/filter/kernels.hpp"

#if defined(BLEMISH_KERNELS_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLEMISH_KERNELS_LANES_INL
#undef BLEMISH_KERNELS_LANES_INL
#else
#define BLEMISH_KERNELS_LANES_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Vectors of up to 512 bits.
template <class T>
using Wide = hn::CappedTag<T, 64 / sizeof(T)>;

/// Calls `step(tag, x)` across a row: in whole vectors, then in short ones, then lane by lane.
template <class T, class Step>
HWY_INLINE void for_each_vector(int width, const Step& step) {
  const Wide<T> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  const std::ptrdiff_t whole = width / lanes * lanes;
  HWY_UNROLL(2)
  for (std::ptrdiff_t x = 0; x < whole; x += lanes) step(d, x);
  std::ptrdiff_t x = whole;
  if constexpr (hn::MaxLanes(Wide<T>{}) > 8) {
    const hn::CappedTag<T, 8> part;
    for (const auto few = static_cast<std::ptrdiff_t>(hn::Lanes(part)); x + few <= width; x += few)
      step(part, x);
  }
  for (; x < width; ++x) step(hn::CappedTag<T, 1>{}, x);
}

/// Converts pixels to lanes that are at least as wide.
template <class D, class V>
HWY_INLINE hn::Vec<D> widen([[maybe_unused]] D d, V narrow) {
  using Pixel = hn::TFromV<V>;
  if constexpr (std::is_same_v<Pixel, hn::TFromD<D>>) {
    return narrow;
  } else if constexpr (std::is_integral_v<Pixel> && std::is_floating_point_v<hn::TFromD<D>>) {
    const auto whole = hn::PromoteTo(hn::Rebind<std::int32_t, D>{}, narrow);
    if constexpr (sizeof(hn::TFromD<D>) == sizeof(std::int32_t)) {
      return hn::ConvertTo(d, whole);
    } else {
      return hn::PromoteTo(d, whole);
    }
  } else {
    return hn::PromoteTo(d, narrow);
  }
}

template <class D, class Pixel>
HWY_INLINE hn::Vec<D> load_as(D d, const Pixel* pixels) {
  return widen(d, hn::LoadU(hn::Rebind<Pixel, D>{}, pixels));
}

/// The type in which sums are scaled: float for integer sums, and otherwise double.
template <class Sum>
using Real = std::conditional_t<std::is_integral_v<Sum>, float, double>;

template <class D>
HWY_INLINE auto to_real(D, hn::Vec<D> sums) {
  if constexpr (std::is_integral_v<hn::TFromD<D>>) {
    return hn::ConvertTo(hn::Rebind<float, D>{}, sums);
  } else {
    return sums;
  }
}

/// A constant in the lanes that `to_real` gives.
template <class D>
HWY_INLINE auto real(D, double value) {
  using Lane = Real<hn::TFromD<D>>;
  return hn::Set(hn::Rebind<Lane, D>{}, static_cast<Lane>(value));
}

/// Calls `work(count)`, where `count(tag, x)` gives the pixels in each window, at least one. If
/// that is constant, so is all that `work` derives from it.
template <class Pixel, class Sum, class Work>
HWY_INLINE void with_counts(const WindowRow<Pixel, Sum>& row, const Work& work) {
  if (row.counts == nullptr) {
    work([area = static_cast<Sum>(row.area)](auto d, int) HWY_ATTR { return hn::Set(d, area); });
  } else {
    work([counts = row.counts](auto d, int x)
             HWY_ATTR { return hn::Max(hn::LoadU(d, counts + x), hn::Set(d, 1)); });
  }
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
