#pragma once

#include "blemish/inspect/recipe.hpp"

namespace blemish {

/// An untaught recipe with what another knows of its camera: the pitch, the full scale, the
/// encoding, the flat field and the colour matrix. It serves as `TeachOptions::start`.
[[nodiscard]] inline Recipe camera_of(const Recipe& recipe) {
  Recipe start;
  start.options.pitch = recipe.options.pitch;
  start.options.exposure.full_scale = recipe.options.exposure.full_scale;
  start.options.color = recipe.options.color;
  start.options.flat_field = recipe.options.flat_field;
  return start;
}

}  // namespace blemish
