#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

#include "blemish/filter/mean.hpp"
#include "blemish/region/mask.hpp"

// How every family of features treats a region: it sees the region's box as the whole image, never
// reads a pixel outside the region, and averages over the region alone.

namespace blemish::detail {

/// Replaces each value outside the mask by a smooth continuation of those inside: the mean of the
/// known values at the finest scale that has any (push-pull; Gortler et al. 1996).
inline void continue_outwards(cv::Mat1f& values, const cv::Mat1b& known) {
  struct Level {
    cv::Mat1f sums, weights;
  };
  std::vector<Level> pyramid(1);
  values.copyTo(pyramid[0].sums, known);
  known.convertTo(pyramid[0].weights, CV_32F, 1.0 / 255);
  while (pyramid.back().sums.total() > 1) {
    const cv::Size half = (pyramid.back().sums.size() + cv::Size{1, 1}) / 2;
    Level coarser;
    cv::resize(pyramid.back().sums, coarser.sums, half, 0, 0, cv::INTER_AREA);
    cv::resize(pyramid.back().weights, coarser.weights, half, 0, 0, cv::INTER_AREA);
    pyramid.push_back(coarser);
  }
  values = cv::Mat1f::zeros(1, 1);
  for (; !pyramid.empty(); pyramid.pop_back()) {
    const auto& [sums, weights] = pyramid.back();
    cv::resize(values, values, sums.size());
    cv::Mat{sums / weights}.copyTo(values, weights > 0);
  }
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
    cv::Mat1f values;
    image.convertTo(values, CV_32F);
    continue_outwards(values, known);
    cv::Mat pixels;
    values.convertTo(pixels, image.depth());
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
