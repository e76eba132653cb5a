#include <algorithm>
#include <utility>

#include "blemish/core/image.hpp"
#include "blemish/texture/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/texture.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"
// After highway.h, which it needs.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

void load_row(const cv::Mat& image, cv::Point first, int width, float zero, float* out) {
  visit_pixel_type(image, [=, &image]<class Pixel>(Pixel) HWY_ATTR {
    const auto* const pixels = image.ptr<Pixel>(first.y, first.x);
    for_each_vector<float>(width, [=](auto d, int x) HWY_ATTR {
      hn::StoreU(hn::Sub(load_as(d, pixels + x), hn::Set(d, zero)), d, out + x);
    });
  });
}

void unzip(const float* values, int width, float* out) {
  const int half = width / 2;
  for_each_vector<float>(half, [=](auto d, int x) HWY_ATTR {
    auto even = hn::Zero(d);
    auto odd = even;
    hn::LoadInterleaved2(d, values + 2 * x, even, odd);
    hn::StoreU(even, d, out + x);
    hn::StoreU(odd, d, out + half + x);
  });
}

void weigh(std::span<const float* const> rows, FilterPair filters, int width, float* first,
           float* second) {
  // Runs both filters over as many vectors as there are sums, which keeps the multipliers busy.
  const auto step = [=](auto d, int x, auto... sums) HWY_ATTR {
    [&](auto... others) HWY_ATTR {
      for (std::size_t tap = 0; tap < rows.size(); ++tap) {
        const auto a = hn::Set(d, filters.first[tap]);
        const auto b = hn::Set(d, filters.second[tap]);
        const float* in = rows[tap] + x;
        const auto add = [&](auto& sum, auto& other) HWY_ATTR {
          const auto values = hn::LoadU(d, std::exchange(in, in + hn::Lanes(d)));
          sum = hn::MulAdd(a, values, sum);
          other = hn::MulAdd(b, values, other);
        };
        (add(sums, others), ...);
      }
      ((hn::StoreU(sums, d, first + x), hn::StoreU(others, d, second + x), x += hn::Lanes(d)), ...);
    }(sums...);
  };
  const Wide<float> wide;
  const int block = 4 * static_cast<int>(hn::Lanes(wide));
  if (width < block) {
    return for_each_vector<float>(width, [&](auto d, int x) HWY_ATTR { step(d, x, hn::Zero(d)); });
  }
  const auto zero = hn::Zero(wide);
  for (int x = 0; x < width; x += block) {
    step(wide, std::min(x, width - block), zero, zero, zero, zero);
  }
}

void add_magnitudes(const float* values, int width, Magnitudes& total) {
  constexpr int stretch = 1024;  // Floats sum this many well.
  for (int x = 0; x < width;) {
    const int end = std::min(x + stretch, width);
    const auto run = [&](auto d) HWY_ATTR {
      const int lanes = static_cast<int>(hn::Lanes(d));
      auto sum = hn::Zero(d);
      auto squares = sum;
      auto peak = sum;
      for (; x + lanes <= end; x += lanes) {
        const auto size = hn::Abs(hn::LoadU(d, values + x));
        sum = hn::Add(sum, size);
        squares = hn::MulAdd(size, size, squares);
        peak = hn::Max(peak, size);
      }
      total.sum += hn::GetLane(hn::SumOfLanes(d, sum));
      total.squares += hn::GetLane(hn::SumOfLanes(d, squares));
      total.peak = std::max(total.peak, hn::GetLane(hn::MaxOfLanes(d, peak)));
    };
    run(Wide<float>{});
    run(hn::CappedTag<float, 1>{});
  }
}

template <class D>
HWY_INLINE hn::Vec<D> label_pattern(D d, hn::Vec<D> bits, int points, LbpLabels kind) {
  if (kind == LbpLabels::all) return bits;
  const auto count = [d](hn::Vec<D> of) HWY_ATTR {
    return hn::BitCast(d, hn::PopulationCount(hn::BitCast(hn::RebindToUnsigned<D>{}, of)));
  };
  const auto one = hn::Set(d, 1);
  const auto all = hn::Set(d, points);
  const auto turned = hn::Or(hn::Add(bits, bits), hn::ShiftRightSame(bits, points - 1));
  const auto arc_starts = hn::AndNot(turned, bits);
  const auto below_start = hn::Sub(arc_starts, one);
  const auto uniform = hn::Eq(hn::And(arc_starts, below_start), hn::Zero(d));
  const auto ones = count(bits);
  if (kind == LbpLabels::rotation_invariant)
    return hn::IfThenElse(uniform, ones, hn::Add(all, one));

  // After the empty pattern come the arcs, by length and then by turn, and then the full circle.
  const auto turn = hn::IfThenElseZero(hn::Gt(arc_starts, one), hn::Sub(all, count(below_start)));
  const auto label = hn::Add(hn::Mul(hn::Sub(ones, one), all), hn::Add(turn, one));
  return hn::IfThenElse(uniform, hn::Max(label, hn::Zero(d)),
                        hn::Set(d, points * (points - 1) + 2));
}

void lbp(const float* centres, std::span<const CirclePoint> circle, LbpLabels kind, int width,
         std::uint16_t* labels) {
  const int points = static_cast<int>(circle.size());
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::RebindToSigned<D> whole;
    const auto centre = hn::LoadU(d, centres + x);
    auto bits = hn::Zero(whole);
    for (int i = points - 1; i >= 0; --i) {
      const CirclePoint& point = circle[i];
      // Weighing differences, unfused, keeps ties exact and the same on every target.
      const auto rise = [&](int corner) HWY_ATTR {
        return hn::Sub(hn::LoadU(d, point.corners[corner] + x), centre);
      };
      const auto term = [&](int corner) HWY_ATTR {
        return hn::Mul(rise(corner), hn::Set(d, point.weights[corner]));
      };
      const auto excess = point.corners[0] == point.corners[3]
                              ? rise(0)
                              : hn::Add(hn::Add(term(0), term(3)), hn::Add(term(1), term(2)));
      const auto set = hn::VecFromMask(whole, hn::RebindMask(whole, hn::Ge(excess, hn::Zero(d))));
      bits = hn::Sub(hn::Add(bits, bits), set);
    }
    const hn::Rebind<std::uint16_t, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, label_pattern(whole, bits, points, kind)), narrow, labels + x);
  });
}

void gabor_energy(const GaborProducts& products, float turn, float leak, int width, float* out) {
  for_each_vector<float>(width, [=](auto d, int x) HWY_ATTR {
    const auto at = [&](const float* row) HWY_ATTR { return hn::LoadU(d, row + x); };
    const auto sign = hn::Set(d, turn);
    const auto wave = hn::NegMulAdd(sign, at(products.sin_sin), at(products.cos_cos));
    const auto even = hn::NegMulAdd(hn::Set(d, leak), at(products.envelope), wave);
    const auto odd = hn::MulAdd(sign, at(products.cos_sin), at(products.sin_cos));
    hn::StoreU(hn::MulAdd(even, even, hn::Mul(odd, odd)), d, out + x);
  });
}

void gradient(const std::array<const float*, 3>& rows, std::span<const cv::Point2f> limits,
              int width, float* lengths, std::int32_t* bins) {
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const hn::RebindToSigned<D> whole;
    const auto across = hn::Sub(hn::LoadU(d, rows[1] + x + 1), hn::LoadU(d, rows[1] + x - 1));
    const auto down = hn::Sub(hn::LoadU(d, rows[2] + x), hn::LoadU(d, rows[0] + x));
    hn::StoreU(hn::Sqrt(hn::MulAdd(across, across, hn::Mul(down, down))), d, lengths + x);
    const auto gx = hn::IfThenElse(hn::Lt(down, hn::Zero(d)), hn::Neg(across), across);
    const auto gy = hn::Abs(down);
    auto bin = hn::Zero(whole);
    for (const cv::Point2f& limit : limits) {
      const auto past = hn::Ge(hn::Mul(gy, hn::Set(d, limit.x)), hn::Mul(gx, hn::Set(d, limit.y)));
      bin = hn::Sub(bin, hn::VecFromMask(whole, hn::RebindMask(whole, past)));
    }
    const auto level = hn::RebindMask(whole, hn::Eq(gy, hn::Zero(d)));
    hn::StoreU(hn::IfThenZeroElse(level, bin), whole, bins + x);
  });
}

void mass_slope(std::span<const float* const> rows, const float* weights, float floor, int width,
                float* out) {
  for_each_vector<float>(width, [=](auto d, int x) HWY_ATTR {
    auto mass = hn::Zero(d);
    auto slope = mass;
    for (int side = 1; side <= mass_windows; ++side) {
      // Each window is the last with one more row and column, on alternate sides.
      const int first = mass_windows / 2 - side / 2;
      const int edge = side % 2 == 0 ? first : first + side - 1;
      for (int i = first; i < first + side; ++i) {
        mass = hn::Add(mass, hn::LoadU(d, rows[edge] + x + i));
        if (i != edge) mass = hn::Add(mass, hn::LoadU(d, rows[i] + x + edge));
      }
      const auto mean = hn::Max(hn::Div(mass, hn::Set(d, side * side)), hn::Zero(d));
      const auto log = hn::Log(d, hn::Add(mean, hn::Set(d, floor)));
      slope = hn::MulAdd(hn::Set(d, weights[side - 1]), log, slope);
    }
    hn::StoreU(slope, d, out + x);
  });
}

const TextureKernels* texture_table() {
  static constexpr TextureKernels table{load_row, unzip,        weigh,    add_magnitudes,
                                        lbp,      gabor_energy, gradient, mass_slope};
  return &table;
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(texture_table);

const TextureKernels& texture() { return *HWY_DYNAMIC_DISPATCH(texture_table)(); }

}  // namespace blemish::kernels
#endif
