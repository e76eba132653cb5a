#pragma once

#include "blemish/classify/network.hpp"
#include "blemish/inspect/teach.hpp"
#include "inspect/lesson.hpp"

namespace blemish {

[[nodiscard]] std::vector<const Step*> steps_of(const Recipe& recipe);

/// Loads the networks that the options name. Teaching can take minutes, so this comes first.
void load_networks(const TeachOptions& options, Lesson& lesson);

/// Tells the networks the full scale of the surveyed samples, unless that was given.
void scale_networks(Lesson& lesson);

/// Notes the licence of each network that the recipe holds, and each that it does not.
void note_networks(Lesson& lesson);

/// Lets a trained network name the candidates, or whole images in place of the detectors. Throws if
/// it cannot judge a sample, or calls most of the defective ones good.
void add_network_classifier(Subject subject, const Model& model, Lesson& lesson);

}  // namespace blemish
