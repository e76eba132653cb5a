#include "learn/cuts.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace blemish {
namespace {

/// Any stretch of the points, from `begin` up to `end`, in constant time.
class Stretches {
 public:
  explicit Stretches(std::span<const WeightedValue> points)
      : points_(points), middle_(points[points.size() / 2].value), totals_(points.size() + 1) {
    Total total;
    for (std::size_t index = 0; index < points.size(); ++index) {
      total.weight += points[index].weight;
      total.sum += points[index].weight * (points[index].value - middle_);
      totals_[index + 1] = total;
    }
    least_weight_ = total.weight * std::numeric_limits<double>::epsilon();
  }

  [[nodiscard]] int count() const { return static_cast<int>(points_.size()); }

  /// The cost of a grouping is a constant less the gains of its groups.
  [[nodiscard]] double gain(int begin, int end) const {
    return sum(begin, end) * sum(begin, end) / weight(begin, end);
  }

  /// Lloyd's step: moves the cut between two stretches to midway between their centres.
  [[nodiscard]] int moved_cut(int begin, int cut, int end) const {
    const double midway = (centre(begin, cut) + centre(cut, end)) / 2;
    const auto inner = points_.subspan(begin + 1, end - begin - 2);
    return std::ranges::lower_bound(inner, midway, {}, &WeightedValue::value) - inner.begin() +
           begin + 1;
  }

 private:
  struct Total {
    double weight = 0;
    double sum = 0;
  };

  [[nodiscard]] double sum(int begin, int end) const {
    return totals_[end].sum - totals_[begin].sum;
  }

  [[nodiscard]] double weight(int begin, int end) const {
    return std::max(totals_[end].weight - totals_[begin].weight, least_weight_);
  }

  [[nodiscard]] double centre(int begin, int end) const {
    return std::clamp(middle_ + sum(begin, end) / weight(begin, end), points_[begin].value,
                      points_[end - 1].value);
  }

  std::span<const WeightedValue> points_;
  double middle_;              ///< Sums are taken about it, to keep their precision.
  std::vector<Total> totals_;  ///< Of the points before each index.
  double least_weight_ = 0;    ///< What the totals can resolve.
};

/// Where a cut can lie, both ends included.
struct CutRange {
  int first;
  int last;
};

/// Lloyd's step leaves the best cuts where they are, and takes higher cuts to higher ones. So steps
/// from the lowest cuts of all stay below the best, and steps from the highest stay above.
std::vector<CutRange> cut_ranges(const Stretches& stretches, int groups) {
  const int count = stretches.count();
  std::vector<CutRange> ranges(groups + 1);
  for (int cut = 1; cut < groups; ++cut) ranges[cut] = {cut, count - groups + cut};
  ranges.back() = {count, count};
  for (const auto side : {&CutRange::first, &CutRange::last}) {
    bool moved = true;
    for (int sweep = 0; moved && sweep < count / 64; ++sweep) {
      moved = false;
      for (int cut = 1; cut < groups; ++cut) {
        const int next = std::clamp(
            stretches.moved_cut(ranges[cut - 1].*side, ranges[cut].*side, ranges[cut + 1].*side),
            ranges[cut].first, ranges[cut].last);
        moved = moved || next != ranges[cut].*side;
        ranges[cut].*side = next;
      }
    }
  }
  return ranges;
}

/// The best grouping of the points before a cut.
struct Prefix {
  double gain = 0;
  int begin = 0;  ///< Of its last group.
};

/// Adds a group, which may begin and end in the given ranges. Its best beginning never falls as its
/// end rises, so ends are taken at ever finer steps, each searching only between its neighbours'.
void extend_prefixes(const Stretches& stretches, CutRange begins, const Prefix* before,
                     CutRange ends, Prefix* after) {
  const int count = ends.last - ends.first + 1;
  if (begins.last == 0) {
    for (int index = 0; index < count; ++index)
      after[index].gain = stretches.gain(0, ends.first + index);
    return;
  }
  for (auto step = static_cast<int>(std::bit_floor(static_cast<unsigned>(count))); step > 0;
       step /= 2) {
    for (int index = step - 1; index < count; index += 2 * step) {
      const int end = ends.first + index;
      const int from = index >= step ? after[index - step].begin : begins.first;
      const int to =
          std::min(index + step < count ? after[index + step].begin : begins.last, end - 1);
      Prefix best{-1, from};
      for (int begin = from; begin <= to; ++begin) {
        const double gain = before[begin - begins.first].gain + stretches.gain(begin, end);
        best = {std::max(gain, best.gain), gain > best.gain ? begin : best.begin};
      }
      after[index] = best;
    }
  }
}

}  // namespace

std::vector<int> best_cuts(std::span<const WeightedValue> points, int groups) {
  const Stretches stretches{points};
  const std::vector<CutRange> ranges = cut_ranges(stretches, groups);
  std::vector<std::vector<Prefix>> prefixes(groups + 1);
  prefixes[0].resize(1);
  for (int cut = 1; cut <= groups; ++cut) {
    prefixes[cut].resize(ranges[cut].last - ranges[cut].first + 1);
    extend_prefixes(stretches, ranges[cut - 1], prefixes[cut - 1].data(), ranges[cut],
                    prefixes[cut].data());
  }
  std::vector<int> cuts(groups + 1, stretches.count());
  for (int cut = groups; cut > 0; --cut)
    cuts[cut - 1] = prefixes[cut][cuts[cut] - ranges[cut].first].begin;
  return cuts;
}

}  // namespace blemish
