#pragma once

#include <vector>

#include "inspect/lesson.hpp"

// What teaching learns from a first look at the samples, before it picks a method.

namespace blemish {

/// Sorts the samples into the lesson, and makes a missing, cut or badly lit part uninspectable
/// where the user has not set otherwise. That is learned from the good samples, or from all if
/// `all_are_typical`. An image that is there twice counts once, or it would be scored by a model
/// that was fitted to its twin.
void survey_samples(const std::vector<Sample>& samples, bool all_are_typical, Lesson& lesson);

/// How strongly the good parts are textured, where 1 divides plain from textured surfaces.
[[nodiscard]] double texture_strength(const Lesson& lesson);

}  // namespace blemish
