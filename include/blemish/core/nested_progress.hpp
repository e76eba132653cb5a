#pragma once

#include "blemish/core/progress.hpp"

namespace blemish {

/// For work within one item of a stage: whatever it reports is heard as that stage, at `done`. It
/// borrows `progress` and `stage`.
[[nodiscard]] inline Progress held_at(const Progress& progress, std::string_view stage,
                                      std::size_t done, std::size_t total) {
  return [&progress, stage, done, total](auto...) {
    return !progress || progress(stage, done, total);
  };
}

}  // namespace blemish
