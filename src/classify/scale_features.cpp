#include "classify/scale_features.hpp"

#include <array>
#include <bit>
#include <opencv2/imgproc.hpp>

#include "blemish/region/mask.hpp"
#include "classify/spread.hpp"

namespace blemish::classify {
namespace {

cv::Mat1f smoothed(const cv::Mat1f& image, double sigma) {
  cv::Mat1f smooth;
  cv::GaussianBlur(image, smooth, {}, sigma);
  return smooth;
}

/// Half of a local ternary pattern (Tan and Triggs 2010): which of its eight neighbours exceed a
/// pixel by `step`. Gives the root of the share of each length of arc, and last of the other
/// patterns.
Features arc_shares(const cv::Mat1f& image, const Region& region, float step) {
  constexpr std::array<int, 8> across{2, 2, 1, 0, 0, 0, 1, 2};
  constexpr std::array<int, 8> down{1, 2, 2, 2, 1, 0, 0, 0};
  cv::Mat1f padded;
  cv::copyMakeBorder(image, padded, 1, 1, 1, 1, cv::BORDER_REFLECT_101);
  std::array<std::int64_t, 256> counts{};
  std::vector<int> patterns;
  for (const Run& run : region.runs()) {
    patterns.assign(run.length(), 0);
    const float* const centres = image[run.y] + run.begin;
    for (int bit = 0; bit < 8; ++bit) {
      const float* const others = padded[run.y + down[bit]] + run.begin + across[bit];
      for (std::size_t x = 0; x < patterns.size(); ++x) {
        patterns[x] |= static_cast<int>(others[x] > centres[x] + step) << bit;
      }
    }
    for (const int pattern : patterns) ++counts[pattern];
  }
  std::array<double, 10> arcs{};
  for (unsigned pattern = 0; pattern < counts.size(); ++pattern) {
    const unsigned ends = pattern ^ std::rotl(static_cast<std::uint8_t>(pattern), 1);
    arcs[std::popcount(ends) <= 2 ? std::popcount(pattern) : 9] += counts[pattern];
  }
  Features features;
  for (std::size_t arc = 0; arc < arcs.size(); ++arc) {
    features.add(arc < 9 ? text("arc", arc) : "other", std::sqrt(arcs[arc] / region.area_px()));
  }
  return features;
}

/// From the structure tensor, written as its trace and the vector at twice the gradient's angle.
Features gradient_features(const cv::Mat1f& image, const Region& region, double contrast) {
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::Scharr(image, dx, CV_32F, 1, 0, 1.0 / 32);
  cv::Scharr(image, dy, CV_32F, 0, 1, 1.0 / 32);
  const cv::Mat1f energy = smoothed(dx.mul(dx) + dy.mul(dy) + 2 * faint * faint, 3);
  const cv::Mat1f upright = smoothed(dx.mul(dx) - dy.mul(dy), 3);
  const cv::Mat1f slanted = smoothed(2 * dx.mul(dy), 3);
  cv::Mat1f aligned;
  cv::magnitude(upright, slanted, aligned);
  cv::Mat1f log_energy;
  cv::log(energy, log_energy);

  const cv::Mat mask = to_mask(region, image.size());
  const double total = cv::mean(energy, mask)[0];
  const cv::Point2d direction{cv::mean(upright, mask)[0], cv::mean(slanted, mask)[0]};
  const Spread coherence{aligned / energy, region};
  const Spread activity{log_energy, region};
  Features features;
  features.add("steepness", std::log(std::sqrt(total) / contrast));
  features.add("upright", direction.x / total);
  features.add("slanted", std::abs(direction.y) / total);
  features.add("one_way", cv::norm(direction) / total);
  features.add("coherence", coherence.mean);
  features.add("coherence_deviation", coherence.deviation);
  features.add("coherence_of_edges", cv::mean(aligned, mask)[0] / total);
  features.add("unevenness", std::log(activity.deviation + 0.02));
  features.add("unevenness_skew", std::asinh(activity.skewness));
  return features;
}

}  // namespace

Features scale_features(const cv::Mat1f& image, const Region& region) {
  Spread detail{image - smoothed(image, 2), region};
  Features features;
  features.add("contrast", std::log(detail.mean_abs));
  features.add("skew", std::asinh(detail.skewness));
  features.add("kurtosis", std::log1p(detail.kurtosis));
  features.add("sparseness", std::log(detail.deviation / detail.mean_abs));
  Features tails = detail.quantiles({100, 900, 10, 990, 1, 999, 0, 1000});
  for (float& tail : tails.values) {
    tail = std::log(std::abs(tail - detail.mean) / detail.mean_abs + 0.1);
  }
  features.append("", tails);
  const auto step = static_cast<float>(detail.mean_abs);
  features.append("lighter.", arc_shares(image, region, step));
  features.append("darker.", arc_shares(-image, region, step));
  features.append("", gradient_features(image, region, detail.mean_abs));
  return features;
}

}  // namespace blemish::classify
