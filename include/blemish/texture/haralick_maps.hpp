#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "blemish/texture/haralick.hpp"
#include "blemish/texture/window_pairs.hpp"

namespace blemish {
namespace detail {

/// The statistics of a window's pairs, kept up to date as they come and go (Huang, Yang and Tang's
/// sliding histogram, 1979). Sums are whole numbers, so nothing drifts.
class SlidingPairs {
 public:
  SlidingPairs(int levels, int most_pairs)
      : levels_(levels),
        joint_(levels * levels),
        level_(levels),
        sum_(2 * levels),
        difference_(levels),
        n_log_n_(2 * most_pairs + 1),
        closeness_of_(levels) {
    for (int n = 1; n <= 2 * most_pairs; ++n) n_log_n_[n] = std::llround(unit * n * std::log2(n));
    for (int d = 0; d < levels; ++d) closeness_of_[d] = std::llround(unit / (1 + d * d));
  }

  /// Adds (`Step` 1) or removes (-1) the pairs of a column that are `present`.
  template <int Step>
  void change(const WindowPairs& pairs, const cv::Mat1b& present, int x, cv::Range rows) {
    Sums sums = sums_;  // A copy stays in registers.
    const auto count = [this](std::int32_t& cell, std::int64_t& information) {
      information += n_log_n_[cell + Step] - n_log_n_[cell];
      cell += Step;
      return 2 * Step * cell - 1;  // The change in the cell's square.
    };
    for (int y = rows.start; y < rows.end; ++y) {
      if (present(y, x) == 0) continue;
      const int i = pairs.first(y, x);
      const int j = pairs.second(y, x);
      const int d = std::abs(i - j);
      sums.pairs += Step;
      sums.s += Step * (i + j);
      sums.s_squared += Step * (i + j) * (i + j);
      sums.d += Step * d;
      sums.d_squared += Step * d * d;
      sums.closeness += Step * closeness_of_[d];
      sums.joint_squares += count(joint_[i * levels_ + j], sums.joint);
      sums.joint_squares += count(joint_[j * levels_ + i], sums.joint);
      count(level_[i], sums.level);
      count(level_[j], sums.level);
      count(sum_[i + j], sums.sum);
      count(difference_[d], sums.difference);
    }
    sums_ = sums;
  }

  [[nodiscard]] Haralick features() const {
    if (sums_.pairs == 0) return {};
    const auto real = [](std::int64_t value) { return static_cast<double>(value); };
    const auto entropy = [&](std::int64_t information, std::int64_t total) {
      return real(n_log_n_[total] - information) / (unit * real(total));
    };
    const std::int64_t n = sums_.pairs;
    return PairStatistics{
        .pairs = real(n),
        .s = real(sums_.s),
        .s_squared = real(sums_.s_squared),
        .d = real(sums_.d),
        .d_squared = real(sums_.d_squared),
        .closeness = real(sums_.closeness) / unit,
        .joint = {real(sums_.joint_squares) / real(4 * n * n), entropy(sums_.joint, 2 * n)},
        .level_entropy = entropy(sums_.level, 2 * n),
        .sum_entropy = entropy(sums_.sum, n),
        .difference_entropy = entropy(sums_.difference, n)}
        .features();
  }

 private:
  static constexpr double unit = 0x1p40;

  struct Sums {
    std::int64_t pairs, s, s_squared, d, d_squared, closeness, joint_squares;
    std::int64_t joint, level, sum, difference;  ///< Of n log2 n over each histogram.
  };

  int levels_;
  std::vector<std::int32_t> joint_, level_, sum_, difference_;
  std::vector<std::int64_t> n_log_n_, closeness_of_;
  Sums sums_{};
};

/// Adds `share` of the features of each window in row `y` to `maps`, and leaves `window` empty.
inline void add_haralick_row(const WindowPairs& pairs, const cv::Mat1b& present, int y,
                             double share, SlidingPairs& window, std::vector<cv::Mat1f>& maps) {
  const cv::Range rows{std::max(y - pairs.before.y, 0),
                       std::min(y + pairs.after.y + 1, present.rows)};
  const int width = present.cols;
  for (int x = std::min(-pairs.after.x, 0); x < width + pairs.before.x; ++x) {
    if (const int last = x + pairs.after.x; last >= 0 && last < width) {
      window.change<1>(pairs, present, last, rows);
    }
    if (x >= 0 && x < width) {
      const Haralick features = window.features();
      for (std::size_t i = 0; i < maps.size(); ++i) {
        maps[i](y, x) += static_cast<float>(share * (features.*haralick_fields[i].value));
      }
    }
    if (x >= pairs.before.x) window.change<-1>(pairs, present, x - pairs.before.x, rows);
  }
}

}  // namespace detail

/// As `glcm_maps`, but with the means of all 13 features. The cost grows with the window's height.
[[nodiscard]] inline FeatureMaps haralick_maps(const cv::Mat& image, cv::Size window,
                                               const GlcmOptions& options = {},
                                               const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  const std::vector<detail::WindowPairs> offsets = detail::window_pairs(patch, window, options);
  FeatureMaps maps;
  for (const HaralickField& field : haralick_fields) {
    maps.add(text(field.name, ".mean"), cv::Mat1f::zeros(patch.box.size()));
  }
  const Tiling tiling{bounds(patch.image), {patch.box.width, 32}};
  for (const detail::WindowPairs& pairs : offsets) {
    const cv::Mat1b present = to_mask(pairs.corners, patch.box.size());
    parallel_for(tiling.count(), [&](int index) {
      detail::SlidingPairs sliding{options.levels, window.area()};
      for (int y = tiling[index].y; y < tiling[index].br().y; ++y) {
        detail::add_haralick_row(pairs, present, y, 1.0 / std::ssize(offsets), sliding,
                                 maps.values);
      }
    });
  }
  for (cv::Mat1f& map : maps.values) map = patch.placed(map);
  return maps;
}

}  // namespace blemish
