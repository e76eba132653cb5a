#pragma once

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "blemish/texture/cooccurrence.hpp"
#include "blemish/texture/named.hpp"

namespace blemish {

/// The 13 features of Haralick, Shanmugam and Dinstein (1973), in their order, of a co-occurrence
/// matrix scaled to shares p(i, j). Levels count from 0 and entropies are in bits. The defaults are
/// those of a flat patch at level 0, and also stand for a matrix with no pairs.
struct Haralick {
  double energy = 1;               ///< Sum of p^2: the angular second moment.
  double contrast = 0;             ///< Mean of (i - j)^2.
  double correlation = 1;          ///< Of i and j; 1 if they do not vary.
  double variance = 0;             ///< Of i.
  double homogeneity = 1;          ///< Mean of 1 / (1 + (i - j)^2).
  double sum_average = 0;          ///< Mean of i + j.
  double sum_variance = 0;         ///< Of i + j.
  double sum_entropy = 0;          ///< Of i + j.
  double entropy = 0;              ///< H(i, j).
  double difference_variance = 0;  ///< Of |i - j|.
  double difference_entropy = 0;   ///< Of |i - j|.
  double information_1 = 0;        ///< -I / H(i), with I = 2 H(i) - H(i, j); 0 if H(i) is.
  double information_2 = 0;        ///< sqrt(1 - exp(-2 I)).
};

struct HaralickField {
  const char* name;
  double Haralick::*value;
};

inline constexpr std::array<HaralickField, 13> haralick_fields{{
    {"energy", &Haralick::energy},
    {"contrast", &Haralick::contrast},
    {"correlation", &Haralick::correlation},
    {"variance", &Haralick::variance},
    {"homogeneity", &Haralick::homogeneity},
    {"sum_average", &Haralick::sum_average},
    {"sum_variance", &Haralick::sum_variance},
    {"sum_entropy", &Haralick::sum_entropy},
    {"entropy", &Haralick::entropy},
    {"difference_variance", &Haralick::difference_variance},
    {"difference_entropy", &Haralick::difference_entropy},
    {"information_1", &Haralick::information_1},
    {"information_2", &Haralick::information_2},
}};

namespace detail {

/// All that the 13 features need. With s = i + j and d = |i - j|, the first six are sums over
/// pairs.
struct PairStatistics {
  double pairs = 0;
  double s = 0;
  double s_squared = 0;
  double d = 0;
  double d_squared = 0;
  double closeness = 0;  ///< 1 / (1 + d^2)
  kernels::Spread joint;
  double level_entropy = 0;
  double sum_entropy = 0;
  double difference_entropy = 0;

  [[nodiscard]] Haralick features() const {
    if (pairs == 0) return {};
    const auto variance = [this](double sum, double squares) {
      return std::max(squares / pairs - (sum / pairs) * (sum / pairs), 0.0);
    };
    // var(i + j) and var(i - j) are 2 var(i), plus and minus twice the covariance.
    const double wide = variance(s, s_squared);
    const double narrow = d_squared / pairs;
    const double shared = std::max(2 * level_entropy - joint.entropy, 0.0);
    const bool flat = wide + narrow == 0;
    return {.energy = joint.energy,
            .contrast = narrow,
            .correlation = flat ? 1 : (wide - narrow) / (wide + narrow),
            .variance = (wide + narrow) / 4,
            .homogeneity = closeness / pairs,
            .sum_average = s / pairs,
            .sum_variance = wide,
            .sum_entropy = sum_entropy,
            .entropy = joint.entropy,
            .difference_variance = variance(d, d_squared),
            .difference_entropy = difference_entropy,
            .information_1 = level_entropy > 0 ? -shared / level_entropy : 0,
            .information_2 = std::sqrt(1 - std::exp(-2 * shared))};
  }
};

/// Reads only the upper triangle, where each cell beside the diagonal stands for two.
[[nodiscard]] inline Haralick haralick_of_triangle(const cv::Mat1i& counts) {
  const kernels::GlcmKernels& kernels = kernels::glcm();
  const int n = counts.rows;
  std::vector<std::int32_t> levels(n);
  std::vector<std::int32_t> sums(2 * n);
  std::vector<std::int32_t> differences(n + 1);
  std::vector<std::int32_t> diagonal(n);
  std::vector<std::int32_t> beside(n);
  for (int i = 0; i < n; ++i) {
    diagonal[i] = counts(i, i);
    beside[i] = kernels.add_counts(counts[i] + i + 1, n - i - 1,
                                   {levels.data() + i + 1, &sums[2 * i + 1], &differences[1]});
  }
  for (std::int32_t& count : sums) count *= 2;
  for (std::int32_t& count : differences) count *= 2;
  for (int i = 0; i < n; ++i) {
    levels[i] += diagonal[i] + beside[i];
    sums[2 * i] += diagonal[i];
    differences[0] += diagonal[i];
  }

  PairStatistics all;
  for (int k = 0; k < 2 * n; ++k) {
    const double count = sums[k];
    all.pairs += count;
    all.s += count * k;
    all.s_squared += count * k * k;
  }
  if (all.pairs == 0) return {};
  for (int k = 0; k < n; ++k) {
    const double count = differences[k];
    all.d += count * k;
    all.d_squared += count * k * k;
    all.closeness += count / (1 + k * k);
  }
  const auto spread = [&](const std::int32_t* first, int width) {
    return kernels.spread(first, width, static_cast<float>(all.pairs));
  };
  all.joint = spread(diagonal.data(), n);
  for (int i = 0; i < n; ++i) {
    if (beside[i] == 0) continue;
    const kernels::Spread row = spread(counts[i] + i + 1, n - i - 1);
    all.joint.energy += 2 * row.energy;
    all.joint.entropy += 2 * row.entropy;
  }
  all.level_entropy = spread(levels.data(), n).entropy;
  all.sum_entropy = spread(sums.data(), 2 * n).entropy;
  all.difference_entropy = spread(differences.data(), n).entropy;
  return all.features();
}

}  // namespace detail

/// The features of the `cooccurrence` matrix of each offset.
[[nodiscard]] inline std::vector<Haralick> haralick(const cv::Mat& image,
                                                    const GlcmOptions& options = {},
                                                    const Roi& roi = {}) {
  std::vector<Haralick> features;
  detail::for_each_cooccurrence({image, roi}, options, [&](const cv::Mat1i& counts) {
    features.push_back(detail::haralick_of_triangle(counts));
  });
  return features;
}

/// The mean and the range of each feature over the offsets, which a quarter turn of the image
/// leaves unchanged for `four_directions`. Named like "contrast.mean" and "contrast.range".
[[nodiscard]] inline Features glcm_features(const cv::Mat& image, const GlcmOptions& options = {},
                                            const Roi& roi = {}) {
  const std::vector<Haralick> each = haralick(image, options, roi);
  Features features;
  for (const auto& [name, value] : haralick_fields) {
    double sum = 0;
    for (const Haralick& one : each) sum += one.*value;
    const auto [least, most] = std::ranges::minmax(each, {}, value);
    features.add(std::string{name} + ".mean", static_cast<float>(sum / std::ssize(each)));
    features.add(std::string{name} + ".range", static_cast<float>(most.*value - least.*value));
  }
  return features;
}

}  // namespace blemish
