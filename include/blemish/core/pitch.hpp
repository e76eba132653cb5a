#pragma once

#include <cmath>

#include "blemish/core/error.hpp"

namespace blemish {

/// The size of one pixel on the surface. By default a "millimetre" is one pixel.
struct Pitch {
  double x_mm = 1;
  double y_mm = 1;

  friend bool operator==(const Pitch&, const Pitch&) = default;
};

inline void validate(const Pitch& pitch) {
  require(pitch.x_mm > 0 && pitch.y_mm > 0 && std::isfinite(pitch.x_mm * pitch.y_mm),
          "pitch must be positive, but is ", pitch.x_mm, ",", pitch.y_mm);
}

}  // namespace blemish
