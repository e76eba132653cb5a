#pragma once

#include <map>
#include <memory>
#include <string>

#include "blemish/detect/detector.hpp"

namespace blemish {

/// The types of step that a recipe may name. It starts with the built-in ones; add your own.
struct Factories {
  Factories();

  /// Throws, naming the type, if it is not in the table.
  [[nodiscard]] std::unique_ptr<Detector> make_detector(const Step& step) const;

  std::map<std::string, DetectorFactory> detectors;
};

}  // namespace blemish
