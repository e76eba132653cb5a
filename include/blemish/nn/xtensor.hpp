#pragma once

// For those who work in xtensor. No other header includes this one, as xtensor is slow to compile.

#if __has_include(<xtensor/containers/xadapt.hpp>)
#include <xtensor/containers/xadapt.hpp>
#else
#include <xtensor/xadapt.hpp>
#endif

#include "blemish/nn/tensor.hpp"

namespace blemish {

/// Borrows the tensor's values, which may be written through it.
[[nodiscard]] inline auto as_xtensor(Tensor& tensor) {
  return xt::adapt(tensor.values,
                   std::vector<std::size_t>(tensor.shape.begin(), tensor.shape.end()));
}

}  // namespace blemish
