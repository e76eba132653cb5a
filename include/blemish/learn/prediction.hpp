#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace blemish {

struct Prediction {
  std::vector<float> probabilities{};  ///< Of each class; they sum to 1.
  /// The distance from the likeliest class, where 1 is as far as its members are believed to lie.
  double strangeness = 0;

  [[nodiscard]] int likeliest() const {
    return static_cast<int>(std::ranges::max_element(probabilities) - probabilities.begin());
  }
  /// Whether the sample is unlike what was taught, so that its probabilities mean little.
  [[nodiscard]] bool unknown() const { return std::isnan(strangeness) || strangeness > 1; }
};

}  // namespace blemish
