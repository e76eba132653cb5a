#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <optional>

// Single colours, in double precision. Nothing is clipped to a gamut.

namespace blemish {

/// Linear light, in which 1 is full scale.
struct Rgb {
  double r = 0;
  double g = 0;
  double b = 0;
};

/// CIE 1931 tristimulus values, in which a perfect white has y = 1.
struct Xyz {
  double x = 0;
  double y = 0;
  double z = 0;
};

/// CIE 1976 L*a*b*: lightness from 0 to 100, green to red, and blue to yellow.
struct Lab {
  double l = 0;
  double a = 0;
  double b = 0;
};

inline constexpr Xyz d65{0.3127 / 0.3290, 1, 0.3583 / 0.3290};  ///< The white of sRGB.
inline constexpr Xyz d50{0.9642, 1, 0.8249};  ///< The white of ICC profiles and most charts.

/// How pixel values stand for light.
enum class Encoding { srgb, linear };

/// What the pixels of a camera mean. The default is sRGB.
struct ColorSpace {
  Encoding encoding = Encoding::srgb;
  /// The pixel value of full scale, such as 4095. Left out, it is 255, 65535, or 1 for floats.
  std::optional<double> full_scale{};
  /// From linear red, green and blue, in that order.
  cv::Matx33d to_xyz{0.4123907992659593, 0.3575843393838780, 0.1804807884018343,
                     0.2126390058715103, 0.7151686787677560, 0.0721923153607337,
                     0.0193308187155918, 0.1191947797946260, 0.9505321522496607};
  Xyz white = d65;  ///< What has L* = 100 and a* = b* = 0.
};

/// The constants of the two curves, each a power with a straight foot.
namespace curve {

inline constexpr double srgb_knee = 0.04045;  ///< As an encoded value.
inline constexpr double srgb_slope = 12.92;
inline constexpr double srgb_offset = 0.055;
inline constexpr double lab_knee = 6.0 / 29;  ///< As a cube root.
inline constexpr double lab_slope = 1 / (3 * lab_knee * lab_knee);
inline constexpr double lab_offset = 4.0 / 29;

}  // namespace curve

/// IEC 61966-2-1. Both sides run from 0 to 1.
[[nodiscard]] inline double srgb_to_linear(double encoded) {
  if (encoded <= curve::srgb_knee) return encoded / curve::srgb_slope;
  return std::pow((encoded + curve::srgb_offset) / (1 + curve::srgb_offset), 2.4);
}

[[nodiscard]] inline double linear_to_srgb(double linear) {
  if (linear <= curve::srgb_knee / curve::srgb_slope) return linear * curve::srgb_slope;
  return (1 + curve::srgb_offset) * std::pow(linear, 1 / 2.4) - curve::srgb_offset;
}

/// The linear light of an encoded share of full scale.
[[nodiscard]] inline double to_linear(double encoded, Encoding encoding) {
  return encoding == Encoding::srgb ? srgb_to_linear(encoded) : encoded;
}

[[nodiscard]] inline Xyz operator*(const cv::Matx33d& matrix, const Xyz& color) {
  const cv::Vec3d product = matrix * cv::Vec3d{color.x, color.y, color.z};
  return {product[0], product[1], product[2]};
}

[[nodiscard]] inline Xyz to_xyz(const Rgb& color, const ColorSpace& space = {}) {
  return space.to_xyz * Xyz{color.r, color.g, color.b};
}

[[nodiscard]] inline Rgb to_rgb(const Xyz& color, const ColorSpace& space = {}) {
  const auto [r, g, b] = space.to_xyz.inv() * color;
  return {r, g, b};
}

[[nodiscard]] inline Lab to_lab(const Xyz& color, const Xyz& white = d65) {
  const auto compress = [](double share) {
    const double root = std::cbrt(share);
    return root > curve::lab_knee ? root : share * curve::lab_slope + curve::lab_offset;
  };
  const double y = compress(color.y / white.y);
  return {116 * y - 16, 500 * (compress(color.x / white.x) - y),
          200 * (y - compress(color.z / white.z))};
}

[[nodiscard]] inline Xyz to_xyz(const Lab& color, const Xyz& white = d65) {
  const auto expand = [](double root) {
    return root > curve::lab_knee ? root * root * root
                                  : (root - curve::lab_offset) / curve::lab_slope;
  };
  const double y = (color.l + 16) / 116;
  return {white.x * expand(y + color.a / 500), white.y * expand(y),
          white.z * expand(y - color.b / 200)};
}

[[nodiscard]] inline Lab to_lab(const Rgb& color, const ColorSpace& space = {}) {
  return to_lab(to_xyz(color, space), space.white);
}

[[nodiscard]] inline Rgb to_rgb(const Lab& color, const ColorSpace& space = {}) {
  return to_rgb(to_xyz(color, space.white), space);
}

/// C*, the distance from the grey axis.
[[nodiscard]] inline double chroma(const Lab& color) {
  return std::sqrt(color.a * color.a + color.b * color.b);
}

/// From 0 (red) through 90 (yellow) to 360. Zero for a grey.
[[nodiscard]] inline double hue_degrees(const Lab& color) {
  if (color.a == 0 && color.b == 0) return 0;
  const double angle = std::atan2(color.b, color.a) * 180 / CV_PI;
  return angle < 0 ? angle + 360 : angle;
}

/// Bradford's chromatic adaptation: the matrix that takes XYZ seen under one white to the XYZ that
/// looks the same under another.
[[nodiscard]] inline cv::Matx33d bradford(const Xyz& from, const Xyz& to) {
  const cv::Matx33d cones{0.8951, 0.2664, -0.1614, -0.7502, 1.7135,
                          0.0367, 0.0389, -0.0685, 1.0296};
  const Xyz before = cones * from;
  const Xyz after = cones * to;
  return cones.inv() *
         cv::Matx33d::diag({after.x / before.x, after.y / before.y, after.z / before.z}) * cones;
}

/// The same pixels, measured against another white.
[[nodiscard]] inline ColorSpace adapted(ColorSpace space, const Xyz& white) {
  space.to_xyz = bradford(space.white, white) * space.to_xyz;
  space.white = white;
  return space;
}

/// The space in which each linear channel is first multiplied by its gain.
[[nodiscard]] inline ColorSpace with_gains(ColorSpace space, const Rgb& gains) {
  space.to_xyz = space.to_xyz * cv::Matx33d::diag({gains.r, gains.g, gains.b});
  return space;
}

}  // namespace blemish
