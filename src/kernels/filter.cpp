#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "blemish/filter/kernels.hpp"
#include "kernels/pixel_types.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/filter.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"
#include "kernels/slide-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// Stores sums as pixels, rounded and clipped if those are integers.
template <class D, class Pixel>
HWY_INLINE void store_pixels(D, hn::Vec<D> values, Pixel* out) {
  const hn::Rebind<Pixel, D> pixels;
  if constexpr (std::is_integral_v<Pixel> && std::is_floating_point_v<hn::TFromD<D>>) {
    const auto whole = hn::DemoteTo(hn::Rebind<std::int32_t, D>{}, hn::Round(values));
    hn::StoreU(hn::DemoteTo(pixels, whole), pixels, out);
  } else {
    hn::StoreU(hn::DemoteTo(pixels, values), pixels, out);
  }
}

/// The inverse of `to_real`.
template <class D, class V>
HWY_INLINE hn::Vec<D> to_sum(D, V reals) {
  if constexpr (std::is_integral_v<hn::TFromD<D>>) {
    return hn::NearestInt(reals);
  } else {
    return reals;
  }
}

template <class Pixel>
void mean(const WindowRow<Pixel, double>& row, Pixel* out) {
  with_counts(row, [sums = row.sums, width = row.width, out](auto count) HWY_ATTR {
    for_each_vector<double>(width, [=](auto d, int x) HWY_ATTR {
      store_pixels(d, hn::Div(hn::LoadU(d, sums + x), count(d, x)), out + x);
    });
  });
}

/// sum / count, rounded, in the low 16 bits of each lane. Adding 2^23 makes a float round itself.
/// That alone is right for small sums and an odd count; otherwise it aims low, and the remainder
/// corrects it.
template <bool SmallSums, class D>
HWY_INLINE hn::Vec<D> rounded_quotient(D d, hn::Vec<D> sum, hn::Vec<D> count) {
  const auto inverse = hn::Div(real(d, SmallSums ? 1 : 1 - 0x1p-21), to_real(d, count));
  const auto rounder = real(d, 0x1p23);
  const auto rough = hn::BitCast(d, hn::MulAdd(to_real(d, sum), inverse, rounder));
  if constexpr (SmallSums) return rough;
  const auto rest = hn::Sub(sum, hn::Mul(hn::Sub(rough, hn::BitCast(d, rounder)), count));
  return hn::Sub(rough, hn::VecFromMask(d, hn::Gt(rest, hn::ShiftRight<1>(count))));
}

template <class Pixel>
void mean(const WindowRow<Pixel, std::int32_t>& row, Pixel* out) {
  const auto divide = [&]<bool SmallSums>(std::bool_constant<SmallSums>) HWY_ATTR {
    with_counts(row, [&](auto count) HWY_ATTR {
      for_each_vector<std::int32_t>(row.width, [sums = row.sums, count, out]<class D>(
                                                   D d, int x) HWY_ATTR {
        const hn::Rebind<Pixel, D> pixels;
        const auto nearest = rounded_quotient<SmallSums>(d, hn::LoadU(d, sums + x), count(d, x));
        hn::StoreU(hn::TruncateTo(pixels, hn::BitCast(hn::RebindToUnsigned<D>{}, nearest)), pixels,
                   out + x);
      });
    });
  };
  if (sizeof(Pixel) == 1 && row.area <= 8192 && row.counts == nullptr)
    return divide(std::true_type{});
  divide(std::false_type{});
}

/// Divides by multiplying, which is exact for 15 bits (Granlund and Montgomery 1994).
void mean(const WindowRow<std::uint8_t, std::int16_t>& row, std::uint8_t* out) {
  const int shift = static_cast<int>(std::bit_width(row.area - 1U));
  const int inverse = ((1 << (15 + shift)) + row.area - 1) / row.area;
  for_each_vector<std::int16_t>(row.width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::RebindToUnsigned<D> words;
    const auto sum =
        hn::BitCast(words, hn::Add(hn::LoadU(d, row.sums + x), hn::Set(d, row.area / 2)));
    const auto scaled = hn::MulHigh(hn::Add(sum, sum), hn::Set(words, inverse));
    store_pixels(d, hn::BitCast(d, hn::ShiftRightSame(scaled, shift)), out + x);
  });
}

/// out = pixel + factor * (target(tag, pixel) - mean)
template <class Pixel, class Sum, class Target>
HWY_INLINE void pull(const WindowRow<Pixel, Sum>& row, double factor, const Target& target,
                     Pixel* out) {
  with_counts(row, [row, factor, target, out](auto count) HWY_ATTR {
    for_each_vector<Sum>(row.width, [&](auto d, int x) HWY_ATTR {
      const auto pixel = load_as(d, row.pixels + x);
      const auto n = count(d, x);
      const auto excess = hn::Sub(hn::Mul(target(d, pixel), n), hn::LoadU(d, row.sums + x));
      const auto change = hn::Mul(to_real(d, excess), hn::Div(real(d, factor), to_real(d, n)));
      store_pixels(d, hn::Add(pixel, to_sum(d, change)), out + x);
    });
  });
}

/// Gives factor * (target - mean), rounded, in 16-bit fixed point. The excess and the
/// factor are both shifted up to keep 15 bits, which leaves room for factors below 16.
class FixedPull {
 public:
  static constexpr double largest_factor = 15;

  FixedPull(int area, double factor)
      : area_(area), headroom_(std::countl_zero(static_cast<std::uint8_t>(area)) - 1) {
    const double gain = factor / (area << headroom_);
    shift_ = std::min(-std::ilogb(std::max(gain, 0x1p-20)) - 2, 14);
    multiplier_ = static_cast<int>(std::min(gain * (1 << (16 + shift_)) + 0.5, 32767.0));
  }

  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, hn::Vec<D> target, const std::int16_t* sums) const {
    const auto excess = hn::Sub(hn::Mul(target, hn::Set(d, area_)), hn::LoadU(d, sums));
    const auto scaled = hn::MulHigh(hn::ShiftLeftSame(excess, headroom_), hn::Set(d, multiplier_));
    return hn::ShiftRightSame(hn::Add(scaled, hn::Set(d, 1 << (shift_ - 1))), shift_);
  }

 private:
  int area_;
  int headroom_;
  int shift_;
  int multiplier_;
};

template <class Target>
HWY_INLINE void pull(const WindowRow<std::uint8_t, std::int16_t>& row, double factor,
                     const Target& target, std::uint8_t* out) {
  for_each_vector<std::int16_t>(
      row.width, [=, change = FixedPull{row.area, factor}](auto d, int x) HWY_ATTR {
        const auto pixel = load_as(d, row.pixels + x);
        store_pixels(d, hn::Add(pixel, change(d, target(d, pixel), row.sums + x)), out + x);
      });
}

template <class Pixel, class Sum>
void residual(const WindowRow<Pixel, Sum>& row, double gain, std::int16_t* out) {
  constexpr int reach = 16383;
  if constexpr (std::is_same_v<Sum, std::int16_t>) {
    if (row.counts == nullptr && gain <= 4 * FixedPull::largest_factor) {
      const int doublings = std::max(std::ilogb(gain / FixedPull::largest_factor) + 1, 0);
      const FixedPull change{row.area, gain / (1 << doublings)};
      return for_each_vector<Sum>(row.width, [=](auto d, int x) HWY_ATTR {
        const auto small = change(d, load_as(d, row.pixels + x), row.sums + x);
        hn::StoreU(hn::ShiftLeftSame(small, doublings), d, out + x);
      });
    }
  }
  using Lane = std::conditional_t<std::is_integral_v<Sum>, std::int32_t, double>;
  with_counts(row, [row, gain, out](auto count) HWY_ATTR {
    for_each_vector<Lane>(row.width, [&]<class D>(D d, int x) HWY_ATTR {
      const auto n = widen(d, count(hn::Rebind<Sum, D>{}, x));
      const auto excess = hn::Sub(hn::Mul(load_as(d, row.pixels + x), n), load_as(d, row.sums + x));
      const auto scaled = hn::Mul(to_real(d, excess), hn::Div(real(d, gain), to_real(d, n)));
      store_pixels(d, to_sum(d, hn::Clamp(scaled, real(d, -reach), real(d, reach))), out + x);
    });
  });
}

template <class Pixel, class Sum>
void emphasize(const WindowRow<Pixel, Sum>& row, double factor, Pixel* out) {
  const auto itself = [](auto, auto pixel) HWY_ATTR { return pixel; };
  pull(row, factor, itself, out);
}

template <class Pixel, class Sum>
void illuminate(const WindowRow<Pixel, Sum>& row, double factor, Pixel level, Pixel* out) {
  const auto fixed = [level](auto d, auto) HWY_ATTR { return hn::Set(d, level); };
  pull(row, factor, fixed, out);
}

template <class Pixel, class Sum>
struct FilterTable {
  static constexpr FilterKernels<Pixel, Sum> value{slide<false>, slide<true>, mean,
                                                   emphasize,    illuminate,  residual};
};

using FilterTables = ForEachType<FilterKernels, FilterKernels<std::uint8_t, std::int16_t>>;

const FilterTables* filter_tables() { return tables_of<FilterTable>(FilterTables{}); }

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(filter_tables);

template <class Pixel, class Sum>
const FilterKernels<Pixel, Sum>& filter() {
  return std::get<FilterKernels<Pixel, Sum>>(*HWY_DYNAMIC_DISPATCH(filter_tables)());
}

template const FilterKernels<std::uint8_t, std::int16_t>& filter();
template const FilterKernels<std::uint8_t, std::int32_t>& filter();
template const FilterKernels<std::uint16_t, std::int32_t>& filter();
template const FilterKernels<std::uint8_t, double>& filter();
template const FilterKernels<std::uint16_t, double>& filter();
template const FilterKernels<float, double>& filter();

}  // namespace blemish::kernels
#endif
