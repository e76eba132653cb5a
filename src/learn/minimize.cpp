#include "blemish/learn/minimize.hpp"

#include <Eigen/Core>
#include <cmath>
#include <deque>

namespace blemish {
namespace {

struct Probe {
  Eigen::VectorXd x;
  Eigen::VectorXd gradient;
  double value;

  Probe(const Objective& objective, Eigen::VectorXd place)
      : x(std::move(place)),
        gradient(x.size()),
        value(objective(std::span{x.data(), x.data() + x.size()},
                        std::span{gradient.data(), gradient.data() + gradient.size()})) {}
};

/// A step, and how it changed the gradient.
struct Secant {
  Eigen::VectorXd step;
  Eigen::VectorXd change;
  double curvature = step.dot(change);
};

/// Minus the gradient times the inverse Hessian that the secants suggest: the two-loop recursion.
Eigen::VectorXd descent(const Eigen::VectorXd& gradient, const std::deque<Secant>& secants) {
  if (secants.empty()) return -gradient.normalized();
  Eigen::VectorXd direction = -gradient;
  std::vector<double> shares(secants.size());
  for (std::size_t index = secants.size(); index-- > 0;) {
    shares[index] = secants[index].step.dot(direction) / secants[index].curvature;
    direction -= shares[index] * secants[index].change;
  }
  direction *= secants.back().curvature / secants.back().change.squaredNorm();
  for (std::size_t index = 0; index < secants.size(); ++index) {
    const Secant& secant = secants[index];
    direction += (shares[index] - secant.change.dot(direction) / secant.curvature) * secant.step;
  }
  return direction;
}

/// Shortens the step until it gains a share of what the slope promises, or else stays.
Probe search_line(const Objective& objective, const Probe& from, const Eigen::VectorXd& direction) {
  const double slope = from.gradient.dot(direction);
  for (int tries = 0; slope < 0 && tries < 12; ++tries) {
    const double length = std::pow(0.3, tries);
    Probe probe{objective, from.x + length * direction};
    if (probe.value <= from.value + 1e-4 * length * slope) return probe;
  }
  return from;
}

}  // namespace

Minimum minimize(const Objective& objective, std::vector<double> start,
                 const MinimizeOptions& options, const Progress& progress) {
  constexpr std::size_t memory = 10;
  constexpr int patience = 5;
  Probe best{objective, Eigen::VectorXd::Map(start.data(), std::ssize(start))};
  require(std::isfinite(best.value), "the objective is ", best.value, " at the start");
  std::deque<Secant> secants;
  std::vector<double> values{best.value};
  int done = 0;
  while (done < options.iterations) {
    report_progress(progress, "fitting", done, options.iterations);
    Probe next = search_line(objective, best, descent(best.gradient, secants));
    if (next.value >= best.value) break;
    Secant secant{next.x - best.x, next.gradient - best.gradient};
    if (secant.curvature > 1e-10 * secant.change.squaredNorm()) {
      secants.push_back(std::move(secant));
      if (secants.size() > memory) secants.pop_front();
    } else {
      secants.clear();
    }
    best = std::move(next);
    values.push_back(best.value);
    ++done;
    if (done >= patience &&
        values[done - patience] - best.value < options.tolerance * std::abs(best.value)) {
      break;
    }
  }
  std::copy(best.x.begin(), best.x.end(), start.begin());
  return {std::move(start), best.value, done};
}

}  // namespace blemish
