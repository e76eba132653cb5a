#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <set>
#include <string>
#include <vector>

#include "blemish/region/region.hpp"
#include "blemish/texture/named.hpp"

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

  /// Quantiles to the nearest rank, for shares in thousandths, named like "q990". Each search looks
  /// only between the ranks that earlier ones have found, so start in the middle.
  [[nodiscard]] Features quantiles(std::initializer_list<int> per_mille) {
    std::set<std::ptrdiff_t> found{-1, std::ssize(values)};
    Features features;
    for (const int share : per_mille) {
      const auto [rank, is_new] = found.insert(std::lround(share * (std::ssize(values) - 1) / 1e3));
      if (is_new) {
        std::nth_element(values.begin() + (*std::prev(rank) + 1), values.begin() + *rank,
                         values.begin() + *std::next(rank));
      }
      features.add(text('q', share), values[*rank]);
    }
    return features;
  }
};

}  // namespace blemish::classify
