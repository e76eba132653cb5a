#include "blemish/detect/surface/lighting.hpp"

#include "blemish/core/statistics.hpp"
#include "core/least_squares.hpp"

namespace blemish::surface {

Lighting::Lighting(const PixelSample& sample, const cv::Rect& box)
    : scale_(2.0 / box.width, 2.0 / box.height),
      offset_(-1 - box.x * scale_.x, -1 - box.y * scale_.y) {
  constexpr auto terms_up_to = [](int degree) { return (degree + 1) * (degree + 2) / 2; };
  const auto count = static_cast<int>(sample.values.size());
  const cv::Mat1d values(cv::Mat(sample.values).reshape(1, count));
  cv::Mat1d design(count, terms_up_to(4));
  for (int row = 0; row < count; ++row) {
    const double u = sample.places[row].x * scale_.x + offset_.x;
    const double v = sample.places[row].y * scale_.y + offset_.y;
    double* const term = design[row];
    term[0] = 1;
    for (int degree = 1, at = 1; degree <= 4; ++degree, ++at) {
      for (int k = 0; k < degree; ++k, ++at) term[at] = term[at - degree] * u;
      term[at] = term[at - degree - 1] * v;
    }
  }

  // The surface gains freedom step by step, so that a large stain is shut out before the fit can
  // bend to it. A small part is too small to tell a bend from a stain.
  cv::Mat1d fitted(1, 1, median(sample.values));
  cv::Mat1d weights(count, 1);
  for (const int degree : {1, 2, 2, 2, 4, 4}) {
    if (terms_up_to(degree) * 50 > count) break;
    const cv::Mat1d errors = values - predict(design, fitted);
    const double reach = 4 * robust_sigma<double>(errors) + 1e-3 * std::abs(fitted(0)) + 1e-12;
    for (int row = 0; row < count; ++row) {
      const double closeness = std::max(1 - errors(row) * errors(row) / (reach * reach), 0.0);
      weights(row) = closeness * closeness;  // Tukey's biweight.
    }
    fitted = least_squares(design.colRange(0, terms_up_to(degree)), values, weights);
  }
  for (int degree = 0, at = 0; at < fitted.rows; ++degree) {
    for (int k = 0; k <= degree; ++k) terms_(degree - k, k) = fitted(at++);
  }
}

}  // namespace blemish::surface
