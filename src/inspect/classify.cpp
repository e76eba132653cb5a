#include "inspect/classify.hpp"

#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "blemish/dataset/sample.hpp"
#include "blemish/region/pixels.hpp"

namespace blemish {
namespace {

/// The probability of the good class, if there is one, and the likeliest of the others.
struct Odds {
  std::optional<double> good{};
  Naming defect{};
  double otherwise = 0;  ///< The probability of all classes but that one.

  Odds(const Prediction& prediction, const std::vector<std::string>& classes) {
    for (std::size_t index = 0; index < classes.size(); ++index) {
      double probability = prediction.probabilities[index];
      if (classes[index] == good_label) {
        good = probability;
      } else if (probability > defect.probability) {
        defect.name = classes[index];
        probability = std::exchange(defect.probability, probability).value_or(0);
      }
      otherwise += probability;
    }
  }
};

bool is_safe(const Naming& naming, const Prediction& prediction, const Rules& rules) {
  return prediction.typical() || (naming.name != good_label && !rules.contains(naming.name));
}

double surprise(double probability) { return std::log2(1 / std::max(probability, 1e-12)); }

/// The classifier may be a user's, so what it gives is checked.
std::vector<Classification> checked_results(const Classifier& classifier, const Frame& frame,
                                            std::span<const Region> regions) {
  std::vector<Classification> results = classifier.classify(frame, regions);
  require<Uninspectable>(results.size() == regions.size(), "a classifier gave ", results.size(),
                         " results for ", regions.size(), " regions");
  const std::size_t classes = classifier.classes().size();
  for (const Classification& result : results) {
    const std::vector<float>& shares = result.prediction.probabilities;
    const bool sound = shares.size() == classes &&
                       std::abs(std::reduce(shares.begin(), shares.end(), 0.0) - 1) < 0.01 &&
                       std::ranges::min(shares) >= 0;
    require<Uninspectable>(sound || result.prediction.unknown(),
                           "a classifier gave probabilities that do not fit its classes");
  }
  return results;
}

void rename_defect(const Frame& frame, const Classification& result, const Naming& naming,
                   Defect& defect) {
  defect.class_name = naming.name;
  defect.probability = naming.probability;
  defect.map = result.map;
  if (const Region boxed = frame.part.region & result.box.value_or(cv::Rect{}); !boxed.empty()) {
    defect.region = boxed;
    measure_defect(frame, defect);
  }
}

/// A classifier's map of the part as a map of the frame, with `score` at its peak.
ScoreMap as_score_map(const cv::Mat1f& map, const cv::Rect& part, double score) {
  const int cell = std::max(cvRound(0.25 * part.width / map.cols), 1);
  const cv::Rect cells = shrink(Region{part}, cell).box();
  ScoreMap placed{cv::Mat1f::zeros(cells.br().y, cells.br().x), cell};
  cv::resize(map, placed.scores(cells), cells.size());
  cv::normalize(placed.scores, placed.scores, score, 0, cv::NORM_INF);
  return placed;
}

}  // namespace

Naming name_candidate(const Prediction& prediction, const std::vector<std::string>& classes,
                      double confidence, const Rules& rules) {
  if (prediction.unknown()) return {};
  const Odds odds{prediction, classes};
  const Naming naming =
      odds.good > confidence ? Naming{std::string{good_label}, odds.good} : odds.defect;
  return is_safe(naming, prediction, rules) ? naming : Naming{};
}

Naming name_image(const Prediction& prediction, const std::vector<std::string>& classes,
                  double limit, const Rules& rules) {
  constexpr double strangest = 1000;
  Naming stranger{
      .score =
          limit * std::fmin(prediction.strangeness / Prediction::typical_strangeness, strangest)};
  if (prediction.unknown()) return stranger;
  const Odds odds{prediction, classes};
  const double score = odds.good ? surprise(*odds.good) : 1 + surprise(odds.otherwise);
  Naming naming =
      odds.good && score <= limit ? Naming{std::string{good_label}, odds.good} : odds.defect;
  naming.score = score;
  return is_safe(naming, prediction, rules) ? naming : stranger;
}

void classify_defects(const Classifier& classifier, const Frame& frame, double confidence,
                      const Rules& rules, Report& report) {
  if (report.defects.empty()) return;
  std::vector<Region> regions;
  std::ranges::transform(report.defects, std::back_inserter(regions), &Defect::region);
  const std::vector<Classification> results = checked_results(classifier, frame, regions);
  const std::vector<std::string> classes = classifier.classes();

  std::vector<Defect> candidates = std::exchange(report.defects, {});
  report.score = report.limit;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    Defect& defect = candidates[index];
    rename_defect(frame, results[index],
                  name_candidate(results[index].prediction, classes, confidence, rules), defect);
    if (defect.class_name == good_label) {
      defect.class_name = false_alarm_label;
      report.tolerated.push_back(std::move(defect));
    } else {
      report.score = std::max(report.score, defect.score);
      report.defects.push_back(std::move(defect));
    }
  }
}

void classify_image(const Classifier& classifier, const Frame& frame, const Rules& rules,
                    Report& report) {
  const Classification result = checked_results(classifier, frame, {&frame.part.region, 1}).front();
  const std::vector<std::string> classes = classifier.classes();
  const Naming naming = name_image(result.prediction, classes, report.limit, rules);
  report.label = naming.name;
  report.score = std::max(report.score, naming.score);
  for (std::size_t index = 0; index < classes.size() && naming.name != unknown_label; ++index) {
    report.probabilities[classes[index]] = result.prediction.probabilities[index];
  }
  if (naming.name == good_label) return;

  if (report.map.scores.empty() && !result.map.empty()) {
    report.map = as_score_map(result.map, frame.part.region.box(), naming.score);
  }
  Defect defect{naming.name, frame.part.region, naming.score};
  measure_defect(frame, defect);
  rename_defect(frame, result, naming, defect);
  const auto place =
      std::ranges::upper_bound(report.defects, defect.score, std::greater{}, &Defect::score);
  report.defects.insert(place, std::move(defect));
}

void measure_defect(const Frame& frame, Defect& defect) {
  defect.measures = measure(defect.region, frame.pitch);
  defect.contrast = contrast(frame.grey, defect.region, frame.part.region);
}

}  // namespace blemish
