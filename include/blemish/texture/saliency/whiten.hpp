#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "blemish/texture/saliency/scene.hpp"

namespace blemish::detail {

/// The levels less their least-squares plane, continued smoothly outside the region. A slope would
/// make a crease where it is mirrored or continued.
[[nodiscard]] inline cv::Mat1f levelled(const Scene& scene) {
  const cv::Point centre{scene.levels.size() / 2};
  const auto terms = [&](int x, int y) { return cv::Vec3d(1, x - centre.x, y - centre.y); };
  cv::Matx33d normal;
  cv::Vec3d moments;
  for (const Run& run : scene.patch.region.runs()) {
    for (int x = run.begin; x < run.end; ++x) {
      const cv::Vec3d term = terms(x, run.y);
      normal += term * term.t();
      moments += term * scene.levels(run.y, x);
    }
  }
  const cv::Vec3d plane = normal.solve(moments, cv::DECOMP_SVD);
  cv::Mat1f level = scene.levels.clone();
  for (const Run& run : scene.patch.region.runs()) {
    for (int x = run.begin; x < run.end; ++x) level(run.y, x) -= plane.dot(terms(x, run.y));
  }
  return scene.filled(level);
}

/// Adds rows that fade from the mirror image of the last rows to that of the first, so that the
/// DFT meets no step where it wraps around, and has a length at which it is fast.
[[nodiscard]] inline cv::Mat1f looped_rows(const cv::Mat1f& image) {
  constexpr int least_fade = 32;
  const int length = cv::getOptimalDFTSize(image.rows + std::min(image.rows - 1, least_fade));
  const auto mirrored = [&](int y) {
    return image.row(cv::borderInterpolate(y, image.rows, cv::BORDER_REFLECT_101));
  };
  cv::Mat1f loop(length, image.cols);
  image.copyTo(loop.rowRange(0, image.rows));
  for (int y = image.rows; y < length; ++y) {
    const double progress = (y - image.rows + 0.5) / (length - image.rows);
    const double share = (1 + std::cos(std::numbers::pi * progress)) / 2;
    cv::addWeighted(mirrored(y), share, mirrored(y - length), 1 - share, 0, loop.row(y));
  }
  return loop;
}

/// IDFT(F / envelope(|F|)) without its mean, where F is the spectrum of the scene.
template <class Envelope>
[[nodiscard]] cv::Mat1f whitened(const Scene& scene, const Envelope& envelope) {
  const cv::Mat1f loop = looped_rows(cv::Mat{looped_rows(cv::Mat{levelled(scene).t()}).t()});
  cv::Mat2f spectrum;
  cv::dft(loop, spectrum, cv::DFT_COMPLEX_OUTPUT);
  spectrum(0, 0) = {0, 0};

  // Far above the rounding errors of levels from 0 to 1, which whitening would raise to a pattern.
  const float least = 1e-5 * std::sqrt(loop.total());
  cv::Mat1f amplitude(loop.size());
  std::transform(spectrum[0], spectrum[0] + spectrum.total(), amplitude[0],
                 [&](const cv::Vec2f& wave) { return std::max(std::sqrt(wave.dot(wave)), least); });
  // The missing mean must not dent the envelope of its neighbours.
  amplitude(0, 0) = std::max(amplitude(0, 1 % loop.cols), amplitude(1 % loop.rows, 0));

  const cv::Mat1f& divisor = envelope(amplitude);
  std::transform(spectrum[0], spectrum[0] + spectrum.total(), divisor[0], spectrum[0],
                 [](const cv::Vec2f& wave, float by) { return wave / by; });
  cv::Mat1f white;
  cv::idft(spectrum, white, cv::DFT_REAL_OUTPUT | cv::DFT_SCALE);
  return white(bounds(scene.levels));
}

}  // namespace blemish::detail
