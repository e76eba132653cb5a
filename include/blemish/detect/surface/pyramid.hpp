#pragma once

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "blemish/core/statistics.hpp"
#include "blemish/detect/surface/cues.hpp"
#include "blemish/detect/surface/lighting.hpp"
#include "blemish/region/frame.hpp"

namespace blemish::surface {

inline constexpr int max_channels = 3;
inline constexpr int max_levels = 12;

/// A layer with the cues of all its cells.
struct SurveyedLayer : Layer {
  CellGrid cells{};
};

/// Every layer of a frame: channel by channel, and from fine to coarse.
using Pyramid = std::vector<SurveyedLayer>;

/// The mean of each 2x2 block. An odd last row or column is left out.
inline void average_blocks(const cv::Mat& image, cv::OutputArray out) {
  const cv::Size half{image.cols / 2, image.rows / 2};
  if (!half.empty()) cv::resize(image({{}, half * 2}), out, half, 0, 0, cv::INTER_AREA);
}

[[nodiscard]] inline cv::Point centre_of(const cv::Rect& box) {
  return {box.x + box.width / 2, box.y + box.height / 2};
}

/// Surveys a layer tile by tile, and gives its pixels at half the resolution.
[[nodiscard]] inline cv::Mat1w survey_layer(SurveyedLayer& layer) {
  layer.cells = CellGrid{layer.bounds};
  cv::Mat1w half(layer.bounds.height / 2, layer.bounds.width / 2);
  const Tiling tiles{layer.bounds, {256, 256}};
  parallel_for(tiles.count(), [&](int index) {
    const cv::Rect tile = tiles[index];
    Survey survey{layer, tile, whole_surface};
    const Tiling cells{tile, {cell_side, cell_side}};
    for (int cell = 0; cell < cells.count(); ++cell) {
      const cv::Point centre = centre_of(cells[cell]);
      layer.cells.at(centre) = {survey.cells.at(centre).peaks,
                                static_cast<std::int16_t>(survey.patch.residual(centre))};
    }
    const cv::Rect halved{tile.x / 2, tile.y / 2, tile.width / 2, tile.height / 2};
    if (!halved.empty()) average_blocks(survey.patch.flat(tile), half(halved));
  });
  return half;
}

/// Adds the layers of one channel, starting with `plane` itself, which is flattened as it is read.
inline void add_channel(Pyramid& pyramid, const cv::Mat& plane, Layer layer, double brightness) {
  if (layer.region.empty()) return;
  layer.bounds = bounds(plane);
  const Lighting lighting{sample_pixels(plane, layer.region, 1024), layer.region.box()};
  layer.read = [=, gain = static_cast<float>(flat_brightness / brightness)](const cv::Rect& box) {
    cv::Mat1w flat(box.size());
    const cv::Mat pixels = plane(box);
    for (int y = 0; y < box.height; ++y) {
      kernels::flatten(pixels.row(y), box.x, lighting.row(box.y + y), gain, flat[y]);
    }
    return flat;
  };
  do {
    const cv::Mat1w half = survey_layer(pyramid.emplace_back(SurveyedLayer{layer}));
    // Glare fades slowly from an edge, so coarse layers keep clear of it and leave it to finer
    // ones.
    const Region coarser = inset(halve(layer.region), bounds(half), layer.level == 0 ? 2 : 1);
    layer = {layer.channel, layer.level + 1, bounds(half), coarser,
             [half](const cv::Rect& box) { return half(box); }};
  } while (layer.level < max_levels && layer.region.area_px() >= 36);
}

/// The median grey level of a region that is not empty.
[[nodiscard]] inline double brightness_of(const cv::Mat& grey, const Region& region) {
  return median(sample_pixels(grey, region, 1024).values);
}

/// Surveys the pixels of `region`. Colour starts at half the resolution, which is all that a Bayer
/// sensor or a JPEG holds of it.
[[nodiscard]] inline Pyramid survey_frame(const Frame& frame, const Region& region) {
  require<Uninspectable>(!region.empty(), "the part is too small to have a surface");
  const double brightness = brightness_of(frame.grey, region);
  require<Uninspectable>(brightness > 0, "the surface is black");
  Pyramid pyramid;
  add_channel(pyramid, frame.grey, {.region = region}, brightness);
  if (frame.pixels.channels() == 1 || std::min(frame.pixels.cols, frame.pixels.rows) < 2) {
    return pyramid;
  }
  cv::Mat colour;
  average_blocks(frame.pixels, colour);
  std::array<cv::Mat, 3> bgr;
  cv::split(colour, bgr.data());
  // Edges have coloured fringes that reach further than their blur.
  const Region coarse = halve(inset(region, bounds(frame.grey), 4));
  cv::Mat1f red;
  cv::Mat1f blue;
  cv::addWeighted(bgr[2], 0.5, bgr[1], -0.5, 0, red, CV_32F);
  cv::addWeighted(bgr[0], 0.5, bgr[1], -0.5, 0, blue, CV_32F);
  cv::scaleAdd(red, -0.5, blue, blue);
  add_channel(pyramid, red, {.channel = 1, .level = 1, .region = coarse}, brightness);
  add_channel(pyramid, blue, {.channel = 2, .level = 1, .region = coarse}, brightness);
  return pyramid;
}

}  // namespace blemish::surface
