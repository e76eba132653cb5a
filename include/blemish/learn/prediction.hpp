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
  /// Whether it lies as near to its class as about 99 in 100 of that class do. Ask this, and not
  /// just that it is known, before letting a part pass.
  [[nodiscard]] bool typical() const { return strangeness <= typical_strangeness; }

  static constexpr double typical_strangeness = 0.85;
};

}  // namespace blemish
