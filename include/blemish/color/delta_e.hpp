#pragma once

#include <algorithm>
#include <cmath>

#include "blemish/color/space.hpp"

// Colour differences, in double precision. CIE94 and CMC weigh by the reference alone, so the order
// of their arguments matters.

namespace blemish {

/// The parametric factors kL, kC and kH. A larger one tolerates more.
struct DeltaE2000Options {
  double lightness = 1;
  double chroma = 1;
  double hue = 1;
};

/// The defaults are those for graphic arts. Textiles use {2, 0.048, 0.014}.
struct DeltaE94Options {
  double lightness = 1;
  double chroma_slope = 0.045;
  double hue_slope = 0.015;
};

/// CMC(l:c). 2:1 is usual for acceptability, and 1:1 for perceptibility.
struct CmcOptions {
  double lightness = 2;
  double chroma = 1;
};

namespace detail {

[[nodiscard]] inline double cos_degrees(double angle) { return std::cos(angle * CV_PI / 180); }
[[nodiscard]] inline double sin_degrees(double angle) { return std::sin(angle * CV_PI / 180); }

/// The distance after the differences in lightness, chroma and hue are divided by their tolerances.
[[nodiscard]] inline double weighted_distance(const Lab& reference, const Lab& sample,
                                              const cv::Vec3d& tolerances) {
  const cv::Vec2d across{sample.a - reference.a, sample.b - reference.b};
  const double in_chroma = chroma(sample) - chroma(reference);
  const double in_hue = std::sqrt(std::max(across.dot(across) - in_chroma * in_chroma, 0.0));
  return cv::norm(cv::Vec3d{(sample.l - reference.l) / tolerances[0], in_chroma / tolerances[1],
                            in_hue / tolerances[2]});
}

}  // namespace detail

/// The straight distance in L*a*b*.
[[nodiscard]] inline double delta_e_76(const Lab& reference, const Lab& sample) {
  return cv::norm(
      cv::Vec3d{sample.l - reference.l, sample.a - reference.a, sample.b - reference.b});
}

/// CIE 116-1995.
[[nodiscard]] inline double delta_e_94(const Lab& reference, const Lab& sample,
                                       const DeltaE94Options& options = {}) {
  const double c = chroma(reference);
  return detail::weighted_distance(
      reference, sample,
      {options.lightness, 1 + options.chroma_slope * c, 1 + options.hue_slope * c});
}

/// Clarke, McDonald and Rigg 1984. It jumps slightly where the reference's hue is 164 or 345
/// degrees, and where its L* is 16.
[[nodiscard]] inline double delta_e_cmc(const Lab& reference, const Lab& sample,
                                        const CmcOptions& options = {}) {
  const double c = chroma(reference);
  const double h = hue_degrees(reference);
  const double s_l =
      reference.l < 16 ? 0.511 : 0.040975 * reference.l / (1 + 0.01765 * reference.l);
  const double s_c = 0.0638 * c / (1 + 0.0131 * c) + 0.638;
  const double f = c * c / std::sqrt(c * c * c * c + 1900);
  const double t = h >= 164 && h <= 345 ? 0.56 + std::abs(0.2 * detail::cos_degrees(h + 168))
                                        : 0.36 + std::abs(0.4 * detail::cos_degrees(h + 35));
  return detail::weighted_distance(
      reference, sample, {options.lightness * s_l, options.chroma * s_c, s_c * (f * t + 1 - f)});
}

/// CIEDE2000, as set out by Sharma, Wu and Dalal 2005. It jumps where the two hues are opposite.
[[nodiscard]] inline double delta_e_2000(const Lab& reference, const Lab& sample,
                                         const DeltaE2000Options& options = {}) {
  using detail::cos_degrees;
  using detail::sin_degrees;
  const auto vividness = [](double c) {
    const double power = c * c * c * c * c * c * c;
    return std::sqrt(power / (power + 6103515625.0));  // 25^7
  };
  const double stretch = 1.5 - vividness((chroma(reference) + chroma(sample)) / 2) / 2;
  const Lab one{reference.l, reference.a * stretch, reference.b};
  const Lab two{sample.l, sample.a * stretch, sample.b};

  // Hues that are opposite but for rounding count as 180 degrees apart, as in the published table.
  double turn = hue_degrees(two) - hue_degrees(one);
  if (std::abs(turn) > 180 + 1e-11) turn -= std::copysign(360.0, turn);
  const double h = std::fmod(hue_degrees(one) + turn / 2 + 360, 360);
  const double c = (chroma(one) + chroma(two)) / 2;
  const double from_middle = (one.l + two.l) / 2 - 50;

  const double t = 1 - 0.17 * cos_degrees(h - 30) + 0.24 * cos_degrees(2 * h) +
                   0.32 * cos_degrees(3 * h + 6) - 0.20 * cos_degrees(4 * h - 63);
  const double s_l =
      1 + 0.015 * from_middle * from_middle / std::sqrt(20 + from_middle * from_middle);
  const double from_blue = (h - 275) / 25;
  const double rotation = -2 * vividness(c) * sin_degrees(60 * std::exp(-from_blue * from_blue));

  const double in_lightness = (two.l - one.l) / (options.lightness * s_l);
  const double in_chroma = (chroma(two) - chroma(one)) / (options.chroma * (1 + 0.045 * c));
  const double in_hue = 2 * std::sqrt(chroma(one) * chroma(two)) * sin_degrees(turn / 2) /
                        (options.hue * (1 + 0.015 * c * t));
  return std::sqrt(in_lightness * in_lightness + in_chroma * in_chroma + in_hue * in_hue +
                   rotation * in_chroma * in_hue);
}

}  // namespace blemish
