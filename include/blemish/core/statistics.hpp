#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blemish/core/error.hpp"

namespace blemish {

/// The value with a share `q` of the others below it, to the nearest rank. Reorders `values`.
template <class T>
[[nodiscard]] T quantile(std::vector<T>& values, double q) {
  require(!values.empty(), "there are no values to take a quantile of");
  const auto rank = values.begin() + std::lround(q * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

template <class T>
[[nodiscard]] T median(std::vector<T> values) {
  return quantile(values, 0.5);
}

/// The median absolute deviation, scaled to equal the standard deviation of normal values.
template <class T>
[[nodiscard]] double robust_sigma(std::vector<T> values) {
  const T middle = quantile(values, 0.5);
  for (T& value : values) value = std::abs(value - middle);
  return 1.4826 * quantile(values, 0.5);
}

}  // namespace blemish
