#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <string>
#include <vector>

#include "blemish/nn/crop.hpp"
#include "blemish/nn/onnx.hpp"

namespace blemish {

/// How an image comes to the network's size. `pad` keeps its proportions, and centres it on black.
enum class Resize { stretch, pad };
enum class Channels { rgb, bgr, grey };
enum class ScoreKind { logits, probabilities };

/// How a network sees images: `(pixel / full scale - mean) / deviation`, in its order of channels.
struct InputFacts {
  cv::Size size{};
  Resize resize = Resize::stretch;
  Channels channels = Channels::rgb;
  cv::Scalar mean = cv::Scalar::all(0);
  cv::Scalar deviation = cv::Scalar::all(1);
  bool channels_last = false;
  std::optional<double> full_scale_16u{};  ///< That of 8-bit pixels is 255.
  std::optional<double> full_scale_32f{};  ///< By default, 1.

  [[nodiscard]] int channel_count() const { return channels == Channels::grey ? 1 : 3; }
};

/// What must be known of a network beyond its graph. docs/networks.md lists the keys.
struct ModelFacts {
  InputFacts input{};
  std::vector<std::string> classes{};  ///< Empty unless it is a classifier.
  std::optional<ScoreKind> scores{};
  std::optional<CropRule> crop{};  ///< Stated if it was trained on crops of candidates.
  std::string licence{};
};

/// From the network's metadata under "blemish.KEY", and from `given` under "KEY", which prevails.
/// Throws for a bad value, and for facts that are missing, naming all of them.
[[nodiscard]] ModelFacts read_facts(const Onnx& network, const Settings& given = {});

}  // namespace blemish
