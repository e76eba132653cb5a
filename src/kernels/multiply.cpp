#include "blemish/learn/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/multiply.cpp"
#include <hwy/foreach_target.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

/// One vector of the product in each row from `y` on. Each row has one of `sums`, which stay in
/// registers and hide one another's latency.
template <class D, class... Sums>
HWY_INLINE void multiply_tile(D d, const Product& product, int y, int x, Sums... sums) {
  const Factor left = product.left;
  const Factor right = product.right;
  for (int inner = 0; inner < left.columns; ++inner) {
    const auto lanes = hn::LoadU(d, right.data + inner * right.row_step + x);
    const float* const column = left.data + y * left.row_step + inner * left.column_step;
    std::size_t row = 0;
    ((sums = hn::Add(sums, hn::Mul(hn::Set(d, column[row++ * left.row_step]), lanes))), ...);
  }
  (hn::StoreU(sums, d, product.out + y++ * product.out_step + x), ...);
}

/// Works in the widest vectors, of at most `Width` lanes, that fit in a row.
template <int Width>
void multiply_columns(const Product& product) {
  const hn::CappedTag<float, Width> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int columns = product.right.columns;
  const int rows = product.left.rows;
  if constexpr (Width > 1) {
    if (lanes > columns) return multiply_columns<Width / 2>(product);
  }
  for (int start = 0; start < columns; start += lanes) {
    const int x = HWY_MIN(start, columns - lanes);  // The last vector may overlap the one before.
    const auto s = product.offset != nullptr ? hn::LoadU(d, product.offset + x) : hn::Zero(d);
    int y = 0;
    for (; y + 8 <= rows; y += 8) multiply_tile(d, product, y, x, s, s, s, s, s, s, s, s);
    for (; y < rows; ++y) multiply_tile(d, product, y, x, s);
  }
}

void multiply_all(const Product& product) { multiply_columns<16>(product); }

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blemish::kernels {

HWY_EXPORT(multiply_all);

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_all)(product); }

}  // namespace blemish::kernels
#endif
