#include "blemish/detect/surface/lighting.hpp"

#include <array>

#include "blemish/core/statistics.hpp"
#include "core/least_squares.hpp"

namespace blemish::surface {
namespace {

/// The powers of u and v: a plane, a quadric, what else a lens does, and the rest of a quartic.
constexpr std::array<std::array<int, 2>, 15> lighting_powers{{{0, 0},
                                                              {1, 0},
                                                              {0, 1},
                                                              {2, 0},
                                                              {1, 1},
                                                              {0, 2},
                                                              {4, 0},
                                                              {2, 2},
                                                              {0, 4},
                                                              {3, 0},
                                                              {2, 1},
                                                              {1, 2},
                                                              {0, 3},
                                                              {3, 1},
                                                              {1, 3}}};
constexpr int plane_terms = 3;
constexpr int quadric_terms = 6;
constexpr int lens_terms = 9;
constexpr int quartic_terms = lighting_powers.size();

/// Fits so many terms, with Tukey's biweight on the errors of an earlier fit. A small part is too
/// small to tell a bend from a stain, and keeps the earlier fit.
cv::Mat1d refit(const cv::Mat1d& design, const cv::Mat1d& values, const cv::Mat1d& earlier,
                int terms, double least_reach) {
  if (terms * 50 > values.rows) return earlier;
  cv::Mat1d weights = values - predict(design, earlier);
  const double reach = 4 * robust_sigma<double>(weights) + least_reach;
  for (double& weight : weights) {
    const double closeness = std::max(1 - weight * weight / (reach * reach), 0.0);
    weight = closeness * closeness;
  }
  return least_squares(design.colRange(0, terms), values, weights);
}

}  // namespace

Lighting::Lighting(const PixelSample& sample, const cv::Rect& box, double brightness)
    : scale_(2.0 / box.width, 2.0 / box.height),
      offset_(-1 - box.x * scale_.x, -1 - box.y * scale_.y) {
  const auto count = static_cast<int>(sample.values.size());
  cv::Mat1d values(count, 1);
  cv::Mat1d design(count, quartic_terms);
  const auto powers_of = [](double x) {
    return std::array{1.0, x, x * x, x * x * x, x * x * x * x};
  };
  for (int row = 0; row < count; ++row) {
    const auto u = powers_of(sample.places[row].x * scale_.x + offset_.x);
    const auto v = powers_of(sample.places[row].y * scale_.y + offset_.y);
    values(row) = sample.values[row];
    for (int term = 0; term < quartic_terms; ++term) {
      design(row, term) = u[lighting_powers[term][0]] * v[lighting_powers[term][1]];
    }
  }

  // The surface gains freedom step by step, so that a large stain is shut out before the fit can
  // bend to it.
  const auto grow = [&](cv::Mat1d fit, std::initializer_list<int> steps) {
    for (const int terms : steps) fit = refit(design, values, fit, terms, 1e-3 * brightness);
    return fit;
  };
  const cv::Mat1d plane = grow(cv::Mat1d(1, 1, median(sample.values)), {plane_terms});
  const cv::Mat1d lens = grow(plane, {quadric_terms, quadric_terms, lens_terms, lens_terms});
  const cv::Mat1d quartic = grow(lens, {quartic_terms, quartic_terms});

  // A soft stain is as smooth as lighting, but light neither dips in the middle nor strays far from
  // what a lens does.
  const double most = 0.1 * brightness;
  const cv::Mat1d by_lens = predict(design, lens);
  const bool dips = cv::mean(by_lens)[0] - lens(0) > most;
  const bool strays = cv::norm(predict(design, quartic), by_lens, cv::NORM_INF) > most;
  const cv::Mat1d& bent = strays ? lens : quartic;
  const cv::Mat1d& chosen = dips ? plane : bent;
  for (int term = 0; term < chosen.rows; ++term) {
    terms_(lighting_powers[term][0], lighting_powers[term][1]) = chosen(term);
  }
}

}  // namespace blemish::surface
