#include "blemish/learn/k_means_1d.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

#include "blemish/core/error.hpp"

namespace blemish {
namespace {

struct WeightedValue {
  double value;
  double weight;
};

/// The different values in rising order, each with its whole weight.
std::vector<WeightedValue> distinct_values(std::span<const double> values,
                                           std::span<const double> weights) {
  std::vector<WeightedValue> points;
  points.reserve(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double weight = weights.empty() ? 1 : weights[index];
    require(std::isfinite(values[index]), "value ", index, " is ", values[index]);
    require(std::isfinite(weight) && weight >= 0, "weight ", index, " is ", weight);
    if (weight > 0) points.push_back({values[index], weight});
  }
  require(!points.empty(), "there are no values to cluster");
  std::ranges::sort(points, {}, &WeightedValue::value);
  auto last = points.begin();
  for (auto next = last + 1; next != points.end(); ++next) {
    if (next->value == last->value) {
      last->weight += next->weight;
    } else {
      *++last = *next;
    }
  }
  points.erase(last + 1, points.end());
  return points;
}

/// Finds the cuts. The cost is a constant less the sum of sum^2 / weight over the groups, so that
/// sum, the gain, is maximised.
class CutSearch {
 public:
  explicit CutSearch(const std::vector<WeightedValue>& points)
      : weights_(points.size() + 1), sums_(points.size() + 1) {
    const double middle = points[points.size() / 2].value;
    for (std::size_t index = 0; index < points.size(); ++index) {
      weights_[index + 1] = weights_[index] + points[index].weight;
      sums_[index + 1] = sums_[index] + points[index].weight * (points[index].value - middle);
    }
  }

  /// The first point of each group, and then the number of points.
  std::vector<int> cuts(int groups) {
    const int count = static_cast<int>(sums_.size()) - 1;
    best_.resize(count + 1);
    for (int end = 1; end <= count; ++end) best_[end] = gain(0, end);
    std::vector starts(groups, std::vector<int>(count + 1));
    for (int group = 1; group < groups; ++group) {
      before_ = best_;
      extend(group + 1 == groups ? count : group + 1, count, group, count - 1, starts[group]);
    }
    std::vector<int> found(groups + 1, count);
    for (int group = groups - 1; group >= 0; --group)
      found[group] = starts[group][found[group + 1]];
    return found;
  }

 private:
  [[nodiscard]] double gain(int begin, int end) const {
    const double sum = sums_[end] - sums_[begin];
    return sum * sum / (weights_[end] - weights_[begin]);
  }

  void extend(int first, int last, int earliest, int latest, std::vector<int>& starts) {
    if (first > last) return;
    const int end = (first + last) / 2;
    double best = -1;
    int start = earliest;
    for (int begin = earliest; begin <= std::min(latest, end - 1); ++begin) {
      if (const double total = before_[begin] + gain(begin, end); total > best) {
        best = total;
        start = begin;
      }
    }
    best_[end] = best;
    starts[end] = start;
    extend(first, end - 1, earliest, start, starts);
    extend(end + 1, last, start, latest, starts);
  }

  std::vector<double> weights_;
  std::vector<double> sums_;
  std::vector<double> before_;
  std::vector<double> best_;
};

void add_group(Clusters1d& clusters, std::span<const WeightedValue> group) {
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
    const double pooled = std::hypot(spread, clusters.spreads.back()) / std::sqrt(2.0);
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
  const std::vector<WeightedValue> points = distinct_values(values, weights);
  const std::int64_t groups = std::min<std::int64_t>(clusters, std::ssize(points));
  require(groups * std::ssize(points) <= 1 << 28, groups, " clusters of ", points.size(),
          " different values are too many; their product may be at most 2^28");

  const std::vector<int> cuts = CutSearch{points}.cuts(static_cast<int>(groups));
  Clusters1d result;
  for (int group = 0; group < groups; ++group) {
    add_group(result, {points.begin() + cuts[group], points.begin() + cuts[group + 1]});
  }
  return result;
}

}  // namespace blemish
