#pragma once

#include "blemish/color/delta_e.hpp"
#include "blemish/color/full_scale.hpp"
#include "blemish/core/error.hpp"
#include "blemish/correct/chart.hpp"

// A slow, obvious camera.

namespace blemish {

/// Linear BGR, as floats.
inline cv::Mat plain_light(cv::Size size, const Rgb& color) {
  return {size, CV_32FC3, cv::Scalar{color.b, color.g, color.r}};
}

/// Light that falls off to 60% at the left and right edges.
inline cv::Mat vignetted(const cv::Mat& light) {
  cv::Mat dimmed = light.clone();
  for (int x = 0; x < light.cols; ++x)
    dimmed.col(x) *= 1 - 0.4 * std::pow(2.0 * x / (light.cols - 1) - 1, 2);
  return dimmed;
}

/// Adds noise to the linear light, and encodes, clips and rounds it.
inline cv::Mat photograph(const cv::Mat& light, int depth, const ColorSpace& space, double noise,
                          int seed = 0) {
  cv::RNG random(seed + 1);
  cv::Mat values = light.clone();
  for (float& value : cv::Mat1f(values.reshape(1))) {
    const double noisy = std::clamp(value + random.gaussian(noise), 0.0, 1.0);
    value = space.encoding == Encoding::srgb ? linear_to_srgb(noisy) : noisy;
  }
  values.convertTo(values, depth, full_scale(depth, space));
  return values;
}

/// A chart of 6x4 made-up colours.
inline Chart made_up_chart() {
  cv::RNG random{4};
  Chart chart;
  for (int index = 0; index < 24; ++index) {
    const Rgb color{random.uniform(0.03, 0.7), random.uniform(0.03, 0.7),
                    random.uniform(0.03, 0.7)};
    chart.patches.push_back({text("patch ", index + 1), to_lab(color, adapted({}, d50))});
  }
  return chart;
}

/// A camera whose channels overlap, and whose lamp is warm.
inline ColorSpace muddy_camera(Encoding encoding) {
  ColorSpace camera{.encoding = encoding};
  camera.to_xyz =
      camera.to_xyz * cv::Matx33d{0.85, 0.2, 0.03, 0.1, 0.75, 0.1, 0.02, 0.18, 0.55}.inv();
  return camera;
}

/// The light of a chart as the camera sees it, in cells of 30 pixels with black bars.
inline cv::Mat chart_light(const Chart& chart, const ColorSpace& camera) {
  cv::Mat light = plain_light(chart.grid * 30, {0.01, 0.01, 0.01});
  for (int index = 0; index < chart.grid.area(); ++index) {
    const Rgb seen = to_rgb(chart.patches[index].color, adapted(camera, chart.white));
    const cv::Rect cell{index % chart.grid.width * 30 + 3, index / chart.grid.width * 30 + 3, 24,
                        24};
    plain_light(cell.size(), seen).copyTo(light(cell));
  }
  return light;
}

}  // namespace blemish
