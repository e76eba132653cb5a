#pragma once

#include <cstdint>
#include <tuple>

// Highway dispatches plain functions, so one of those hands over the kernels for every type.

namespace blemish::kernels {

/// One `Kernels<Pixel, Sum>` for each usual pair of types, and `More`.
template <template <class, class> class Kernels, class... More>
using ForEachType = std::tuple<Kernels<std::uint8_t, std::int32_t>,
                               Kernels<std::uint16_t, std::int32_t>, Kernels<std::uint8_t, double>,
                               Kernels<std::uint16_t, double>, Kernels<float, double>, More...>;

/// Gathers `Table<Pixel, Sum>::value` for each pair of types in the tuple.
template <template <class, class> class Table, template <class, class> class Kernels,
          class... Pixel, class... Sum>
const std::tuple<Kernels<Pixel, Sum>...>* tables_of(const std::tuple<Kernels<Pixel, Sum>...>&) {
  static constexpr std::tuple tables{Table<Pixel, Sum>::value...};
  return &tables;
}

}  // namespace blemish::kernels
