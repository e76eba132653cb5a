#include "blemish/core/image.hpp"
#include "blemish/detect/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/flatten.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

template <class Pixel>
void flatten_pixels(const Pixel* pixels, int width, int first_x, RowLighting lighting, float gain,
                    std::uint16_t* out) {
  for_each_vector<float>(width, [=]<class D>(D d, int x) HWY_ATTR {
    const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<float>(first_x + x)));
    const auto u =
        hn::Add(hn::Mul(column, hn::Set(d, lighting.x_scale)), hn::Set(d, lighting.x_offset));
    auto light = hn::Set(d, lighting.terms[4]);
    for (int k = 3; k >= 0; --k) light = hn::Add(hn::Mul(light, u), hn::Set(d, lighting.terms[k]));
    const auto flat = hn::Mul(hn::Sub(load_as(d, pixels + x), light), hn::Set(d, gain));
    constexpr float reach = flat_zero / 2.0F - 1;
    const auto whole = hn::NearestInt(hn::Clamp(flat, hn::Set(d, -reach), hn::Set(d, reach)));
    const hn::Rebind<std::uint16_t, D> words;
    hn::StoreU(hn::DemoteTo(words, hn::Add(whole, hn::Set(hn::RebindToSigned<D>{}, flat_zero))),
               words, out + x);
  });
}

void flatten(const cv::Mat& pixels, cv::Point start, int width, const RowLighting& lighting,
             float gain, std::uint16_t* out) {
  visit_pixel_type(pixels, [&]<class Pixel>(Pixel) {
    flatten_pixels(pixels.ptr<Pixel>(start.y, start.x), width, start.x, lighting, gain, out);
  });
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(flatten);

void flatten(const cv::Mat& pixels, cv::Point start, int width, const RowLighting& lighting,
             float gain, std::uint16_t* out) {
  HWY_DYNAMIC_DISPATCH(flatten)(pixels, start, width, lighting, gain, out);
}

}  // namespace blemish::kernels
#endif
