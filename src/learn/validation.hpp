#pragma once

#include <functional>
#include <vector>

#include "blemish/learn/examples.hpp"

// Cross-validation, as every head does it.

namespace blemish::learn {

/// The logit of a class of which a model saw no row.
inline constexpr float untaught_logit = -10;

/// From the indices of the rows to fit to and of those held out, a row for each of the latter.
using FitAndPredict =
    std::function<cv::Mat1f(const std::vector<int>& fitting, const std::vector<int>& held)>;

/// A column for each class, and for each row what `predict` gave without its fold. Columns that
/// `predict` leaves out get `absent`.
[[nodiscard]] cv::Mat1f hold_out(const std::vector<int>& folds, int classes, float absent,
                                 const FitAndPredict& predict);

/// Throws unless there are two classes, and rows of each from two groups.
void require_two_groups(const Examples& examples);

/// The examples with their labels dilated.
[[nodiscard]] Examples balanced(const Examples& examples);

/// The divisor of the logits that gives the least cross-entropy. After Platt (1999), a class of n
/// rows is only trusted to (n + 1) / (n + 2), so that a few rows without an error give no
/// certainty.
[[nodiscard]] float fit_temperature(const cv::Mat1f& logits, const Examples& examples);

}  // namespace blemish::learn
