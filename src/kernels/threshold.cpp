#include <bit>
#include <limits>
#include <tuple>

#include "blemish/segment/kernels.hpp"
#include "kernels/pixel_types.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/threshold.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

static_assert(std::endian::native == std::endian::little);

template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// Fills `bits` from `chosen(tag, x)`, which gives the bits of one vector. `quiet(tag, x)` may tell
/// more cheaply that none of 64 pixels is chosen.
template <class T, class Chosen, class Quiet>
HWY_INLINE void store_bits(int width, std::uint64_t* bits, const Quiet& quiet,
                           const Chosen& chosen) {
  const Wide<T> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  int x = 0;
  for (; x + 64 <= width; x += 64) {
    std::uint64_t word = 0;
    if (!quiet(d, x)) {
      for (int bit = 0; bit < 64; bit += lanes) word |= chosen(d, x + bit) << bit;
    }
    *bits++ = word;
  }
  if (x == width) return;
  std::uint64_t word = 0;
  for (; x + lanes <= width; x += lanes) word |= chosen(d, x) << x % 64;
  if (x < width && width >= lanes) {
    word |= chosen(d, width - lanes) >> (x + lanes - width) << x % 64;
  } else {
    for (; x < width; ++x) word |= chosen(hn::CappedTag<T, 1>{}, x) << x;
  }
  *bits = word;
}

template <class Pixel>
void between(const Pixel* pixels, int width, Pixel min, Pixel max, std::uint64_t* bits) {
  const auto unknown = [](auto, int) { return false; };
  store_bits<Pixel>(width, bits, unknown, [=](auto d, int x) HWY_ATTR {
    const auto pixel = hn::LoadU(d, pixels + x);
    if constexpr (std::is_integral_v<Pixel>) {
      return bits_of(d, hn::Eq(pixel, hn::Clamp(pixel, hn::Set(d, min), hn::Set(d, max))));
    } else {
      return bits_of(d, hn::And(hn::Ge(pixel, hn::Set(d, min)), hn::Le(pixel, hn::Set(d, max))));
    }
  });
}

/// Whether even the lightest of 64 pixels, against the darkest of their windows, stays within the
/// offset; or the reverse, if `Sign` is -1. Sums change slowly, so this settles most sound surface.
template <int Sign, class D, class Pixel, class Sum>
HWY_INLINE bool is_quiet(D d, const WindowRow<Pixel, Sum>& row, int x, double offset) {
  if (offset == std::numeric_limits<double>::infinity()) return true;
  const hn::Rebind<Pixel, D> narrow;
  const int lanes = static_cast<int>(hn::Lanes(d));
  auto pixel = hn::LoadU(narrow, row.pixels + x);
  auto sum = hn::LoadU(d, row.sums + x);
  for (int next = lanes; next < 64; next += lanes) {
    const auto pixels = hn::LoadU(narrow, row.pixels + x + next);
    const auto sums = hn::LoadU(d, row.sums + x + next);
    pixel = Sign > 0 ? hn::Max(pixel, pixels) : hn::Min(pixel, pixels);
    sum = Sign > 0 ? hn::Min(sum, sums) : hn::Max(sum, sums);
  }
  const auto n = hn::Set(d, row.area);
  const auto scaled = hn::Mul(widen(d, pixel), n);
  const auto excess = to_real(d, Sign > 0 ? hn::Sub(scaled, sum) : hn::Sub(sum, scaled));
  return hn::AllFalse(hn::Rebind<Real<Sum>, D>{},
                      hn::Ge(excess, hn::Mul(real(d, offset), to_real(d, n))));
}

/// Chooses the pixels that pass their offset and `also(tag, x, excess, sum, count)`, where
/// excess = count * (pixel - mean).
template <class Pixel, class Sum, class Also>
HWY_INLINE void beyond(const WindowRow<Pixel, Sum>& row, Offsets offsets, std::uint64_t* bits,
                       const Also& also) {
  const auto quiet = [row, offsets](auto d, int x) HWY_ATTR {
    return row.counts == nullptr && is_quiet<1>(d, row, x, offsets.light) &&
           is_quiet<-1>(d, row, x, offsets.dark);
  };
  with_counts(row, [row, offsets, bits, also, quiet](auto count) HWY_ATTR {
    store_bits<Sum>(row.width, bits, quiet, [&]<class D>(D d, int x) HWY_ATTR {
      const auto sum = hn::LoadU(d, row.sums + x);
      const auto n = count(d, x);
      const auto excess = to_real(d, hn::Sub(hn::Mul(load_as(d, row.pixels + x), n), sum));
      const auto light = hn::Ge(excess, hn::Mul(real(d, offsets.light), to_real(d, n)));
      const auto dark = hn::Le(excess, hn::Mul(real(d, -offsets.dark), to_real(d, n)));
      return bits_of(hn::Rebind<Real<Sum>, D>{}, hn::Or(light, dark)) & also(d, x, excess, sum, n);
    });
  });
}

template <class Pixel, class Sum>
void deviating(const WindowRow<Pixel, Sum>& row, Offsets offsets, std::uint64_t* bits) {
  beyond(row, offsets, bits, [](auto...) HWY_ATTR { return ~std::uint64_t{}; });
}

template <class Pixel>
void outlying(const WindowRow<Pixel, double>& row, const double* squares, Offsets offsets,
              double scale, std::uint64_t* bits) {
  beyond(row, offsets, bits, [=](auto d, int x, auto excess, auto sum, auto n) HWY_ATTR {
    const auto spread = hn::Sub(hn::Mul(n, hn::LoadU(d, squares + x)), hn::Mul(sum, sum));
    return bits_of(d, hn::Ge(hn::Mul(excess, excess), hn::Mul(hn::Set(d, scale * scale), spread)));
  });
}

template <class Pixel, class Sum>
struct ThresholdTable {
  static constexpr ThresholdKernels<Pixel, Sum> value{between, deviating, outlying};
};

const ForEachType<ThresholdKernels>* threshold_tables() {
  return tables_of<ThresholdTable>(ForEachType<ThresholdKernels>{});
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(threshold_tables);

template <class Pixel, class Sum>
const ThresholdKernels<Pixel, Sum>& threshold() {
  return std::get<ThresholdKernels<Pixel, Sum>>(*HWY_DYNAMIC_DISPATCH(threshold_tables)());
}

template const ThresholdKernels<std::uint8_t, std::int32_t>& threshold();
template const ThresholdKernels<std::uint16_t, std::int32_t>& threshold();
template const ThresholdKernels<std::uint8_t, double>& threshold();
template const ThresholdKernels<std::uint16_t, double>& threshold();
template const ThresholdKernels<float, double>& threshold();

}  // namespace blemish::kernels
#endif
