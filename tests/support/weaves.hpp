#pragma once

#include <cmath>
#include <opencv2/imgproc.hpp>

enum class Weave { grain, stripes, blotches, checks };

/// An 8-bit texture whose brightness, contrast and phase vary with the seed.
inline cv::Mat weave(Weave kind, int seed, int side = 64) {
  cv::RNG random{1000U * (seed + 1) + static_cast<unsigned>(kind)};
  cv::Mat1f values(side, side);
  random.fill(values, cv::RNG::NORMAL, 0, 1);
  const double sigma = kind == Weave::blotches ? 3 : 0.8;
  cv::GaussianBlur(values, values, {}, sigma);
  values *= 3 * sigma;
  const double phase = random.uniform(0.0, 6.0);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      if (kind == Weave::stripes) values(y, x) += 2 * std::sin(x + phase);
      if (kind == Weave::checks) values(y, x) = (x / 8 + y / 8) % 2 == 0 ? 6 : -6;
    }
  }
  const double contrast = random.uniform(8.0, 12.0);
  cv::Mat image;
  values.convertTo(image, CV_8U, contrast, random.uniform(110.0, 150.0));
  return image;
}

/// Where `nicked_weave` puts its nick.
inline cv::Rect nick_of(int seed, int side) {
  cv::RNG random{77U * (seed + 1)};
  return {random.uniform(0, side - 5), random.uniform(0, side - 5), 5, 5};
}

/// The grain, with `depth` added to a square of 5 pixels.
inline cv::Mat nicked_weave(double depth, int seed, int side = 64) {
  cv::Mat image = weave(Weave::grain, seed, side);
  image(nick_of(seed, side)) += depth;
  return image;
}

/// A weave in colour: each of blue, green and red is scaled by its gain.
inline cv::Mat dyed_weave(Weave kind, const cv::Scalar& gains, int seed) {
  cv::Mat image;
  cv::cvtColor(weave(kind, seed), image, cv::COLOR_GRAY2BGR);
  cv::multiply(image, gains, image);
  return image;
}
