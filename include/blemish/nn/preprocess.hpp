#pragma once

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"
#include "blemish/nn/facts.hpp"

// From pixels to a network's input. Inspecting and exporting crops share these steps.

namespace blemish {

/// The image as floats from 0 to 1. Throws `Uninspectable` if its full scale is not known, or for a
/// NaN or a pixel of twice that, since no network's answer to such an image means anything.
[[nodiscard]] inline cv::Mat unit_levels(const cv::Mat& image, const InputFacts& facts) {
  cv::Mat levels;
  if (image.depth() == CV_8U) {
    image.convertTo(levels, CV_32F, 1.0 / 255);
    return levels;
  }
  const bool is_float = image.depth() == CV_32F;
  const std::optional<double> full_scale =
      is_float ? facts.full_scale_32f.value_or(1) : facts.full_scale_16u;
  if (!full_scale) {
    throw Uninspectable("the network was given no full_scale_16u, such as 4095, for 16-bit images");
  }
  image.convertTo(levels, CV_32F, 1 / *full_scale);
  require<Uninspectable>(cv::checkRange(levels, true, nullptr, -2, 2),
                         "the image has a NaN, or pixels far beyond the network's full_scale_",
                         is_float ? "32f" : "16u", " of ", *full_scale);
  return levels;
}

/// Shrinks each axis by the mean over areas, so that a thin scratch keeps its weight, or enlarges
/// it linearly. Pixel centres map as in PyTorch's `align_corners=False`.
[[nodiscard]] inline cv::Mat resampled(const cv::Mat& levels, cv::Size size) {
  const cv::Size shrunk{std::min(levels.cols, size.width), std::min(levels.rows, size.height)};
  cv::Mat result = levels;
  if (shrunk != result.size()) cv::resize(result, result, shrunk, 0, 0, cv::INTER_AREA);
  if (size != shrunk) cv::resize(result, result, size, 0, 0, cv::INTER_LINEAR);
  return result;
}

/// A grey, BGR or BGRA image as the network sees it: of its size, in floats from 0 to 1. Only a
/// strip of a large image is held as floats at a time.
[[nodiscard]] inline cv::Mat fit_image(const cv::Mat& image, const InputFacts& facts) {
  validate_image(image);
  require(image.channels() != 2 && image.channels() <= 4, "image has ", image.channels(),
          " channels; use grey, BGR or BGRA");
  cv::Size size = facts.size;
  if (facts.resize == Resize::pad) {
    const double scale = std::min(1.0 * size.width / image.cols, 1.0 * size.height / image.rows);
    size = {std::max(cvRound(scale * image.cols), 1), std::max(cvRound(scale * image.rows), 1)};
  }
  cv::Mat levels;
  if (const Tiling cut = strips(bounds(image)); cut.count() > 1 && size.width < image.cols) {
    levels.create(image.rows, size.width, CV_32FC(image.channels()));
    parallel_for(cut.count(), [&](int index) {
      const cv::Rect strip = cut[index];
      resampled(unit_levels(image(strip), facts), {size.width, strip.height})
          .copyTo(levels.rowRange(strip.y, strip.br().y));
    });
  } else {
    levels = unit_levels(image, facts);
  }
  levels = resampled(levels, size);
  if (const cv::Size gap = facts.size - size; gap != cv::Size{}) {
    cv::copyMakeBorder(levels, levels, gap.height / 2, (gap.height + 1) / 2, gap.width / 2,
                       (gap.width + 1) / 2, cv::BORDER_CONSTANT);
  }
  return levels;
}

/// Writes the result of `fit_image` or `unit_levels` as one item of a network's input.
inline void write_input(const cv::Mat& levels, const InputFacts& facts, std::span<float> input) {
  const int count = facts.channel_count();
  require(input.size() == levels.total() * count, "an input of ", input.size(),
          " values does not fit an image of ", levels.size());
  cv::Mat source = levels;
  if (count == 1 && levels.channels() > 1) cv::cvtColor(levels, source, cv::COLOR_BGR2GRAY);
  std::vector<cv::Mat> planes(count);
  for (int channel = 0; channel < count; ++channel) {
    cv::Mat& plane = planes[channel];
    if (!facts.channels_last) plane = {levels.size(), CV_32F, &input[channel * levels.total()]};
    if (source.channels() > 1) {
      cv::extractChannel(source, plane, facts.channels == Channels::rgb ? 2 - channel : channel);
    }
    const double gain = 1 / facts.deviation[channel];
    (source.channels() > 1 ? plane : source)
        .convertTo(plane, CV_32F, gain, -gain * facts.mean[channel]);
  }
  if (facts.channels_last) cv::merge(planes, cv::Mat{levels.size(), CV_32FC(count), input.data()});
}

}  // namespace blemish
