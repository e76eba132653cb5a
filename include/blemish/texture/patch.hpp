#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

#include "blemish/filter/mean.hpp"
#include "blemish/region/mask.hpp"

// How every family of features treats a region: it sees the region's box as the whole image, never
// reads a pixel outside the region, and averages over the region alone.

namespace blemish::detail {

/// A smooth image that continues the `known` pixels: each value is the mean of those at the finest
/// scale that has any near it (push-pull; Gortler et al. 1996).
[[nodiscard]] inline cv::Mat continuation(const cv::Mat& image, const cv::Mat1b& known) {
  const auto pyramid = [&](const cv::Mat& base) {
    std::vector<cv::Mat> levels(1);
    base.convertTo(levels[0], CV_32F);
    cv::buildPyramid(levels[0], levels, cvCeil(std::log2(std::max(image.cols, image.rows))));
    return std::vector(levels.begin() + 1, levels.end());
  };
  cv::Mat result = cv::Mat::zeros(image.size(), image.type());
  image.copyTo(result, known);
  const std::vector<cv::Mat> sums = pyramid(result);
  const std::vector<cv::Mat> weights = pyramid(known);
  cv::Mat values = cv::Mat1f::zeros(1, 1);
  for (std::size_t level = sums.size(); level-- > 0;) {
    cv::resize(values, values, sums[level].size());
    cv::divide(sums[level], weights[level], sums[level], 255);
    sums[level].copyTo(values, weights[level] > 0);
  }
  values.convertTo(values, image.depth());
  cv::resize(values, result, image.size());
  return result;
}

/// The pixels that features describe.
struct Patch {
  cv::Size whole;  ///< The size of the image.
  cv::Rect box;    ///< The patch's place in it.
  cv::Mat image;   ///< The pixels in `box`.
  Roi roi;         ///< Within `box`; unset if it is all of it.
  Region region;   ///< The same, but always set.

  Patch(const cv::Mat& source, const Roi& within) {
    validate_grey(source);
    const Workspace space{source, within, 0};
    require(!space.box.empty(), "the region holds no pixel of the image");
    whole = source.size();
    box = space.box;
    image = space.image;
    roi = space.roi;
    region = roi ? *roi : Region{bounds(image)};
    if (image.depth() == CV_32F) require_moderate();
  }

  /// A grey level from inside the region.
  [[nodiscard]] float first_pixel() const {
    const Run& run = region.runs().front();
    return visit_pixel_type(
        image, [&]<class Pixel>(Pixel) -> float { return image.at<Pixel>(run.y, run.begin); });
  }

  /// The pixels, with those outside the region replaced by a continuation of those inside.
  [[nodiscard]] cv::Mat filled() const {
    if (!roi) return image;
    const cv::Mat known = to_mask(region, image.size());
    cv::Mat pixels = continuation(image, known);
    image.copyTo(pixels, known);
    return pixels;
  }

  /// A map of the box as a map of the image, which is zero outside the region.
  [[nodiscard]] cv::Mat placed(const cv::Mat& map) const {
    if (!roi && box.size() == whole) return map;
    cv::Mat all = cv::Mat::zeros(whole, map.type());
    map.copyTo(all(box), to_mask(region, box.size()));
    return all;
  }

  /// The mean of a map that is never negative, over the region's pixels in each window.
  [[nodiscard]] cv::Mat1f pooled(const cv::Mat1f& map, cv::Size window) const {
    if (window == cv::Size{1, 1}) return map;
    cv::Mat means = mean(map, {window}, roi);
    cv::max(means, 0, means);  // Running sums can end just below zero.
    return means;
  }

 private:
  void require_moderate() const {
    constexpr float largest = 1e12F;  // Sums of squares must stay finite.
    int wild = 0;
    for (const Run& run : region.runs()) {
      const auto* const row = image.ptr<float>(run.y);
      for (int x = run.begin; x < run.end; ++x) wild += std::abs(row[x]) <= largest ? 0 : 1;
    }
    require(wild == 0, "image holds a NaN, an infinity or a value beyond ", largest);
  }
};

/// Throws unless `least <= value <= most`.
template <class Number>
void require_between(const char* name, Number value, double least, double most) {
  require(value >= least && value <= most, name, " must be from ", least, " to ", most, ", but is ",
          value);
}

}  // namespace blemish::detail
