#pragma once

#include <opencv2/core.hpp>

#include "blemish/core/image.hpp"
#include "blemish/region/mask.hpp"

/// A random image, window and region of interest, with the window's sums found the slow way.
struct WindowCase {
  cv::Mat image;  ///< A view inside a larger image.
  cv::Size window;
  blemish::Roi roi;
  double full_scale;
  cv::Mat1b inside;
  cv::Mat1d values, counts, sums, squares;

  WindowCase(int depth, int seed) : full_scale(depth == CV_16U ? 65535 : 255) {
    cv::RNG rng(seed * 7919);
    const cv::Size size{rng.uniform(1, seed % 4 == 0 ? 9 : 150), rng.uniform(1, 20)};
    const int widest = seed % 5 == 0 ? 60 : 9;
    window = {2 * rng.uniform(0, widest) + 1, 2 * rng.uniform(0, 12) + 1};
    cv::Mat whole{size + cv::Size{5, 4}, depth};
    rng.fill(whole, cv::RNG::UNIFORM, 0, full_scale + 1);
    image = whole(cv::Rect{{3, 2}, size});
    image.convertTo(values, CV_64F);

    inside = cv::Mat1b{size, 255};
    if (seed % 3 == 0) {
      rng.fill(inside, cv::RNG::UNIFORM, 0, 4);
      inside.colRange(0, size.width / 3) = 0;
      roi = blemish::from_mask(inside);
    }
    for (cv::Mat1d* total : {&counts, &sums, &squares}) *total = cv::Mat1d::zeros(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) add_window(y, x);
    }
  }

 private:
  void add_window(int y, int x) {
    for (int row = y - window.height / 2; row <= y + window.height / 2; ++row) {
      for (int column = x - window.width / 2; column <= x + window.width / 2; ++column) {
        const cv::Point at{cv::borderInterpolate(column, image.cols, cv::BORDER_REFLECT_101),
                           cv::borderInterpolate(row, image.rows, cv::BORDER_REFLECT_101)};
        if (inside(at) == 0) continue;
        counts(y, x) += 1;
        sums(y, x) += values(at);
        squares(y, x) += values(at) * values(at);
      }
    }
  }
};
