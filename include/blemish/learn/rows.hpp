#pragma once

#include <map>
#include <opencv2/core.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "blemish/core/error.hpp"

// What all models share. Data is a `cv::Mat1f` with a row for each sample and a column for each
// feature. Fitting refuses a NaN; predicting gives NaN for its row, and leaves other rows alone.
// A fitted model is safe to use from many threads, and no result depends on their number.

namespace blemish {

/// As `Step::arrays`. A model's `save` and `load` take a name that starts those of its own arrays.
using Arrays = std::map<std::string, cv::Mat>;

/// Throws unless the array is there, finite, and of the given size, in which 0 allows any.
[[nodiscard]] inline cv::Mat1f load_array(const Arrays& arrays, const std::string& name,
                                          int rows = 0, int columns = 0) {
  const auto found = arrays.find(name);
  require(found != arrays.end(), "the array '", name, "' is missing");
  const cv::Mat& array = found->second;
  require(!array.empty() && array.dims == 2 && array.type() == CV_32FC1 && cv::checkRange(array),
          "the array '", name, "' must be a matrix of finite floats");
  require(rows == 0 || array.rows == rows, "the array '", name, "' has ", array.rows,
          " rows instead of ", rows);
  require(columns == 0 || array.cols == columns, "the array '", name, "' has ", array.cols,
          " columns instead of ", columns);
  return array;
}

/// Stores the names of classes as one row of bytes, each name ended by a zero.
inline void save_names(Arrays& arrays, const std::string& name,
                       const std::vector<std::string>& names) {
  std::vector<uchar> bytes;
  for (const std::string& one : names) {
    require(!one.empty() && one.find('\0') == std::string::npos, "a class has no usable name");
    bytes.insert(bytes.end(), one.begin(), one.end());
    bytes.push_back(0);
  }
  arrays[name] = cv::Mat1b(1, static_cast<int>(bytes.size()), bytes.data()).clone();
}

[[nodiscard]] inline std::vector<std::string> load_names(const Arrays& arrays,
                                                         const std::string& name) {
  const auto found = arrays.find(name);
  require(found != arrays.end() && found->second.type() == CV_8UC1 && found->second.rows == 1,
          "the array '", name, "' must be a row of bytes");
  std::istringstream bytes{std::string(found->second.ptr<char>(), found->second.total())};
  std::vector<std::string> names;
  for (std::string one; std::getline(bytes, one, '\0');) names.push_back(one);
  return names;
}

inline void validate_training_rows(const cv::Mat1f& rows) {
  require(!rows.empty(), "there are no rows to learn from");
  cv::Point place;
  const bool finite = cv::checkRange(rows, true, &place);
  require(finite, "feature ", place.x, " of row ", place.y, " is not finite");
}

inline void validate_features(const cv::Mat1f& rows, int features) {
  require(features > 0, "the model has not been fitted");
  require(rows.empty() || rows.cols == features, "rows have ", rows.cols,
          " features, but the model was fitted to ", features);
}

[[nodiscard]] inline cv::Mat1f pick_rows(const cv::Mat1f& rows, const std::vector<int>& indices) {
  cv::Mat1f picked(static_cast<int>(indices.size()), rows.cols);
  for (int row = 0; row < picked.rows; ++row) {
    std::copy_n(rows[indices[row]], rows.cols, picked[row]);
  }
  return picked;
}

}  // namespace blemish
