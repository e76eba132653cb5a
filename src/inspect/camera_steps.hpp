#pragma once

#include <vector>

#include "blemish/core/step.hpp"
#include "blemish/inspect/options.hpp"

// The flat field and the colour matrix, as a recipe file stores them.

namespace blemish {

[[nodiscard]] std::vector<Step> camera_steps(const InspectOptions& options);

/// Throws for a step that is unknown or damaged.
void restore_camera_step(const Step& step, InspectOptions& options);

}  // namespace blemish
