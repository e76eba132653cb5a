#pragma once

#include <numeric>
#include <vector>

#include "blemish/region/algebra.hpp"

namespace blemish {

/// Whether pixels that share only a corner are connected (eight) or not (four).
enum class Connectivity { four, eight };

namespace detail {

/// Union-find in which each set is known by its lowest member, so sets keep their order.
class OrderedSets {
 public:
  explicit OrderedSets(std::size_t size) : parent_(size) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  int find(int member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }

  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

  struct Labels {
    std::vector<int> of_member;  ///< Sets count from zero, in the order of their lowest members.
    int count = 0;
  };

  [[nodiscard]] Labels labels() && {
    int count = 0;
    for (int member = 0; member < std::ssize(parent_); ++member) {
      parent_[member] = parent_[member] == member ? count++ : parent_[parent_[member]];
    }
    return {std::move(parent_), count};
  }

 private:
  std::vector<int> parent_;
};

[[nodiscard]] inline OrderedSets::Labels label_runs(std::span<const Run> runs,
                                                    Connectivity connectivity) {
  const int reach = connectivity == Connectivity::eight ? 1 : 0;
  OrderedSets sets{runs.size()};
  int first_above = 0;
  for (int index = 0; index < std::ssize(runs); ++index) {
    const Run above{runs[index].y - 1, runs[index].begin - reach, runs[index].end + reach};
    while (ends_before(runs[first_above], above)) ++first_above;
    for (int other = first_above; !ends_before(above, runs[other]); ++other) {
      sets.join(other, index);
    }
  }
  return std::move(sets).labels();
}

}  // namespace detail

/// The connected pieces of a region, in the reading order of their first pixels. They share one
/// block of memory, which lives as long as any of them.
[[nodiscard]] inline std::vector<Region> connected_components(
    const Region& region, Connectivity connectivity = Connectivity::eight) {
  const std::span<const Run> runs = region.runs();
  const auto [labels, count] = detail::label_runs(runs, connectivity);

  std::vector<int> cursors(count + 1);
  for (const int label : labels) ++cursors[label + 1];
  std::partial_sum(cursors.begin(), cursors.end(), cursors.begin());
  std::vector<Run> grouped(runs.size());
  for (std::size_t index = 0; index < runs.size(); ++index) {
    grouped[cursors[labels[index]]++] = runs[index];
  }

  const Region storage = Region::from_ordered(std::move(grouped));
  std::vector<Region> components;
  components.reserve(count);
  for (int label = 0, begin = 0; label < count; begin = cursors[label++]) {
    components.push_back(storage.slice(storage.runs().subspan(begin, cursors[label] - begin)));
  }
  return components;
}

/// The connected pieces of a region that hold at least one pixel of `seeds`.
[[nodiscard]] inline Region components_touching(const Region& region, const Region& seeds,
                                                Connectivity connectivity = Connectivity::eight) {
  const std::span<const Run> runs = region.runs();
  const auto [labels, count] = detail::label_runs(runs, connectivity);

  std::vector<bool> touched(count);
  std::size_t index = 0;
  for (const Region hits = region & seeds; const Run& hit : hits.runs()) {
    while (detail::ends_before(runs[index], hit)) ++index;
    touched[labels[index]] = true;
  }
  std::vector<Run> kept;
  for (index = 0; index < runs.size(); ++index) {
    if (touched[labels[index]]) kept.push_back(runs[index]);
  }
  return Region::from_ordered(std::move(kept));
}

}  // namespace blemish
