#pragma once

#include <span>
#include <vector>

namespace blemish {

struct WeightedValue {
  double value;
  double weight;
};

/// The heart of `k_means_1d`: the index at which each group begins, and then the number of points.
/// Values must rise, weights must be positive, and there must be a point for every group.
[[nodiscard]] std::vector<int> best_cuts(std::span<const WeightedValue> points, int groups);

}  // namespace blemish
