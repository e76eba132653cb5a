#pragma once

#include <string>
#include <vector>

#include "blemish/classify/texture.hpp"

namespace blemish {

struct TaughtClassifier {
  TextureClassifier classifier;
  std::vector<Prediction> held_out;  ///< For each row, by a model that never saw it.
};

/// What a classifier is taught from: rows of features, each with its true class and its image.
struct NamedRows {
  cv::Mat1f rows{};
  std::vector<std::string> names{};
  std::vector<int> images{};

  void add(const cv::Mat1f& row, const std::string& name, std::size_t image);

  /// The names that occur in at least so many images, in order.
  [[nodiscard]] std::vector<std::string> classes(std::size_t least_images) const;

  /// Rows of other classes than the given ones are only predicted.
  [[nodiscard]] TaughtClassifier teach(Subject subject, const std::vector<std::string>& classes,
                                       const Progress& progress) const;
};

}  // namespace blemish
