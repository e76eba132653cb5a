#pragma once

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/nn/facts.hpp"
#include "blemish/nn/shrink.hpp"

// From pixels to a network's input. Inspecting and exporting crops share these steps.

namespace blemish {

/// The value of white. Throws `Uninspectable` if that is not known, or for a NaN or a pixel of
/// twice that, since no network's answer to such an image means anything.
[[nodiscard]] inline double full_scale_of(const cv::Mat& image, const InputFacts& facts) {
  if (image.depth() == CV_8U) return 255;
  const bool is_float = image.depth() == CV_32F;
  const auto white = is_float ? facts.full_scale_32f.value_or(1) : facts.full_scale_16u;
  if (!white) {
    throw Uninspectable("the network was given no full_scale_16u, such as 4095, for 16-bit images");
  }
  require<Uninspectable>(cv::checkRange(image, true, nullptr, -2 * *white, 2 * *white),
                         "the image has a NaN, or pixels far beyond the network's full_scale_",
                         is_float ? "32f" : "16u", " of ", *white);
  return *white;
}

/// A grey, BGR or BGRA image as the network sees it: of its size, in floats from 0 to 1. Each axis
/// shrinks by the mean over areas, so that a thin scratch keeps its weight, or grows linearly, as
/// with PyTorch's `align_corners=False`.
[[nodiscard]] inline cv::Mat fit_image(const cv::Mat& image, const InputFacts& facts) {
  validate_image(image);
  require(image.channels() != 2 && image.channels() <= 4, "image has ", image.channels(),
          " channels; use grey, BGR or BGRA");
  cv::Size size = facts.size;
  if (facts.resize == Resize::pad) {
    const double scale = std::min(1.0 * size.width / image.cols, 1.0 * size.height / image.rows);
    size = {std::max(cvRound(scale * image.cols), 1), std::max(cvRound(scale * image.rows), 1)};
  }
  const cv::Size shrunk{std::min(image.cols, size.width), std::min(image.rows, size.height)};
  cv::Mat levels = shrink(image, shrunk, 1 / full_scale_of(image, facts));
  if (size != shrunk) cv::resize(levels, levels, size, 0, 0, cv::INTER_LINEAR);
  if (const cv::Size gap = facts.size - size; gap != cv::Size{}) {
    cv::copyMakeBorder(levels, levels, gap.height / 2, (gap.height + 1) / 2, gap.width / 2,
                       (gap.width + 1) / 2, cv::BORDER_CONSTANT);
  }
  return levels;
}

/// Writes the result of `fit_image` as one item of a network's input.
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
