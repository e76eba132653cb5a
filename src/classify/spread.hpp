#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

#include "blemish/core/statistics.hpp"
#include "blemish/region/region.hpp"

namespace blemish::classify {

/// Contrasts below this share of the mean grey level are rounding. It keeps every ratio finite.
inline constexpr double faint = 5e-4;

/// The values of a map under a region that is not empty, with their moments.
struct Spread {
  std::vector<float> values;
  double mean = 0;
  double mean_abs = 0;   ///< Of the differences from the mean; at least `faint`.
  double deviation = 0;  ///< At least `faint`.
  double skewness = 0;
  double kurtosis = 0;

  Spread(const cv::Mat1f& map, const Region& region) {
    values.reserve(region.area_px());
    for (const Run& run : region.runs()) {
      values.insert(values.end(), map[run.y] + run.begin, map[run.y] + run.end);
    }
    const auto count = static_cast<double>(values.size());
    mean = cv::mean(values)[0];
    for (const float value : values) {
      const double offset = value - mean;
      const double square = offset * offset;
      mean_abs += std::abs(offset);
      deviation += square;
      skewness += square * offset;
      kurtosis += square * square;
    }
    mean_abs = mean_abs / count + faint;
    deviation = std::sqrt(deviation / count) + faint;
    skewness /= count * std::pow(deviation, 3);
    kurtosis /= count * std::pow(deviation, 4);
  }

  /// How far a quantile lies above the mean.
  [[nodiscard]] double excess(double share) { return quantile(values, share) - mean; }
};

}  // namespace blemish::classify
