#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blemish/classify/classifier.hpp"
#include "blemish/inspect/rules.hpp"

// The classify stage. Teaching judges its held-out predictions by the same two functions.

namespace blemish {

/// What a prediction comes to. A name that could let the part pass, because it is good or has a
/// rule, is given only to what is typical of its class; the rest is unknown.
struct Naming {
  std::string name{unknown_label};  ///< Or `good_label`, or a class of defect.
  std::optional<double> probability{};
  double score = 0;  ///< Of a whole image.
};

/// A candidate is a false alarm only if that is more likely than `confidence`.
[[nodiscard]] Naming name_candidate(const Prediction& prediction,
                                    const std::vector<std::string>& classes, double confidence,
                                    const Rules& rules = {});

/// An image scores -log2 of the probability that it is good, and is good unless that exceeds
/// `limit`. Where no class is good, it scores 1 - log2 of the probability that its name is wrong.
[[nodiscard]] Naming name_image(const Prediction& prediction,
                                const std::vector<std::string>& classes, double limit,
                                const Rules& rules = {});

/// Renames the report's defects, and moves false alarms to `tolerated`.
void classify_defects(const Classifier& classifier, const Frame& frame, double confidence,
                      const Rules& rules, Report& report);

/// Labels the report, and adds the part as a defect unless it is good.
void classify_image(const Classifier& classifier, const Frame& frame, const Rules& rules,
                    Report& report);

void measure_defect(const Frame& frame, Defect& defect);

}  // namespace blemish
