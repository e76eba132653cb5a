#pragma once

#include <opencv2/core.hpp>

#include "blemish/learn/examples.hpp"

inline cv::Mat1f normal_rows(int rows, int features, std::uint64_t seed) {
  cv::Mat1f values(rows, features);
  cv::RNG{seed}.fill(values, cv::RNG::NORMAL, 0, 1);
  return values;
}

/// Unit Gaussians in turn. That of class c lies `distance` along feature c.
inline blemish::Examples clouds(int rows, int features, int classes, float distance,
                                std::uint64_t seed) {
  blemish::Examples examples{.rows = normal_rows(rows, features, seed)};
  for (int row = 0; row < rows; ++row) {
    examples.classes.push_back(row % classes);
    examples.rows(row, row % classes) += distance;
  }
  return examples;
}

inline double largest_difference(const cv::Mat& a, const cv::Mat& b) {
  return cv::checkRange(a) && cv::checkRange(b) ? cv::norm(a, b, cv::NORM_INF) : HUGE_VAL;
}

/// The largest difference between what `work` gives on one thread and on three.
template <class Work>
double difference_by_threads(const Work& work) {
  const int before = cv::getNumThreads();
  cv::setNumThreads(1);
  const cv::Mat serial = work();
  cv::setNumThreads(3);
  const cv::Mat parallel = work();
  cv::setNumThreads(before);
  return largest_difference(serial, parallel);
}
