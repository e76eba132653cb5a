#pragma once

#include <chrono>
#include <utility>

namespace blemish {

class Stopwatch {
 public:
  /// The time since construction or the previous lap.
  double lap_ms() {
    const Clock::time_point now = Clock::now();
    return std::chrono::duration<double, std::milli>(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace blemish
