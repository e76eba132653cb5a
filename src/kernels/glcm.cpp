#include <algorithm>

#include "blemish/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/glcm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"
#include "kernels/slide-inl.hpp"
// After highway.h, which it needs.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// As `for_each_vector`, for a step that may be repeated: the last vector overlaps the one before.
template <class T, class Step>
HWY_INLINE void cover_row(int width, const Step& step) {
  const Wide<T> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  if (width < lanes) {
    for (int x = 0; x < width; ++x) step(hn::CappedTag<T, 1>{}, x);
  } else {
    for (int x = 0; x < width; x += lanes) step(d, std::min(x, width - lanes));
  }
}

void quantise(const float* values, int width, int levels, float span, std::uint8_t* out) {
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    // Dividing last is exact for 16-bit values, where multiplying by levels / span is not.
    const auto scaled = hn::Mul(hn::LoadU(d, values + x), hn::Set(d, levels));
    const auto level = hn::Min(hn::Div(scaled, hn::Set(d, span)), hn::Set(d, levels - 1));
    const hn::Rebind<std::uint8_t, D> bytes;
    hn::StoreU(hn::DemoteTo(bytes, hn::ConvertTo(hn::RebindToSigned<D>{}, level)), bytes, out + x);
  });
}

void pair_cells(const std::uint8_t* a, const std::uint8_t* b, int width, int levels,
                std::uint16_t* out) {
  cover_row<std::uint16_t>(width, [=](auto d, int x) HWY_ATTR {
    const auto first = load_as(d, a + x);
    const auto second = load_as(d, b + x);
    const auto row = hn::Mul(hn::Min(first, second), hn::Set(d, levels));
    hn::StoreU(hn::Add(row, hn::Max(first, second)), d, out + x);
  });
}

void triple_cells(const std::uint8_t* a, const std::uint8_t* b, const std::uint8_t* c, int width,
                  std::uint16_t* out) {
  cover_row<std::uint16_t>(width, [=](auto d, int x) HWY_ATTR {
    const auto pair = hn::Or(hn::ShiftLeft<triple_bits>(load_as(d, a + x)), load_as(d, b + x));
    hn::StoreU(hn::Or(hn::ShiftLeft<triple_bits>(pair), load_as(d, c + x)), d, out + x);
  });
}

std::int32_t add_counts(const std::int32_t* counts, int width,
                        const std::array<std::int32_t*, 3>& histograms) {
  int x = 0;
  const auto run = [&, targets = histograms](auto d) HWY_ATTR {
    const int lanes = static_cast<int>(hn::Lanes(d));
    auto sum = hn::Zero(d);
    for (; x + lanes <= width; x += lanes) {
      const auto some = hn::LoadU(d, counts + x);
      sum = hn::Add(sum, some);
      for (std::int32_t* const to : targets) {
        hn::StoreU(hn::Add(hn::LoadU(d, to + x), some), d, to + x);
      }
    }
    return hn::GetLane(hn::SumOfLanes(d, sum));
  };
  const std::int32_t most = run(Wide<std::int32_t>{});
  return most + run(hn::CappedTag<std::int32_t, 1>{});
}

Spread spread(const std::int32_t* counts, int width, float total) {
  Spread result;
  int x = 0;
  const auto run = [&]<class D>(D d) HWY_ATTR {
    const hn::RebindToSigned<D> whole;
    const int lanes = static_cast<int>(hn::Lanes(d));
    auto energy = hn::Zero(d);
    auto entropy = energy;
    for (; x + lanes <= width; x += lanes) {
      const auto some = hn::LoadU(whole, counts + x);
      if (hn::AllTrue(whole, hn::Eq(some, hn::Zero(whole)))) continue;
      const auto share = hn::Div(hn::ConvertTo(d, some), hn::Set(d, total));
      energy = hn::MulAdd(share, share, energy);
      entropy = hn::NegMulAdd(share, hn::Log2(d, hn::Max(share, hn::Set(d, 1e-20F))), entropy);
    }
    result.energy += hn::GetLane(hn::SumOfLanes(d, energy));
    result.entropy += hn::GetLane(hn::SumOfLanes(d, entropy));
  };
  run(Wide<float>{});
  run(hn::CappedTag<float, 1>{});
  return result;
}

template <class D>
HWY_INLINE hn::Vec<D> roughness_of(D, hn::Vec<D> squares) {
  const hn::RebindToFloat<D> d;
  const auto scale = hn::Set(d, roughness_scale);
  const auto closeness = hn::Div(scale, hn::Add(hn::ConvertTo(d, squares), hn::Set(d, 1)));
  return hn::NearestInt(hn::Sub(scale, closeness));
}

void pair_terms(const std::uint8_t* a, const std::uint8_t* b, int width, std::uint16_t* squares,
                std::uint16_t* roughness) {
  cover_row<std::uint16_t>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const auto difference = hn::Sub(load_as(d, a + x), load_as(d, b + x));
    const auto square = hn::Mul(difference, difference);
    hn::StoreU(square, d, squares + x);
    if constexpr (hn::MaxLanes(D{}) == 1) {
      const hn::Rebind<std::int32_t, D> wide;
      hn::StoreU(hn::DemoteTo(d, roughness_of(wide, hn::PromoteTo(wide, square))), d,
                 roughness + x);
    } else {
      // Even and odd lanes are widened where they lie, which is quicker than moving them.
      const hn::Repartition<std::int32_t, D> wide;
      const auto both = hn::BitCast(wide, square);
      const auto low_half = hn::Set(wide, 0xFFFF);
      const auto even = roughness_of(wide, hn::And(both, low_half));
      const auto odd = roughness_of(wide, hn::And(hn::ShiftRight<16>(both), low_half));
      hn::StoreU(hn::BitCast(d, hn::Or(even, hn::ShiftLeft<16>(odd))), d, roughness + x);
    }
  });
}

void add_totals(const std::uint16_t* entering, const std::uint16_t* leaving, int width,
                std::int32_t* totals) {
  const Blocks<std::int32_t> d;
  [[maybe_unused]] auto sums = hn::Zero(d);
  auto carry = sums;
  for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
    const auto change = hn::Sub(load_as(d, entering + x), load_as(d, leaving + x));
#if HWY_TARGET == HWY_SCALAR
    const auto running = carry = hn::Add(carry, change);
#else
    const auto running = running_totals(d, change, sums, carry);
#endif
    hn::StoreU(hn::Add(hn::LoadU(d, totals + x), running), d, totals + x);
  }
}

void add_windows(const std::int32_t* totals, int span, const float* weights, float scale, int width,
                 float* out) {
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::RebindToSigned<D> whole;
    const auto sum = hn::ConvertTo(
        d, hn::Sub(hn::LoadU(whole, totals + x + span), hn::LoadU(whole, totals + x)));
    const auto weight = hn::Mul(hn::LoadU(d, weights + x), hn::Set(d, scale));
    hn::StoreU(hn::MulAdd(sum, weight, hn::LoadU(d, out + x)), d, out + x);
  });
}

const GlcmKernels* glcm_table() {
  static constexpr GlcmKernels table{quantise, pair_cells, triple_cells, add_counts,
                                     spread,   pair_terms, add_totals,   add_windows};
  return &table;
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(glcm_table);

const GlcmKernels& glcm() { return *HWY_DYNAMIC_DISPATCH(glcm_table)(); }

}  // namespace blemish::kernels
#endif
