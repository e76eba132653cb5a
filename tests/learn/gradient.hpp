#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

#include "blemish/learn/minimize.hpp"

/// How far the gradient at a random place is from central differences, as a share of its length.
/// Each of the `blocks` of so many parameters is judged alone, and the worst counts.
inline double gradient_error(const blemish::Objective& objective, const std::vector<int>& blocks,
                             std::uint64_t seed) {
  constexpr double step = 1e-3;
  std::vector<double> x(static_cast<std::size_t>(cv::sum(blocks)[0]));
  cv::RNG{seed}.fill(x, cv::RNG::NORMAL, 0, 0.5);
  std::vector<double> gradient(x.size());
  std::vector<double> ignored(x.size());
  static_cast<void>(objective(x, gradient));
  double worst = 0;
  std::size_t at = 0;
  for (const int size : blocks) {
    double error = 0;
    double length = 0;
    for (const std::size_t end = at + size; at < end; ++at) {
      std::vector<double> moved = x;
      moved[at] = x[at] + step;
      const double above = objective(moved, ignored);
      moved[at] = x[at] - step;
      const double slope = (above - objective(moved, ignored)) / (2 * step);
      error += std::pow(slope - gradient[at], 2);
      length += slope * slope;
    }
    worst = length > 0 ? std::max(worst, std::sqrt(error / length)) : HUGE_VAL;
  }
  return worst;
}
