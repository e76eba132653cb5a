#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blemish/classify/plain_head.hpp"
#include "inspect/lesson.hpp"

namespace blemish {

struct TaughtClassifier {
  Step step;
  std::vector<Prediction> held_out;  ///< For each row, by a model that never saw it.
};

/// The features of a lesson's classifier: those of the plain head if it has a backbone, and
/// otherwise the classic ones.
class Describer {
 public:
  Describer(const Lesson& lesson, Subject subject);

  [[nodiscard]] cv::Mat1f describe(const Frame& frame, std::span<const Region> regions,
                                   const Progress& progress = {}) const;

  /// Fits a classifier to rows of `describe`. Their classes count along `classes`; rows of a class
  /// beyond those are only predicted.
  [[nodiscard]] TaughtClassifier teach(const Examples& examples,
                                       const std::vector<std::string>& classes,
                                       const Progress& progress) const;

 private:
  Subject subject_;
  std::optional<PlainFeatures> plain_;
};

/// The true class of each thing that a classifier is taught from, and the image that it is in.
struct NamedRows {
  std::vector<std::string> names{};
  std::vector<int> images{};

  void add(const std::string& name, std::size_t image);

  /// The names that occur in at least so many images, in order.
  [[nodiscard]] std::vector<std::string> classes(std::size_t least_images) const;
};

}  // namespace blemish
