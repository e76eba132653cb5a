#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>
#include <vector>

#include "blemish/core/statistics.hpp"

namespace blemish {

struct Calibration {
  double limit = 0;
  /// The indices of scores so far above the rest that their parts cannot be good. They are left
  /// out, because one such part would raise the limit until others like it pass.
  std::vector<std::size_t> outliers{};
};

/// The fewest good parts that, if all pass, show a false-reject rate with 95% confidence.
[[nodiscard]] inline double samples_needed(double false_reject_rate) {
  return std::ceil(std::log(0.05) / std::log1p(-false_reject_rate));
}

/// The limit that a share `false_reject_rate` of good parts is expected to exceed. Each score must
/// come from a model that was not fitted to its image.
///
/// A score is the peak of many responses, so a Gumbel distribution is fitted to them. The limit is
/// never below the rank that gives the rate for any distribution, or the highest score if there are
/// too few for that.
[[nodiscard]] inline Calibration calibrate_limit(const std::vector<double>& scores,
                                                 double false_reject_rate) {
  require(false_reject_rate > 0 && false_reject_rate < 1,
          "false_reject_rate must lie between 0 and 1, but is ", false_reject_rate);
  require(!scores.empty() && cv::checkRange(scores), "scores must be finite, and not empty");

  const double middle = median(scores);
  const double believable = std::max({2 * middle, middle + 8 * robust_sigma(scores), 1.0});
  Calibration calibration;
  std::vector<double> kept;
  for (std::size_t index = 0; index < scores.size(); ++index) {
    if (scores[index] > believable) {
      calibration.outliers.push_back(index);
    } else {
      kept.push_back(scores[index]);
    }
  }

  std::ranges::sort(kept);
  const auto count = static_cast<double>(kept.size());
  const double rank = std::min(std::ceil((count + 1) * (1 - false_reject_rate)), count);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(kept, mean, deviation);
  // A few scores can agree by chance, and their spread is itself uncertain.
  const double spread =
      std::max(deviation[0], 0.08 * mean[0]) * std::sqrt((count + 1) / std::max(count - 1, 1.0));
  const double reduced = -std::log(-std::log1p(-false_reject_rate)) - std::numbers::egamma;
  calibration.limit = std::max(kept[static_cast<std::size_t>(rank) - 1],
                               mean[0] + spread * std::sqrt(6.0) / std::numbers::pi * reduced);
  return calibration;
}

}  // namespace blemish
