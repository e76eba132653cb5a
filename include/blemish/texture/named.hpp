#pragma once

#include <algorithm>
#include <opencv2/core.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "blemish/core/error.hpp"
#include "blemish/core/options.hpp"

namespace blemish {

/// Values and their names, in an order that depends on the options alone and never on the image.
template <class Value>
struct Named {
  std::vector<std::string> names;
  std::vector<Value> values;

  [[nodiscard]] std::size_t size() const { return values.size(); }

  void add(std::string name, Value value) {
    names.push_back(std::move(name));
    values.push_back(std::move(value));
  }

  /// Adds all of `more`, with `prefix` before each name.
  void append(const std::string& prefix, const Named& more) {
    for (std::size_t i = 0; i < more.size(); ++i) add(prefix + more.names[i], more.values[i]);
  }

  /// Throws for an unknown name, suggesting the nearest known one.
  [[nodiscard]] const Value& operator[](std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) {
      throw InvalidArgument(
          text("unknown feature '", name, "'; did you mean '", nearest_name(name, names), "'?"));
    }
    return values[found - names.begin()];
  }
};

/// A feature vector.
using Features = Named<float>;

/// A feature vector for each pixel: one map for each feature, as large as the image.
using FeatureMaps = Named<cv::Mat1f>;

}  // namespace blemish
