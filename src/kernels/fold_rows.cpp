#include "blemish/core/image.hpp"
#include "blemish/shade/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fold_rows.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

template <class Pixel>
void fold_values(const Pixel* top, std::size_t row_step, cv::Size size, float* sums, float* peaks) {
  for_each_vector<float>(size.width, [=]<class D>(D d, std::ptrdiff_t x) HWY_ATTR {
    auto sum = load_as(d, top + x);
    auto peak = sum;
    for (int y = 1; y < size.height; ++y) {
      const auto values = load_as(d, top + y * row_step + x);
      sum = hn::Add(sum, values);
      peak = hn::Max(peak, values);
    }
    hn::StoreU(sum, d, sums + x);
    hn::StoreU(peak, d, peaks + x);
  });
}

void fold_rows(const cv::Mat& band, float* sums, float* peaks) {
  visit_pixel_type(band, [&]<class Pixel>(Pixel) {
    fold_values(band.ptr<Pixel>(), band.step1(), {band.cols * band.channels(), band.rows}, sums,
                peaks);
  });
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(fold_rows);

void fold_rows(const cv::Mat& band, float* sums, float* peaks) {
  HWY_DYNAMIC_DISPATCH(fold_rows)(band, sums, peaks);
}

}  // namespace blemish::kernels
#endif
