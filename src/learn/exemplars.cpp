#include "blemish/learn/exemplars.hpp"

#include <cmath>
#include <opencv2/core/hal/hal.hpp>

#include "blemish/learn/k_means.hpp"
#include "learn/blocks.hpp"

namespace blemish {

Exemplars Exemplars::fit(const Examples& examples) {
  examples.validate();
  Exemplars fitted;
  fitted.standardizer_ = Standardizer::fit(examples.rows);
  fitted.centres_.resize(examples.class_count());
  for (int row = 0; row < examples.rows.rows; ++row) {
    fitted.centres_[examples.classes[row]].push_back(examples.rows.row(row));
  }
  for (cv::Mat1f& rows : fitted.centres_) {
    if (rows.empty()) continue;
    rows = k_means(fitted.standardizer_.apply(rows), {.clusters = 64, .iterations = 3}).centres;
  }
  return fitted;
}

cv::Mat1f Exemplars::distances(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  const auto classes = static_cast<int>(centres_.size());
  return learn::map_blocks(rows, classes, [&](const cv::Mat1f& block) {
    const cv::Mat1f standard = standardizer_.apply(block);
    cv::Mat1f found(block.rows, classes);
    for (int row = 0; row < block.rows; ++row) {
      for (int label = 0; label < classes; ++label) {
        float least = INFINITY;
        for (int centre = 0; centre < centres_[label].rows; ++centre) {
          const float square =
              cv::hal::normL2Sqr_(standard[row], centres_[label][centre], rows.cols);
          least = std::min(square, least);  // In this order, a NaN is kept.
        }
        found(row, label) = std::sqrt(least / rows.cols);
      }
    }
    return found;
  });
}

void Exemplars::save(Arrays& arrays, const std::string& name) const {
  standardizer_.save(arrays, name);
  for (std::size_t label = 0; label < centres_.size(); ++label) {
    if (!centres_[label].empty()) arrays[text(name, '.', label)] = centres_[label];
  }
}

Exemplars Exemplars::load(const Arrays& arrays, const std::string& name, int classes) {
  Exemplars loaded;
  loaded.standardizer_ = Standardizer::load(arrays, name);
  for (int label = 0; label < classes; ++label) {
    const std::string array = text(name, '.', label);
    loaded.centres_.push_back(
        arrays.contains(array) ? load_array(arrays, array, 0, loaded.features()) : cv::Mat1f{});
  }
  return loaded;
}

}  // namespace blemish
