#include "blemish/learn/exemplars.hpp"

#include <cmath>
#include <opencv2/core/hal/hal.hpp>

#include "blemish/learn/k_means.hpp"
#include "learn/blocks.hpp"

namespace blemish {

Exemplars Exemplars::fit(const Examples& examples) {
  constexpr float least_variance = 0.05F;
  examples.validate();
  Exemplars fitted;
  fitted.standardizer_ = Standardizer::fit(examples.rows);
  fitted.centres_.resize(examples.class_count());
  for (int row = 0; row < examples.rows.rows; ++row) {
    fitted.centres_[examples.classes[row]].push_back(examples.rows.row(row));
  }
  cv::Mat1f variances(1, examples.rows.cols, least_variance);
  for (const cv::Mat1f& rows : fitted.centres_) {
    if (rows.empty()) continue;
    const cv::Mat1f standard = fitted.standardizer_.apply(rows);
    const cv::Mat1f own = learn::centred(standard, learn::column_means(standard));
    variances += learn::column_means(own.mul(own)) * rows.rows / examples.rows.rows;
  }
  cv::sqrt(1 / variances, fitted.gains_);
  for (cv::Mat1f& rows : fitted.centres_) {
    if (rows.empty()) continue;
    rows = k_means(fitted.placed(rows), {.clusters = 64, .iterations = 3}).centres;
  }
  return fitted;
}

cv::Mat1f Exemplars::placed(const cv::Mat1f& rows) const {
  cv::Mat1f places = standardizer_.apply(rows);
  for (int row = 0; row < places.rows; ++row) {
    std::transform(places[row], places[row] + places.cols, gains_[0], places[row],
                   [](float value, float gain) { return 3 * std::asinh(value * gain / 3); });
  }
  return places;
}

cv::Mat1f Exemplars::distances(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  const auto classes = static_cast<int>(centres_.size());
  return learn::map_blocks(rows, classes, [&](const cv::Mat1f& block) {
    const cv::Mat1f standard = placed(block);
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
  arrays[name + ".within"] = gains_;
  for (std::size_t label = 0; label < centres_.size(); ++label) {
    if (!centres_[label].empty()) arrays[text(name, '.', label)] = centres_[label];
  }
}

Exemplars Exemplars::load(const Arrays& arrays, const std::string& name, int classes) {
  Exemplars loaded;
  loaded.standardizer_ = Standardizer::load(arrays, name);
  loaded.gains_ = load_array(arrays, name + ".within", 1, loaded.features());
  for (int label = 0; label < classes; ++label) {
    const std::string array = text(name, '.', label);
    loaded.centres_.push_back(
        arrays.contains(array) ? load_array(arrays, array, 0, loaded.features()) : cv::Mat1f{});
  }
  return loaded;
}

}  // namespace blemish
