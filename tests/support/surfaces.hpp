#pragma once

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "blemish/inspect/inspector.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/region/morphology.hpp"

/// Plain scenes with defects put in by hand, which owe nothing to the board generator.
namespace surfaces {

inline cv::Mat1b noisy(cv::Size size, double level, double sigma, int seed = 1) {
  cv::Mat1b image(size);
  cv::RNG(seed).fill(image, cv::RNG::NORMAL, level, sigma);
  return image;
}

inline void shift(cv::Mat image, const blemish::Region& region, const cv::Scalar& by) {
  cv::add(image, by, image, blemish::to_mask(region, image.size()));
}

inline blemish::Region spot(cv::Point centre, double radius) {
  return blemish::translate(blemish::disc(radius), centre);
}

inline blemish::Region turned_box(cv::Point2f centre, cv::Size2f size, float angle_deg) {
  std::array<cv::Point2f, 4> corners;
  cv::RotatedRect{centre, size, angle_deg}.points(corners.data());
  return blemish::polygon({corners.begin(), corners.end()});
}

/// A 480x400 picture of a part, with sensor noise.
inline cv::Mat1b on_conveyor(const blemish::Region& part, double level = 180, double conveyor = 20,
                             int seed = 1) {
  cv::Mat1b image = noisy({480, 400}, conveyor, 2, seed);
  shift(image, part, level - conveyor);
  return image;
}

inline double iou(const blemish::Region& a, const blemish::Region& b) {
  return static_cast<double>((a & b).area_px()) / static_cast<double>((a | b).area_px());
}

inline std::string names(const blemish::Report& report) {
  std::vector<std::string> sorted(report.defects.size());
  std::ranges::transform(report.defects, sorted.begin(), &blemish::Defect::class_name);
  std::ranges::sort(sorted);
  std::string joined;
  for (const std::string& name : sorted) joined += (joined.empty() ? "" : " ") + name;
  return joined;
}

}  // namespace surfaces
