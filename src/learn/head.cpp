#include "blemish/learn/head.hpp"

#include <set>

#include "blemish/core/statistics.hpp"
#include "learn/blocks.hpp"

namespace blemish {
namespace {

/// A column for each class, and for each row what `predict(fitting, rows)` gave without its fold.
/// A class that the other folds lack gets `absent`.
template <class Predict>
cv::Mat1f hold_out(const Examples& examples, const std::vector<int>& folds, float absent,
                   const Predict& predict) {
  cv::Mat1f results(examples.rows.rows, examples.class_count(), absent);
  for (const int fold : std::set(folds.begin(), folds.end())) {
    std::vector<int> fitting;
    std::vector<int> held;
    for (int row = 0; row < results.rows; ++row)
      (folds[row] == fold ? held : fitting).push_back(row);
    const cv::Mat1f predicted = predict(examples.pick(fitting), pick_rows(examples.rows, held));
    for (int row = 0; row < predicted.rows; ++row) {
      std::copy_n(predicted[row], predicted.cols, results[held[row]]);
    }
  }
  return results;
}

/// The divisor of the logits that gives the least cross-entropy. After Platt (1999), a class of n
/// rows is only trusted to (n + 1) / (n + 2), so that a few rows without an error give no
/// certainty.
float fit_temperature(const cv::Mat1f& logits, const Examples& examples) {
  std::vector<double> sizes(logits.cols);
  for (const int label : examples.classes) ++sizes[label];
  const Objective cross_entropy = [&](std::span<const double> x, std::span<double> gradient) {
    const double scale = std::exp(x[0]);
    cv::Mat1f shares = logits * scale;
    const cv::Mat1f log_totals = learn::normalize_logs(shares);
    double loss = 0;
    double slope = 0;
    double mass = 0;
    for (int row = 0; row < logits.rows; ++row) {
      const int truth = examples.classes[row];
      const double doubt = 1 / (sizes[truth] + 2);
      const double others = (cv::sum(logits.row(row))[0] - logits(row, truth)) / (logits.cols - 1);
      const double target = (1 - doubt) * logits(row, truth) + doubt * others;
      loss += examples.weight(row) * (log_totals(row) - scale * target);
      slope += examples.weight(row) * scale * (shares.row(row).dot(logits.row(row)) - target);
      mass += examples.weight(row);
    }
    gradient[0] = slope / mass;
    return loss / mass;
  };
  const Minimum best = minimize(cross_entropy, {0}, {.iterations = 20});
  return static_cast<float>(std::exp(-std::clamp(best.x[0], -20.0, 20.0)));
}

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

/// For each class, a margin beyond the distance within which nearly all its held-out rows lie.
cv::Mat1f fit_reaches(const cv::Mat1f& distances, const std::vector<int>& classes) {
  constexpr double margin = 2;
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

void require_two_groups(const Examples& examples) {
  std::vector<std::set<int>> groups(examples.class_count());
  require(groups.size() >= 2, "a classifier needs at least 2 classes");
  for (int row = 0; row < examples.rows.rows; ++row) {
    groups[examples.classes[row]].insert(examples.group(row));
  }
  for (std::size_t label = 0; label < groups.size(); ++label) {
    require(groups[label].size() >= 2, "class ", label, " has rows from ", groups[label].size(),
            " groups, and needs 2");
  }
}

}  // namespace

FittedHead Head::fit(const Examples& examples, const HeadOptions& options,
                     const Progress& progress) {
  const std::vector<int> folds = deal_folds(examples, options.folds);
  require_two_groups(examples);
  require(!options.models.empty(), "there are no models to choose from");
  Examples weighted = examples;
  if (options.balance) {
    weighted.weights = dilate_labels(examples.classes);
    for (int row = 0; row < examples.rows.rows; ++row)
      weighted.weights[row] *= examples.weight(row);
  }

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
        hold_out(weighted, folds, -10, [&](const auto& some, const auto& rows) {
          ++done;
          return Perceptron::fit(some, model, keep_going).logits(rows);
        });
    const float temperature = fit_temperature(logits, weighted);
    const double score = brier_score(logits / temperature, weighted);
    if (score >= 0.98 * best_score) continue;
    best_score = score;
    fitted.head.temperature_ = temperature;
    best_logits = logits;
    fitted.chosen = model;
  }
  const cv::Mat1f distances =
      hold_out(examples, folds, INFINITY, [&](const auto& some, const auto& rows) {
        report_progress(keep_going, "cross-validating", 0, 0);
        return Exemplars::fit(some).distances(rows);
      });

  fitted.head.model_ = Perceptron::fit(weighted, fitted.chosen, keep_going);
  fitted.head.exemplars_ = Exemplars::fit(examples);
  fitted.head.reaches_ = fit_reaches(distances, examples.classes);
  fitted.held_out = fitted.head.conclude(best_logits, distances);
  return fitted;
}

std::vector<Prediction> Head::predict(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  if (rows.empty()) return {};
  return conclude(model_.logits(rows), exemplars_.distances(rows));
}

std::vector<Prediction> Head::conclude(const cv::Mat1f& logits, const cv::Mat1f& distances) const {
  const cv::Mat1f probabilities = softmax(logits / temperature_);
  std::vector<Prediction> predictions(logits.rows);
  for (int row = 0; row < logits.rows; ++row) {
    Prediction& prediction = predictions[row];
    prediction.probabilities.assign(probabilities[row], probabilities[row] + logits.cols);
    const int label = prediction.likeliest();
    prediction.strangeness = distances(row, label) / reaches_(label);
  }
  return predictions;
}

void Head::save(Arrays& arrays, const std::string& name) const {
  model_.save(arrays, name + ".model");
  exemplars_.save(arrays, name + ".exemplars");
  arrays[name + ".temperature"] = cv::Mat1f(1, 1, temperature_);
  arrays[name + ".reaches"] = reaches_;
}

Head Head::load(const Arrays& arrays, const std::string& name) {
  Head head;
  head.model_ = Perceptron::load(arrays, name + ".model");
  head.exemplars_ = Exemplars::load(arrays, name + ".exemplars", head.classes());
  head.temperature_ = load_array(arrays, name + ".temperature", 1, 1)(0);
  head.reaches_ = load_array(arrays, name + ".reaches", 1, head.classes());
  require(head.exemplars_.features() == head.features() && head.temperature_ > 0 &&
              *std::min_element(head.reaches_.begin(), head.reaches_.end()) > 0,
          "the arrays of '", name, "' do not belong to one head");
  return head;
}

}  // namespace blemish
