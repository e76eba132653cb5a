#include "blemish/learn/confidence.hpp"

#include "blemish/core/statistics.hpp"
#include "blemish/learn/perceptron.hpp"
#include "learn/validation.hpp"

namespace blemish {
namespace {

/// For each class, a margin beyond the distance within which nearly all its held-out rows lie.
cv::Mat1f fit_reaches(const cv::Mat1f& distances, const std::vector<int>& classes) {
  constexpr double margin = 1.35;
  constexpr double least = 0.05;
  std::vector<std::vector<float>> own(distances.cols, {0});
  for (int row = 0; row < distances.rows; ++row) {
    const float distance = distances(row, classes[row]);
    if (std::isfinite(distance)) own[classes[row]].push_back(distance);
  }
  cv::Mat1f reaches(1, distances.cols);
  for (int label = 0; label < distances.cols; ++label) {
    // The farthest of a few rows says less about the next one.
    const double caution = 1 + 4.0 / static_cast<double>(own[label].size());
    reaches(label) = std::max(margin * caution * quantile(own[label], 0.98), least);
  }
  return reaches;
}

}  // namespace

FittedConfidence Confidence::fit(const Examples& examples, const std::vector<int>& folds,
                                 const cv::Mat1f& logits, const Progress& progress) {
  require(logits.size() == cv::Size{examples.class_count(), examples.rows.rows} &&
              std::ssize(folds) == logits.rows,
          "each example needs a fold, and a logit for each class");
  const cv::Mat1f distances =
      learn::hold_out(folds, logits.cols, INFINITY, [&](const auto& fitting, const auto& held) {
        report_progress(progress, "cross-validating", 0, 0);
        return Exemplars::fit(examples.pick(fitting)).distances(pick_rows(examples.rows, held));
      });
  Confidence fitted;
  fitted.temperature_ = learn::fit_temperature(logits, examples);
  fitted.exemplars_ = Exemplars::fit(examples);
  fitted.reaches_ = fit_reaches(distances, examples.classes);
  return {fitted, fitted.conclude(logits, distances)};
}

std::vector<Prediction> Confidence::predict(const cv::Mat1f& logits, const cv::Mat1f& rows) const {
  require(logits.size() == cv::Size{classes(), rows.rows}, "each row needs ", classes(), " logits");
  return conclude(logits, exemplars_.distances(rows));
}

std::vector<Prediction> Confidence::conclude(const cv::Mat1f& logits,
                                             const cv::Mat1f& distances) const {
  const cv::Mat1f probabilities = softmax(logits / temperature_);
  std::vector<Prediction> predictions(logits.rows);
  for (int row = 0; row < logits.rows; ++row) {
    Prediction& prediction = predictions[row];
    prediction.probabilities.assign(probabilities[row], probabilities[row] + logits.cols);
    const int label = prediction.likeliest();
    prediction.strangeness =
        cv::checkRange(logits.row(row)) ? distances(row, label) / reaches_(label) : NAN;
  }
  return predictions;
}

void Confidence::save(Arrays& arrays, const std::string& name) const {
  exemplars_.save(arrays, name + ".exemplars");
  arrays[name + ".temperature"] = cv::Mat1f(1, 1, temperature_);
  arrays[name + ".reaches"] = reaches_;
}

Confidence Confidence::load(const Arrays& arrays, const std::string& name, int classes) {
  Confidence loaded;
  loaded.exemplars_ = Exemplars::load(arrays, name + ".exemplars", classes);
  loaded.temperature_ = load_array(arrays, name + ".temperature", 1, 1)(0);
  loaded.reaches_ = load_array(arrays, name + ".reaches", 1, classes);
  require(loaded.temperature_ > 0 &&
              *std::min_element(loaded.reaches_.begin(), loaded.reaches_.end()) > 0,
          "the arrays of '", name, "' do not belong to one head");
  return loaded;
}

}  // namespace blemish
