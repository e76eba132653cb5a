#pragma once

#include <algorithm>
#include <vector>

#include "blemish/texture/named.hpp"
#include "blemish/texture/window_pairs.hpp"

namespace blemish {
namespace detail {

/// Slides the window down the pairs of one offset. Contrast and homogeneity are means of a term
/// for each pair, so they need running sums and no matrix.
class PairMeans {
 public:
  /// Means are scaled by `share`, and the first row is `top`.
  PairMeans(const WindowPairs& pairs, int width, int top, float share)
      : pairs_(&pairs),
        width_(width),
        share_(share),
        span_(cv::Size{pairs.before + pairs.after} + cv::Size{1, 1}),
        length_(static_cast<int>(cv::alignSize(width + 2 * pairs.before.x + 1, 16))),
        entering_(top - pairs.before.y),
        ring_(3 * (span_.height + 1), length_, std::uint16_t{0}),
        runs_(span_.height + 1),
        totals_(3, length_, 0),
        weights_(width) {
    for (int row = 1; row < span_.height; ++row) slide();
  }

  /// Adds the means of the next row to `contrast`, and takes its roughness from `homogeneity`.
  void add_next(float* contrast, float* homogeneity) {
    slide();
    kernels_->add_windows(totals_[squares], span_.width, weights_.data(), 1, width_, contrast);
    kernels_->add_windows(totals_[roughness], span_.width, weights_.data(),
                          -1 / kernels::roughness_scale, width_, homogeneity);
  }

 private:
  enum Term { squares, roughness, ones };

  [[nodiscard]] static bool same_columns(std::span<const Run> a, std::span<const Run> b) {
    return std::ranges::equal(
        a, b, [](const Run& p, const Run& q) { return p.begin == q.begin && p.end == q.end; });
  }

  void slide() {
    const int y = entering_++;
    const int slot = std::exchange(leaving_, (leaving_ + 1) % (span_.height + 1));
    const auto terms = [&](Term term) { return ring_[3 * slot + term] + pairs_->before.x + 1; };
    const std::span<const Run> runs = pairs_->corners.rows(y, y + 1);
    if (!same_columns(runs, std::exchange(runs_[slot], runs))) {
      std::fill_n(ring_[3 * slot], 3 * length_, 0);
      for (const Run& run : runs) std::fill_n(terms(ones) + run.begin, run.length(), 1);
    }
    for (const Run& run : runs) {
      kernels_->pair_terms(&pairs_->first(y, run.begin), &pairs_->second(y, run.begin),
                           run.length(), terms(squares) + run.begin, terms(roughness) + run.begin);
    }
    const auto update = [&](Term term) {
      kernels_->add_totals(ring_[3 * slot + term], ring_[3 * leaving_ + term], length_,
                           totals_[term]);
    };
    update(squares);
    update(roughness);
    // The number of pairs in each window changes only where the outline does.
    if (same_columns(runs, runs_[leaving_])) return;
    update(ones);
    const std::int32_t* const counts = totals_[ones];
    for (int x = 0; x < width_; ++x)
      weights_[x] = share_ / std::max(counts[x + span_.width] - counts[x], 1);
  }

  const kernels::GlcmKernels* kernels_ = &kernels::glcm();
  const WindowPairs* pairs_;
  int width_;
  float share_;
  cv::Size span_;
  int length_;
  int entering_;
  int leaving_ = 0;
  cv::Mat1w ring_;  ///< Three terms for each row in the window, and for the one that left it.
  std::vector<std::span<const Run>> runs_;
  cv::Mat1i totals_;
  std::vector<float> weights_;
};

}  // namespace detail

/// "contrast.mean" and "homogeneity.mean" of `glcm_features` for the window around each pixel, as
/// far as it lies in the image and in `roi`; homogeneity to within 1e-5. The cost does not depend
/// on the levels or on the window, whose sides are odd and at most 127. See also `haralick_maps`.
[[nodiscard]] inline FeatureMaps glcm_maps(const cv::Mat& image, cv::Size window,
                                           const GlcmOptions& options = {}, const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  const std::vector<detail::WindowPairs> offsets = detail::window_pairs(patch, window, options);
  cv::Mat1f contrast{patch.box.size()};
  cv::Mat1f homogeneity{patch.box.size()};
  const Tiling tiling = strips(bounds(contrast), window.height);
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect strip = tiling[index];
    std::vector<detail::PairMeans> means;
    means.reserve(offsets.size());
    for (const detail::WindowPairs& pairs : offsets) {
      means.emplace_back(pairs, strip.width, strip.y, 1.0F / std::ssize(offsets));
    }
    for (int y = strip.y; y < strip.br().y; ++y) {
      std::fill_n(contrast[y], strip.width, 0);
      std::fill_n(homogeneity[y], strip.width, 1);
      for (detail::PairMeans& one : means) one.add_next(contrast[y], homogeneity[y]);
    }
  });
  return {{"contrast.mean", "homogeneity.mean"},
          {patch.placed(contrast), patch.placed(homogeneity)}};
}

}  // namespace blemish
