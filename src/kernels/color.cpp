#include <bit>

#include "blemish/color/kernels.hpp"
#include "blemish/core/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/color.cpp"
#include <hwy/foreach_target.h>

#include "kernels/color-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// x^(-1/N) within 4%, because the bits of a positive float are nearly its logarithm.
template <int N>
HWY_INLINE Floats rough_inverse_root(Floats x) {
  const hn::RebindToUnsigned<FloatTag> words;
  constexpr std::uint32_t one = std::bit_cast<std::uint32_t>(0.9775F);
  constexpr std::uint32_t share = ((1 << 14) + N / 2) / N;
  const auto part = hn::Mul(hn::ShiftRight<14>(hn::BitCast(words, x)), hn::Set(words, share));
  return hn::BitCast(FloatTag{}, hn::Sub(hn::Set(words, one + (one >> 14) * share), part));
}

/// For any r, it is x r^2 (x r^3)^(-2/3). A good r leaves that last power to a short polynomial.
HWY_INLINE Floats cube_root(Floats x) {
  const Floats r = rough_inverse_root<3>(x);
  const Floats rough = hn::Mul(x, square(r));
  return hn::Mul(rough, polynomial(hn::Mul(rough, r), 3.14881986, -4.98497775, 4.61775597,
                                   -2.20920477, 0.427606482));
}

/// x^2.4 = (x r)^3 (x r^5)^(-3/5), in the same way.
HWY_INLINE Floats srgb_power(Floats x) {
  const Floats r = rough_inverse_root<5>(x);
  const Floats y = hn::Mul(x, r);
  return hn::Mul(hn::Mul(square(y), y),
                 polynomial(hn::Mul(y, square(square(r))), 2.84947416, -4.21173601, 3.8188602,
                            -1.80046568, 0.34386587));
}

// Each curve takes its straight foot for a NaN, which so stays a NaN.

HWY_INLINE Floats from_srgb(Floats value, double full_scale) {
  constexpr double span = 1 + curve::srgb_offset;
  const Floats base = polynomial(value, curve::srgb_offset / span, 1 / (span * full_scale));
  return hn::IfThenElse(hn::Gt(value, all(curve::srgb_knee * full_scale)), srgb_power(base),
                        hn::Mul(value, all(1 / (curve::srgb_slope * full_scale))));
}

HWY_INLINE Floats to_srgb(Floats light) {
  const Floats root = cube_root(light);
  const Floats power = hn::Mul(root, hn::Sqrt(hn::Sqrt(root)));  // 1/3 + 1/12 = 1/2.4
  return hn::IfThenElse(hn::Gt(light, all(curve::srgb_knee / curve::srgb_slope)),
                        polynomial(power, -curve::srgb_offset, 1 + curve::srgb_offset),
                        hn::Mul(light, all(curve::srgb_slope)));
}

HWY_INLINE Floats compress(Floats share) {
  return hn::IfThenElse(hn::Gt(share, all(curve::lab_knee * curve::lab_knee * curve::lab_knee)),
                        cube_root(share), polynomial(share, curve::lab_offset, curve::lab_slope));
}

HWY_INLINE Floats expand(Floats root) {
  return hn::IfThenElse(
      hn::Gt(root, all(curve::lab_knee)), hn::Mul(square(root), root),
      polynomial(root, -curve::lab_offset / curve::lab_slope, 1 / curve::lab_slope));
}

template <class Pixel>
void decode_values(const Pixel* pixels, int count, Transfer transfer, float* out) {
  const auto step = [=](float* light, const Pixel* from) HWY_ATTR {
    const Floats value = load_as(FloatTag{}, from);
    hn::StoreU(transfer.encoding == Encoding::srgb ? from_srgb(value, transfer.full_scale)
                                                   : hn::Mul(value, all(1 / transfer.full_scale)),
               FloatTag{}, light);
  };
  map_vectors(count, Interleaved<1, float>{out}, step, Interleaved<1, const Pixel>{pixels});
}

template <class Pixel>
void encode_values(const float* in, int count, Transfer transfer, Pixel* pixels) {
  const auto step = [=](Pixel* to, const float* from) HWY_ATTR {
    const Floats light = hn::LoadU(FloatTag{}, from);
    const Floats full = all(transfer.full_scale);
    const Floats value =
        hn::Mul(transfer.encoding == Encoding::srgb ? to_srgb(light) : light, full);
    const hn::Rebind<Pixel, FloatTag> narrow;
    if constexpr (std::is_integral_v<Pixel>) {
      const Floats clipped = hn::IfThenElseZero(hn::Gt(light, all(0)), hn::Min(value, full));
      hn::StoreU(hn::DemoteTo(narrow, hn::NearestInt(clipped)), narrow, to);
    } else {
      hn::StoreU(value, narrow, to);
    }
  };
  map_vectors(count, Interleaved<1, Pixel>{pixels}, step, Interleaved<1, const float>{in});
}

void decode(const cv::Mat& image, const cv::Rect& stretch, Transfer transfer, float* out) {
  visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    decode_values(image.ptr<Pixel>(stretch.y, stretch.x), stretch.width * image.channels(),
                  transfer, out);
  });
}

void encode(const float* in, Transfer transfer, cv::Mat& image, const cv::Rect& stretch) {
  visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    encode_values(in, stretch.width * image.channels(), transfer,
                  image.ptr<Pixel>(stretch.y, stretch.x));
  });
}

void flatten_light(float* light, int count, const std::uint16_t* dark, const std::uint16_t* gain,
                   float clipped) {
  using Words = Interleaved<1, const std::uint16_t>;
  const auto step = [=](float* to, const float* from, const std::uint16_t* darks,
                        const std::uint16_t* gains) HWY_ATTR {
    const Floats value = hn::LoadU(FloatTag{}, from);
    const Floats flat =
        hn::Mul(hn::NegMulAdd(load_as(FloatTag{}, darks), all(1 / unit_dark), value),
                hn::Mul(load_as(FloatTag{}, gains), all(1 / unit_gain)));
    hn::StoreU(hn::IfThenElse(hn::Lt(value, all(clipped)), hn::Min(flat, all(1)), value),
               FloatTag{}, to);
  };
  map_vectors(count, Interleaved<1, float>{light}, step, Interleaved<1, const float>{light},
              Words{dark}, Words{gain});
}

/// Calls `change(u, v, w)` on the three channels of each vector of colours.
template <class Change>
HWY_INLINE void change_colors(const float* in, int count, float* out, const Change& change) {
  const auto step = [&](float* to, const float* from) HWY_ATTR {
    Floats u;
    Floats v;
    Floats w;
    hn::LoadInterleaved3(FloatTag{}, from, u, v, w);
    change(u, v, w);
    hn::StoreInterleaved3(u, v, w, FloatTag{}, to);
  };
  map_vectors(count, Interleaved<3, float>{out}, step, Colors{in});
}

HWY_INLINE void multiply(const cv::Matx33f& m, Floats& u, Floats& v, Floats& w) {
  const auto row = [&](int i) HWY_ATTR {
    return hn::MulAdd(u, all(m(i, 0)), hn::MulAdd(v, all(m(i, 1)), hn::Mul(w, all(m(i, 2)))));
  };
  const Floats first = row(0);
  const Floats second = row(1);
  w = row(2);
  v = second;
  u = first;
}

void multiply_colors(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  change_colors(in, count, out,
                [matrix](Floats& u, Floats& v, Floats& w) HWY_ATTR { multiply(matrix, u, v, w); });
}

void linear_to_lab(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  change_colors(in, count, out, [matrix](Floats& u, Floats& v, Floats& w) HWY_ATTR {
    multiply(matrix, u, v, w);
    const Floats y = compress(v);
    v = hn::Mul(hn::Sub(compress(u), y), all(500));
    w = hn::Mul(hn::Sub(y, compress(w)), all(200));
    u = polynomial(y, -16, 116);
  });
}

void lab_to_linear(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  change_colors(in, count, out, [matrix](Floats& u, Floats& v, Floats& w) HWY_ATTR {
    const Floats y = polynomial(u, 16.0 / 116, 1.0 / 116);
    u = expand(hn::MulAdd(v, all(1.0 / 500), y));
    w = expand(hn::NegMulAdd(w, all(1.0 / 200), y));
    v = expand(y);
    multiply(matrix, u, v, w);
  });
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(decode);
HWY_EXPORT(encode);
HWY_EXPORT(flatten_light);
HWY_EXPORT(multiply_colors);
HWY_EXPORT(linear_to_lab);
HWY_EXPORT(lab_to_linear);

void decode(const cv::Mat& image, const cv::Rect& stretch, Transfer transfer, float* out) {
  HWY_DYNAMIC_DISPATCH(decode)(image, stretch, transfer, out);
}

void encode(const float* in, Transfer transfer, cv::Mat& image, const cv::Rect& stretch) {
  HWY_DYNAMIC_DISPATCH(encode)(in, transfer, image, stretch);
}

void flatten_light(float* light, int count, const std::uint16_t* dark, const std::uint16_t* gain,
                   float clipped) {
  HWY_DYNAMIC_DISPATCH(flatten_light)(light, count, dark, gain, clipped);
}

void multiply_colors(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_colors)(in, count, matrix, out);
}

void linear_to_lab(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  HWY_DYNAMIC_DISPATCH(linear_to_lab)(in, count, matrix, out);
}

void lab_to_linear(const float* in, int count, const cv::Matx33f& matrix, float* out) {
  HWY_DYNAMIC_DISPATCH(lab_to_linear)(in, count, matrix, out);
}

}  // namespace blemish::kernels
#endif
