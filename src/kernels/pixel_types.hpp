#pragma once

#include <cstdint>
#include <tuple>

// Highway dispatches plain functions, so one of those hands over the kernels for every type.

namespace blemish::kernels {

/// One `Kernels<Pixel, Sum>` for each pair of types.
template <template <class, class> class Kernels>
using ForEachType = std::tuple<Kernels<std::uint8_t, std::int32_t>,
                               Kernels<std::uint16_t, std::int32_t>, Kernels<std::uint8_t, double>,
                               Kernels<std::uint16_t, double>, Kernels<float, double>>;

/// Gathers `Table<Pixel, Sum>::value` for each pair of types.
template <template <class, class> class Kernels, template <class, class> class Table>
inline constexpr ForEachType<Kernels> tables_of = std::apply(
    []<class... Pixel, class... Sum>(Kernels<Pixel, Sum>...) {
      return ForEachType<Kernels>{Table<Pixel, Sum>::value...};
    },
    ForEachType<Kernels>{});

}  // namespace blemish::kernels
