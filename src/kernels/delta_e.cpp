#include "blemish/color/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/delta_e.cpp"
#include <hwy/foreach_target.h>

#include "kernels/color-inl.hpp"

// The formulas of color/delta_e.hpp without trigonometry: a hue is held as its cosine and sine.

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// Keeps a grey, which has no hue, from dividing by zero.
constexpr double tiny = 1e-30;

HWY_INLINE Floats squared_length(Floats x, Floats y) { return hn::MulAdd(x, x, square(y)); }
HWY_INLINE Floats length(Floats x, Floats y) { return hn::Sqrt(squared_length(x, y)); }

/// scale * cos(angle + degrees), from the angle's cosine and sine.
HWY_INLINE Floats shifted_cosine(double scale, Floats cos, Floats sin, double degrees) {
  return hn::NegMulAdd(sin, all(scale * detail::sin_degrees(degrees)),
                       hn::Mul(cos, all(scale * detail::cos_degrees(degrees))));
}

/// Calls `formula(l1, a1, b1, l2, a2, b2)`, which gives the squared difference.
template <class Formula>
HWY_INLINE void compare(const LabPairs& pairs, float* out, const Formula& formula) {
  const auto step = [&](float* to, const float* reference, const float* sample) HWY_ATTR {
    Floats l1, a1, b1, l2, a2, b2;  // NOLINT(readability-isolate-declaration)
    hn::LoadInterleaved3(FloatTag{}, reference, l1, a1, b1);
    hn::LoadInterleaved3(FloatTag{}, sample, l2, a2, b2);
    hn::StoreU(hn::Sqrt(formula(l1, a1, b1, l2, a2, b2)), FloatTag{}, to);
  };
  map_vectors(pairs.count, Interleaved<1, float>{out}, step, Colors{pairs.reference},
              Colors{pairs.sample});
}

/// For the formulas in which `tolerate(l, a, b, c, s_l, s_c, s_h)` looks at the reference alone.
template <class Tolerate>
HWY_INLINE void compare_weighted(const LabPairs& pairs, float* out, const Tolerate& tolerate) {
  const auto formula = [&](Floats l1, Floats a1, Floats b1, Floats l2, Floats a2,
                           Floats b2) HWY_ATTR {
    const Floats c = length(a1, b1);
    Floats s_l, s_c, s_h;  // NOLINT(readability-isolate-declaration)
    tolerate(l1, a1, b1, c, s_l, s_c, s_h);
    const Floats in_chroma = hn::Sub(length(a2, b2), c);
    const Floats across = squared_length(hn::Sub(a2, a1), hn::Sub(b2, b1));
    const Floats in_hue_squared = hn::Abs(hn::NegMulAdd(in_chroma, in_chroma, across));
    return hn::Add(squared_length(hn::Div(hn::Sub(l2, l1), s_l), hn::Div(in_chroma, s_c)),
                   hn::Div(in_hue_squared, square(s_h)));
  };
  compare(pairs, out, formula);
}

void distance_76(const LabPairs& pairs, float* out) {
  const auto formula = [](Floats l1, Floats a1, Floats b1, Floats l2, Floats a2,
                          Floats b2) HWY_ATTR {
    return hn::Add(square(hn::Sub(l2, l1)), squared_length(hn::Sub(a2, a1), hn::Sub(b2, b1)));
  };
  compare(pairs, out, formula);
}

void distance_94(const LabPairs& pairs, const DeltaE94Options& options, float* out) {
  const auto tolerate = [options](Floats, Floats, Floats, Floats c, Floats& s_l, Floats& s_c,
                                  Floats& s_h) HWY_ATTR {
    s_l = all(options.lightness);
    s_c = polynomial(c, 1, options.chroma_slope);
    s_h = polynomial(c, 1, options.hue_slope);
  };
  compare_weighted(pairs, out, tolerate);
}

void distance_cmc(const LabPairs& pairs, const CmcOptions& options, float* out) {
  const auto tolerate = [options](Floats l, Floats a, Floats b, Floats c, Floats& s_l, Floats& s_c,
                                  Floats& s_h) HWY_ATTR {
    s_l = hn::IfThenElse(hn::Lt(l, all(16)), all(0.511),
                         hn::Div(hn::Mul(l, all(0.040975)), polynomial(l, 1, 0.01765)));
    s_c = polynomial(hn::Div(c, polynomial(c, 1, 0.0131)), 0.638, 0.0638);
    const Floats f = hn::Div(square(c), length(square(c), all(std::sqrt(1900.0))));
    // Hues from 164 to 345 degrees fill two half planes, those about 254 and about 255.
    const auto cool = hn::Or(hn::Ge(shifted_cosine(1, a, b, -254), all(0)),
                             hn::Ge(shifted_cosine(1, a, b, -255), all(0)));
    const Floats wave =
        hn::IfThenElse(cool, shifted_cosine(0.2, a, b, 168), shifted_cosine(0.4, a, b, 35));
    const Floats t = hn::Add(hn::IfThenElse(cool, all(0.56), all(0.36)),
                             hn::Div(hn::Abs(wave), hn::Add(c, all(tiny))));
    s_h = hn::Mul(s_c, hn::MulAdd(f, hn::Sub(t, all(1)), all(1)));
    s_l = hn::Mul(s_l, all(options.lightness));
    s_c = hn::Mul(s_c, all(options.chroma));
  };
  compare_weighted(pairs, out, tolerate);
}

/// sqrt(c^7 / (c^7 + 25^7)), for the mean c of two chromas whose sum is given.
HWY_INLINE Floats vividness(Floats sum) {
  const Floats x = hn::Mul(sum, all(1.0 / 50));
  const Floats power = hn::Mul(square(hn::Mul(square(x), x)), x);
  return hn::Sqrt(hn::Div(power, hn::Add(power, all(1))));
}

/// T = 1 + the sum of c_n cos(n hue) + s_n sin(n hue), with the multiple angles expanded into
/// powers.
HWY_INLINE Floats hue_weight(Floats cos, Floats sin) {
  const auto harmonic = [](double scale, double degrees) {
    return std::pair{scale * detail::cos_degrees(degrees), -scale * detail::sin_degrees(degrees)};
  };
  const auto [c1, s1] = harmonic(-0.17, -30);
  const double c2 = 0.24;
  const auto [c3, s3] = harmonic(0.32, 6);
  const auto [c4, s4] = harmonic(-0.20, -63);
  return hn::MulAdd(sin, polynomial(cos, s1 - s3, -4 * s4, 4 * s3, 8 * s4),
                    polynomial(cos, 1 - c2 + c4, c1 - 3 * c3, 2 * c2 - 8 * c4, 4 * c3, 8 * c4));
}

/// 2 sin(60 degrees * exp(-((hue - 275) / 25)^2)), by minimax polynomials, within 2e-5.
HWY_INLINE Floats blueness(Floats cos, Floats sin) {
  const Floats w = hn::Sub(all(1), shifted_cosine(1, cos, sin, -275));
  const Floats eighth_root =
      polynomial(w, 0.999999974, -1.31311807, 0.643190237, -0.14767432, 0.0155064483);
  const Floats bell = hn::IfThenElseZero(hn::Lt(sin, all(0)), square(square(square(eighth_root))));
  return hn::Mul(bell, polynomial(square(bell), 2.09433705, -0.382326952, 0.0200489759));
}

/// Returns the signed difference in hue, 2 sqrt(c1 c2) sin(turn / 2), and sets the mean hue. Both
/// colours are scaled to one length. Their sum, and their chord turned by a right angle, then both
/// point along the mean hue, and where one of the two vanishes the other is long.
HWY_INLINE Floats compare_hues(Floats a1, Floats b1, Floats c1, Floats a2, Floats b2, Floats c2,
                               Floats& cos, Floats& sin) {
  const Floats x1 = hn::Mul(a1, c2);
  const Floats y1 = hn::Mul(b1, c2);
  const Floats x2 = hn::Mul(a2, c1);
  const Floats y2 = hn::Mul(b2, c1);
  const Floats chord_x = hn::Sub(x2, x1);
  const Floats chord_y = hn::Sub(y2, y1);
  const Floats side = hn::CopySign(all(1), hn::Sub(hn::Mul(a1, b2), hn::Mul(b1, a2)));
  const Floats x = hn::MulAdd(side, chord_y, hn::Add(x1, x2));
  const Floats y = hn::NegMulAdd(side, chord_x, hn::Add(y1, y2));
  const Floats shrink = hn::Div(all(1), hn::Sqrt(hn::Add(squared_length(x, y), all(tiny))));
  cos = hn::Mul(x, shrink);
  sin = hn::Mul(y, shrink);
  return hn::Mul(
      side, hn::Sqrt(hn::Div(squared_length(chord_x, chord_y), hn::MulAdd(c1, c2, all(tiny)))));
}

/// The difference in lightness over its tolerance.
HWY_INLINE Floats compare_lightness(Floats l1, Floats l2, double factor) {
  const Floats from_middle = square(polynomial(hn::Add(l1, l2), -50, 0.5));
  const Floats root = hn::Sqrt(hn::Add(from_middle, all(20)));
  return hn::Div(hn::Mul(hn::Sub(l2, l1), root),
                 hn::Mul(hn::MulAdd(from_middle, all(0.015), root), all(factor)));
}

void distance_2000(const LabPairs& pairs, const DeltaE2000Options& options, float* out) {
  const auto formula = [options](Floats l1, Floats a1, Floats b1, Floats l2, Floats a2,
                                 Floats b2) HWY_ATTR {
    const Floats stretch =
        polynomial(vividness(hn::Add(length(a1, b1), length(a2, b2))), 1.5, -0.5);
    a1 = hn::Mul(a1, stretch);
    a2 = hn::Mul(a2, stretch);
    const Floats c1 = length(a1, b1);
    const Floats c2 = length(a2, b2);
    const Floats c_sum = hn::Add(c1, c2);
    Floats cos;
    Floats sin;
    const Floats hue_step = compare_hues(a1, b1, c1, a2, b2, c2, cos, sin);
    const Floats s_c = polynomial(c_sum, options.chroma, options.chroma * 0.045 / 2);
    const Floats s_h =
        polynomial(hn::Mul(c_sum, hue_weight(cos, sin)), options.hue, options.hue * 0.015 / 2);
    const Floats in_chroma = hn::Div(hn::Sub(c2, c1), s_c);
    const Floats in_hue = hn::Div(hue_step, s_h);
    const Floats rotation = hn::Mul(vividness(c_sum), blueness(cos, sin));
    return hn::MulAdd(in_hue, hn::NegMulAdd(rotation, in_chroma, in_hue),
                      squared_length(compare_lightness(l1, l2, options.lightness), in_chroma));
  };
  compare(pairs, out, formula);
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(distance_76);
HWY_EXPORT(distance_94);
HWY_EXPORT(distance_cmc);
HWY_EXPORT(distance_2000);

void distance_76(const LabPairs& pairs, float* out) {
  HWY_DYNAMIC_DISPATCH(distance_76)(pairs, out);
}

void distance_94(const LabPairs& pairs, const DeltaE94Options& options, float* out) {
  HWY_DYNAMIC_DISPATCH(distance_94)(pairs, options, out);
}

void distance_cmc(const LabPairs& pairs, const CmcOptions& options, float* out) {
  HWY_DYNAMIC_DISPATCH(distance_cmc)(pairs, options, out);
}

void distance_2000(const LabPairs& pairs, const DeltaE2000Options& options, float* out) {
  HWY_DYNAMIC_DISPATCH(distance_2000)(pairs, options, out);
}

}  // namespace blemish::kernels
#endif
