#include "blemish/learn/head.hpp"

#include "learn/validation.hpp"

namespace blemish {
namespace {

/// The weighted sum of squared errors in the probabilities. Unlike the cross-entropy, it is not
/// decided by a few rows that are very wrong.
double brier_score(const cv::Mat1f& logits, const Examples& examples) {
  cv::Mat1f errors = softmax(logits);
  double score = 0;
  for (int row = 0; row < errors.rows; ++row) {
    errors(row, examples.classes[row]) -= 1;
    score += examples.weight(row) * cv::norm(errors.row(row), cv::NORM_L2SQR);
  }
  return score;
}

}  // namespace

FittedHead Head::fit(const Examples& examples, const HeadOptions& options,
                     const Progress& progress) {
  const std::vector<int> folds = deal_folds(examples, options.folds);
  learn::require_two_groups(examples);
  require(!options.models.empty(), "there are no models to choose from");
  require(options.first_trait >= 0 && options.first_trait < examples.rows.cols, "first_trait is ",
          options.first_trait, ", which is no feature");
  const Examples weighted = options.balance ? learn::balanced(examples) : examples;

  std::size_t done = 0;
  const Progress keep_going = [&](auto...) {
    return !progress ||
           progress("cross-validating", done, options.models.size() * options.folds + 1);
  };
  FittedHead fitted;
  double best_score = HUGE_VAL;
  cv::Mat1f best_logits;
  for (const PerceptronOptions& model : options.models) {
    const cv::Mat1f logits =
        learn::hold_out(folds, examples.class_count(), learn::untaught_logit,
                        [&](const auto& fitting, const auto& held) {
                          ++done;
                          return Perceptron::fit(weighted.pick(fitting), model, keep_going)
                              .logits(pick_rows(examples.rows, held));
                        });
    const double score = brier_score(logits / learn::fit_temperature(logits, weighted), weighted);
    if (score >= 0.98 * best_score) continue;
    best_score = score;
    best_logits = logits;
    fitted.chosen = model;
  }
  Examples traits = weighted;
  traits.rows = weighted.rows.colRange(options.first_trait, weighted.rows.cols);
  FittedConfidence calibrated = Confidence::fit(traits, folds, best_logits, keep_going);
  fitted.head.model_ = Perceptron::fit(weighted, fitted.chosen, keep_going);
  fitted.head.confidence_ = std::move(calibrated.confidence);
  fitted.held_out = std::move(calibrated.held_out);
  return fitted;
}

std::vector<Prediction> Head::predict(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  if (rows.empty()) return {};
  return confidence_.predict(model_.logits(rows),
                             rows.colRange(rows.cols - confidence_.features(), rows.cols));
}

void Head::save(Arrays& arrays, const std::string& name) const {
  model_.save(arrays, name + ".model");
  confidence_.save(arrays, name);
}

Head Head::load(const Arrays& arrays, const std::string& name) {
  Head head;
  head.model_ = Perceptron::load(arrays, name + ".model");
  head.confidence_ = Confidence::load(arrays, name, head.classes());
  require(head.confidence_.features() <= head.features(), "the arrays of '", name,
          "' do not belong to one head");
  return head;
}

}  // namespace blemish
