#include "learn/validation.hpp"

#include <cmath>
#include <set>

#include "blemish/learn/minimize.hpp"
#include "learn/blocks.hpp"

namespace blemish::learn {

cv::Mat1f hold_out(const std::vector<int>& folds, int classes, float absent,
                   const FitAndPredict& predict) {
  cv::Mat1f results(static_cast<int>(folds.size()), classes, absent);
  for (const int fold : std::set(folds.begin(), folds.end())) {
    std::vector<int> fitting;
    std::vector<int> held;
    for (int row = 0; row < results.rows; ++row)
      (folds[row] == fold ? held : fitting).push_back(row);
    const cv::Mat1f predicted = predict(fitting, held);
    for (int row = 0; row < predicted.rows; ++row) {
      std::copy_n(predicted[row], predicted.cols, results[held[row]]);
    }
  }
  return results;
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

Examples balanced(const Examples& examples) {
  Examples weighted = examples;
  weighted.weights = dilate_labels(examples.classes);
  for (int row = 0; row < examples.rows.rows; ++row) weighted.weights[row] *= examples.weight(row);
  return weighted;
}

float fit_temperature(const cv::Mat1f& logits, const Examples& examples) {
  std::vector<double> sizes(logits.cols);
  for (const int label : examples.classes) ++sizes[label];
  const Objective cross_entropy = [&](std::span<const double> x, std::span<double> gradient) {
    const double scale = std::exp(x[0]);
    cv::Mat1f shares = logits * scale;
    const cv::Mat1f log_totals = normalize_logs(shares);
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

}  // namespace blemish::learn
