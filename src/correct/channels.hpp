#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace blemish {

/// The image itself, or a grey one repeated. A file whose channels are equal is read as grey.
[[nodiscard]] inline cv::Mat with_channels(const cv::Mat& image, int channels) {
  if (image.channels() == channels) return image;
  cv::Mat repeated;
  cv::merge(std::vector(channels, image), repeated);
  return repeated;
}

[[nodiscard]] inline std::vector<cv::Mat> channel_planes(const cv::Mat& image) {
  std::vector<cv::Mat> planes;
  cv::split(image, planes);
  return planes;
}

}  // namespace blemish
