#pragma once

// The pieces of JSON that lines and pages share.

#include <nlohmann/json.hpp>

#include "blemish/inspect/evaluate.hpp"

namespace blemish::detail {

using Json = nlohmann::ordered_json;

[[nodiscard]] Json defect_json(const Defect& defect, bool has_pitch);

[[nodiscard]] Json shade_json(const Shade& shade);

/// An evaluation without its outcomes.
[[nodiscard]] Json figures_json(const Evaluation& evaluation);

[[nodiscard]] std::string json_line(const Json& tree);

}  // namespace blemish::detail
