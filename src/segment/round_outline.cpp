#include <algorithm>
#include <complex>
#include <numbers>
#include <opencv2/imgproc.hpp>
#if __has_include(<opencv2/geometry.hpp>)
#include <opencv2/geometry.hpp>
#endif

#include "blemish/core/image.hpp"
#include "blemish/region/morphology.hpp"
#include "segment/outline.hpp"

namespace blemish::outline {
namespace {

std::complex<double> turn_of(const cv::RotatedRect& ellipse) {
  return std::polar(1.0, ellipse.angle * std::numbers::pi / 180);
}

/// How far a pixel lies outside an ellipse, to first order.
double distance_outside(const cv::RotatedRect& ellipse, cv::Point2f pixel) {
  const std::complex<double> offset(pixel.x - ellipse.center.x, pixel.y - ellipse.center.y);
  const auto upright = offset * std::conj(turn_of(ellipse));
  const cv::Size2d radii = ellipse.size / 2.0F;
  const cv::Point2d unit{upright.real() / radii.width, upright.imag() / radii.height};
  return (unit.dot(unit) - 1) / (2 * std::hypot(unit.x / radii.width, unit.y / radii.height));
}

}  // namespace

std::optional<Outline> fit_ellipse(const Edge& edge) {
  const auto is_cut = [&](cv::Point pixel) { return edge.is_cut(pixel); };
  std::vector<cv::Point> seen = edge.pixels;
  std::erase_if(seen, is_cut);

  // The hull steps over chips, so the first fit is not drawn into them.
  std::vector<cv::Point> sound;
  cv::convexHull(edge.pixels, sound);
  std::erase_if(sound, is_cut);
  cv::RotatedRect ellipse;
  for (int round = 0; round < 3; ++round) {
    if (sound.size() < 8) return std::nullopt;
    ellipse = cv::fitEllipse(sound);
    const double tolerance = 1.5 + 0.001 * ellipse.size.height;
    sound.clear();
    std::ranges::copy_if(seen, std::back_inserter(sound), [&](cv::Point pixel) {
      return std::abs(distance_outside(ellipse, pixel)) <= tolerance;
    });
  }
  if (sound.size() * 10 < seen.size() * 6 || !(ellipse.size.height < limits::image_side)) {
    return std::nullopt;
  }

  double squares = 0;
  for (const cv::Point pixel : sound) squares += std::pow(distance_outside(ellipse, pixel), 2);
  std::vector<cv::Point2d> points;
  for (int step = 0; step < 720; ++step) {
    const auto unit = std::polar(0.5, step * std::numbers::pi / 360);
    const auto point = std::complex{unit.real() * (ellipse.size.width + 1),
                                    unit.imag() * (ellipse.size.height + 1)} *
                       turn_of(ellipse);
    points.emplace_back(ellipse.center.x + point.real(), ellipse.center.y + point.imag());
  }
  return Outline{.inside = polygon(points), .roughness_px = std::sqrt(squares / std::ssize(sound))};
}

Outline fit_hull(const Edge& edge) {
  std::vector<cv::Point2f> corners;
  for (const cv::Point2f pixel : edge.pixels) {
    // Where the frame cuts the part, the hull goes on past it.
    const float reach = edge.is_cut(pixel) ? 1.5F : 0.25F;
    for (const float x : {-reach, reach}) {
      for (const float y : {-reach, reach}) corners.push_back(pixel + cv::Point2f{x, y});
    }
  }
  std::vector<cv::Point2f> hull;
  cv::convexHull(corners, hull);
  return {.inside = polygon({hull.begin(), hull.end()})};
}

}  // namespace blemish::outline
