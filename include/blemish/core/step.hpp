#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <string>

#include "blemish/core/options.hpp"

namespace blemish {

/// A step of an inspection as a recipe stores it. Settings that are left out take their defaults.
struct Step {
  std::string type;
  int version = 1;
  Settings settings{};
  std::map<std::string, cv::Mat> arrays{};  ///< What the step has learned.
};

}  // namespace blemish
