#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <optional>
#include <string>
#include <vector>

#include "blemish/nn/onnx.hpp"

namespace blemish {

/// A tiny image in a network's metadata, and some of what the training framework made of it.
struct StoredSample {
  cv::Mat3b image;
  std::map<std::string, std::vector<double>> outputs;  ///< Evenly spaced, from first to last.

  [[nodiscard]] static std::optional<StoredSample> read(const Onnx& network);

  /// Throws if a result is off by more than `tolerance` times the largest value of its output.
  void check(const std::vector<Port>& ports, const std::vector<Tensor>& results,
             double tolerance) const;
};

}  // namespace blemish
