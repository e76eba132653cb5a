#pragma once

#include <hwy/targets.h>

#include "support/catch.hpp"

/// Runs `check` once on each SIMD target that is both compiled and supported by this CPU.
template <class Check>
void on_every_target(const Check& check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
}
