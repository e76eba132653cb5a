#pragma once

#include <map>
#include <memory>
#include <string>

#include "blemish/classify/classifier.hpp"
#include "blemish/detect/detector.hpp"

namespace blemish {

/// The types of step that a recipe may name. It starts with the built-in ones; add your own.
struct Factories {
  Factories();

  /// Each throws, naming the type, if it is not in the table.
  [[nodiscard]] std::unique_ptr<Detector> make_detector(const Step& step) const;
  [[nodiscard]] std::unique_ptr<Classifier> make_classifier(const Step& step) const;

  std::map<std::string, DetectorFactory> detectors;
  std::map<std::string, ClassifierFactory> classifiers;
};

}  // namespace blemish
