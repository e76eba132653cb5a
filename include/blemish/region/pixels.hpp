#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/region/morphology.hpp"

// Grey values under a region. What lies outside the image is left out.

namespace blemish {

/// Zero if the region holds no pixel of the image.
[[nodiscard]] inline double mean_grey(const cv::Mat& image, const Region& region) {
  validate_grey(image);
  const Region inside = region & bounds(image);
  return visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    double sum = 0;
    for (const Run& run : inside.runs()) {
      const auto* const first = image.ptr<Pixel>(run.y, run.begin);
      sum = std::reduce(first, first + run.length(), sum, std::plus<double>{});
    }
    return inside.empty() ? 0 : sum / static_cast<double>(inside.area_px());
  });
}

/// The region's mean grey level minus that of a ring 3 to 6 pixels away from it and within `roi`.
/// Zero if there is no such ring.
[[nodiscard]] inline double contrast(const cv::Mat& image, const Region& region,
                                     const Roi& roi = {}) {
  Region ring =
      (dilate(region, rectangle({13, 13})) - dilate(region, rectangle({5, 5}))) & bounds(image);
  if (roi) ring = ring & *roi;
  return ring.empty() ? 0 : mean_grey(image, region) - mean_grey(image, ring);
}

/// Every pixel of a small region, or about `count` that are spread evenly over a larger one.
[[nodiscard]] inline std::vector<cv::Point> sample_places(const Region& region, int count) {
  const double stride = std::max(static_cast<double>(region.area_px()) / count, 1.0);
  std::vector<cv::Point> places;
  std::int64_t passed = 0;
  std::int64_t next = 0;
  for (const Run& run : region.runs()) {
    for (passed += run.length(); next < passed;) {
      places.emplace_back(run.end - static_cast<int>(passed - next), run.y);
      // Golden-ratio jitter keeps the sample out of step with any pattern.
      const auto taken = static_cast<double>(places.size());
      const double jitter = taken * 0.6180339887 - cvFloor(taken * 0.6180339887);
      next = std::max(next + 1, static_cast<std::int64_t>((taken + jitter) * stride));
    }
  }
  return places;
}

struct PixelSample {
  std::vector<cv::Point> places;
  std::vector<float> values;
};

/// The grey values at `sample_places`.
[[nodiscard]] inline PixelSample sample_pixels(const cv::Mat& image, const Region& region,
                                               int count) {
  validate_grey(image);
  PixelSample sample{sample_places(region & bounds(image), count), {}};
  visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    for (const cv::Point& place : sample.places) sample.values.push_back(image.at<Pixel>(place));
  });
  return sample;
}

}  // namespace blemish
