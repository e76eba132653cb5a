#include <tuple>

#include "blemish/filter/kernels.hpp"
#include "kernels/pixel_types.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/filter.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// Each lane plus all lanes before it, in as many steps as the logarithm of their number.
template <int Distance = 1, class D>
HWY_INLINE hn::Vec<D> running_total(D d, hn::Vec<D> lanes) {
  if constexpr (Distance >= hn::MaxLanes(D{})) {
    return lanes;
  } else {
    const hn::RebindToSigned<D> indices;
    const auto from = hn::Sub(hn::Iota(indices, 0), hn::Set(indices, Distance));
    const auto earlier =
        hn::TableLookupLanes(lanes, hn::IndicesFromVec(d, hn::Max(from, hn::Zero(indices))));
    const auto exists = hn::RebindMask(d, hn::Gt(from, hn::Set(indices, -1)));
    return running_total<2 * Distance>(d, hn::Add(lanes, hn::IfThenElseZero(exists, earlier)));
  }
}

template <bool Squares, class Pixel, class Sum>
void slide(const Pixel* entering, const Pixel* leaving, int width, Sum* totals) {
  int x = 0;
  const auto run = [&]<class D>(D d, Sum start) HWY_ATTR {
    const int lanes = static_cast<int>(hn::Lanes(d));
    auto carry = hn::Set(d, start);
    for (; x + lanes <= width; x += lanes) {
      const auto in = load_as(d, entering + x);
      const auto out = load_as(d, leaving + x);
      const auto change = Squares ? hn::Sub(hn::Mul(in, in), hn::Mul(out, out)) : hn::Sub(in, out);
      auto total = running_total(d, change);
      hn::StoreU(hn::Add(hn::Add(total, carry), hn::LoadU(d, totals + x)), d, totals + x);
      if constexpr (hn::MaxLanes(D{}) > 1) {
        const auto last = hn::Set(hn::RebindToSigned<D>{}, lanes - 1);
        total = hn::TableLookupLanes(total, hn::IndicesFromVec(d, last));
      }
      carry = hn::Add(carry, total);
    }
    return hn::GetLane(carry);
  };
  run(hn::CappedTag<Sum, 1>{}, run(Wide<Sum>{}, 0));
}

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

template <class Pixel, class Sum>
void mean(const WindowRow<Pixel, Sum>& row, Pixel* out) {
  // A float finds the nearest 8-bit mean of a usual window, but may miss any other by one.
  const bool may_miss = sizeof(Pixel) > 1 || row.area > 8192 || row.counts.left != nullptr;
  with_counts(row, [sums = row.sums, width = row.width, may_miss, out](auto count) HWY_ATTR {
    for_each_vector<Sum>(width, [&](auto d, int x) HWY_ATTR {
      const auto sum = window_sum(d, sums, x);
      const auto n = count(d, x);
      if constexpr (std::is_floating_point_v<Sum>) {
        store_pixels(d, hn::Div(sum, n), out + x);
      } else {
        auto nearest = to_sum(d, hn::Mul(to_real(d, sum), hn::Div(real(d, 1), to_real(d, n))));
        if (may_miss) {
          const auto twice_rest = hn::ShiftLeft<1>(hn::Sub(sum, hn::Mul(nearest, n)));
          nearest = hn::Add(nearest, hn::Sub(hn::BroadcastSignBit(hn::Add(n, twice_rest)),
                                             hn::BroadcastSignBit(hn::Sub(n, twice_rest))));
        }
        store_pixels(d, nearest, out + x);
      }
    });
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
      const auto excess = hn::Sub(hn::Mul(target(d, pixel), n), window_sum(d, row.sums, x));
      const auto change = hn::Mul(to_real(d, excess), hn::Div(real(d, factor), to_real(d, n)));
      store_pixels(d, hn::Add(pixel, to_sum(d, change)), out + x);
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
  static constexpr FilterKernels<Pixel, Sum> value{slide<false>, slide<true>, mean, emphasize,
                                                   illuminate};
};

const ForEachType<FilterKernels>* filter_tables() { return &tables_of<FilterKernels, FilterTable>; }

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(filter_tables);

template <class Pixel, class Sum>
const FilterKernels<Pixel, Sum>& filter() {
  return std::get<FilterKernels<Pixel, Sum>>(*HWY_DYNAMIC_DISPATCH(filter_tables)());
}

template const FilterKernels<std::uint8_t, std::int32_t>& filter();
template const FilterKernels<std::uint16_t, std::int32_t>& filter();
template const FilterKernels<std::uint8_t, double>& filter();
template const FilterKernels<std::uint16_t, double>& filter();
template const FilterKernels<float, double>& filter();

}  // namespace blemish::kernels
#endif
