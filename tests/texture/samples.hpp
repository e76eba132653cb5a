#pragma once

#include <opencv2/imgproc.hpp>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/region/mask.hpp"
#include "support/simd.hpp"

/// The image for which the tests hold values from scikit-image 0.26, mahotas 1.4 and
/// PyWavelets 1.9.
inline cv::Mat1b pinned_image() {
  cv::Mat1b image(16, 18);
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      image(y, x) = (x * x * 7 + y * y * 13 + x * y * 5 + x * 3) % 97 + 6 * x + 3 * y;
    }
  }
  return image;
}

/// Noise over the full scale of a pixel type, as a view inside a larger image.
inline cv::Mat noise_image(cv::Size size, int depth, int seed = 1) {
  cv::Mat whole{size + cv::Size{5, 4}, depth};
  const double end = depth == CV_16U ? 65536 : 256;
  cv::RNG(seed * 7919).fill(whole, cv::RNG::UNIFORM, 0, depth == CV_32F ? 1 : end);
  return whole(cv::Rect{{3, 2}, size});
}

/// An ellipse with a hole, which touches all four sides.
inline cv::Mat1b ring_mask(cv::Size size) {
  cv::Mat1b mask = cv::getStructuringElement(cv::MORPH_ELLIPSE, size);
  cv::circle(mask, cv::Point{size / 3}, std::min(size.width, size.height) / 8, 0, cv::FILLED);
  return cv::Mat{mask * 255};
}

/// A wave of amplitude 20 about 100, which runs at an angle from x towards y.
inline cv::Mat1f grating(cv::Size size, double wavelength, double degrees) {
  const cv::Point2d step{std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180)};
  cv::Mat1f image{size};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      image(y, x) = 100 + 20 * std::cos(2 * CV_PI * (x * step.x + y * step.y) / wavelength);
    }
  }
  return image;
}

inline double mirrored_at(const cv::Mat1d& image, int x, int y) {
  return image(cv::borderInterpolate(y, image.rows, cv::BORDER_REFLECT_101),
               cv::borderInterpolate(x, image.cols, cv::BORDER_REFLECT_101));
}

/// The largest difference, whatever the types.
inline double gap(const cv::Mat& a, const cv::Mat& b) {
  REQUIRE(a.size() == b.size());
  REQUIRE(cv::checkRange(a));
  return cv::norm(cv::Mat1d(a), cv::Mat1d(b), cv::NORM_INF);
}

/// For tables printed to seven digits.
inline void check_table(const std::vector<double>& found, const std::vector<double>& table) {
  REQUIRE(found.size() == table.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    INFO("entry " << i);
    CHECK(found[i] == Approx(table[i]).epsilon(1e-5).margin(1e-4));
  }
}
