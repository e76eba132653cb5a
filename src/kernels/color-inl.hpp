// What the colour kernels share. Highway includes this file once for every target.

#include <algorithm>
#include <array>

#if defined(BLEMISH_KERNELS_COLOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef BLEMISH_KERNELS_COLOR_INL
#undef BLEMISH_KERNELS_COLOR_INL
#else
#define BLEMISH_KERNELS_COLOR_INL
#endif

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace blemish::kernels::HWY_NAMESPACE {

using FloatTag = Wide<float>;
using Floats = hn::Vec<FloatTag>;

HWY_INLINE Floats all(double value) { return hn::Set(FloatTag{}, static_cast<float>(value)); }
HWY_INLINE Floats square(Floats x) { return hn::Mul(x, x); }

/// first + x * (second + x * ...).
template <class... Higher>
HWY_INLINE Floats polynomial([[maybe_unused]] Floats x, double first, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return all(first);
  } else {
    return hn::MulAdd(polynomial(x, higher...), x, all(first));
  }
}

/// An array with `Channels` interleaved values for each element.
template <int Channels, class T>
struct Interleaved {
  T* values;

  [[nodiscard]] T* at(std::ptrdiff_t index) const { return values + Channels * index; }

  /// Fewer elements than a vector holds, and then zeros.
  [[nodiscard]] auto padded(int first, int end) const {
    std::array<std::remove_const_t<T>, Channels * hn::MaxLanes(FloatTag{})> copy{};
    std::copy(at(first), at(end), copy.begin());
    return copy;
  }
};

using Colors = Interleaved<3, const float>;

/// Calls `step(out, in...)` on one whole vector of elements after another. The last few go through
/// padded copies, so that a long formula is compiled for one width only.
template <int Channels, class T, class Step, class... Inputs>
HWY_INLINE void map_vectors(int count, Interleaved<Channels, T> out, const Step& step,
                            Inputs... in) {
  const auto lanes = static_cast<int>(hn::Lanes(FloatTag{}));
  const int whole = count / lanes * lanes;
  for (int x = 0; x < whole; x += lanes) step(out.at(x), in.at(x)...);
  if (whole == count) return;
  auto last = out.padded(0, 0);
  step(last.data(), in.padded(whole, count).data()...);
  std::copy_n(last.begin(), Channels * (count - whole), out.at(whole));
}

/// The same without an output.
template <class Step, class... Inputs>
HWY_INLINE void for_each_padded(int count, const Step& step, Inputs... in) {
  map_vectors(
      count, Interleaved<0, float>{nullptr},
      [&](float*, const auto*... from) HWY_ATTR { step(from...); }, in...);
}

}  // namespace blemish::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
