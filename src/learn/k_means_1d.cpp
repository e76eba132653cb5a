#include "blemish/learn/k_means_1d.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "blemish/core/error.hpp"
#include "learn/cuts.hpp"

namespace blemish {
namespace {

/// The values that have weight, in rising order.
std::vector<WeightedValue> sorted_values(std::span<const double> values,
                                         std::span<const double> weights) {
  constexpr double largest = 1e50;  // Products of four stay finite.
  std::vector<WeightedValue> points(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const WeightedValue point{values[index], weights.empty() ? 1 : weights[index]};
    const bool valid =
        std::abs(point.value) <= largest && point.weight >= 0 && point.weight <= largest;
    if (!valid) {
      throw InvalidArgument(text("value ", index, " is ", point.value, " and weight ", index,
                                 " is ", point.weight,
                                 "; both must be within 1e50 of zero, and no weight negative"));
    }
    points[index] = point;
  }
  std::erase_if(points, [](const WeightedValue& point) { return point.weight == 0; });
  require(!points.empty(), "there are no values to cluster");
  boost::sort::pdqsort_branchless(
      points.begin(), points.end(),
      [](const WeightedValue& a, const WeightedValue& b) { return a.value < b.value; });
  return points;
}

void merge_equal_values(std::vector<WeightedValue>& points) {
  auto last = points.begin();
  for (auto next = last + 1; next != points.end(); ++next) {
    if (next->value == last->value) {
      last->weight += next->weight;
    } else {
      *++last = *next;
    }
  }
  points.erase(last + 1, points.end());
}

void describe_group(Clusters1d& clusters, std::span<const WeightedValue> group) {
  const double origin = group.front().value;
  double size = 0;
  double sum = 0;
  for (const auto& [value, weight] : group) {
    size += weight;
    sum += weight * (value - origin);
  }
  const double centre = origin + sum / size;
  double squares = 0;
  for (const auto& [value, weight] : group) squares += weight * (value - centre) * (value - centre);
  const double spread = std::sqrt(squares / size);

  if (!clusters.centres.empty()) {
    const double gap = centre - clusters.centres.back();
    const double pooled = std::hypot(spread, clusters.spreads.back()) / std::numbers::sqrt2;
    clusters.limits.push_back(centre - gap / 2);
    clusters.separations.push_back(pooled > 0 ? gap / pooled
                                              : std::numeric_limits<double>::infinity());
  }
  clusters.centres.push_back(centre);
  clusters.sizes.push_back(size);
  clusters.spreads.push_back(spread);
  clusters.cost += squares;
}

}  // namespace

Clusters1d k_means_1d(std::span<const double> values, int clusters,
                      std::span<const double> weights) {
  require(clusters >= 1, "clusters must be positive, but is ", clusters);
  require(weights.empty() || weights.size() == values.size(), "there are ", values.size(),
          " values but ", weights.size(), " weights");
  std::vector<WeightedValue> points = sorted_values(values, weights);
  merge_equal_values(points);
  const std::int64_t groups = std::min<std::int64_t>(clusters, std::ssize(points));
  require(groups * std::ssize(points) <= 1 << 26, groups, " clusters of ", points.size(),
          " different values are too many; their product may be at most 2^26");

  const std::vector<int> cuts = best_cuts(points, static_cast<int>(groups));
  Clusters1d result;
  for (int group = 0; group < groups; ++group) {
    describe_group(result, {points.begin() + cuts[group], points.begin() + cuts[group + 1]});
  }
  return result;
}

}  // namespace blemish
