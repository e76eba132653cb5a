#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/shapes.hpp"

// Morphology on the unbounded plane: results are not clipped to an image. The structuring element
// is any region around the origin, such as `disc(3)` or `rectangle({5, 1})`. A stack of equal runs
// in the element costs the logarithm of its height.

namespace blemish {
namespace detail {

/// Combines the region swept by each run of `element`. A run moves the ends of the region's runs
/// outwards if `direction` is 1, and inwards if it is -1.
template <class Combine>
[[nodiscard]] Region sweep(const Region& region, const Region& element, int direction,
                           const Combine& combine) {
  require(!element.empty(), "the structuring element is empty");
  const std::span<const Run> arms = element.runs();
  std::optional<Region> result;
  for (std::size_t index = 0; index < arms.size();) {
    const Run arm = arms[index];
    int height = 1;
    for (++index; index < arms.size() && arms[index] == Run{arm.y + height, arm.begin, arm.end};
         ++index) {
      ++height;
    }
    const int left = direction * arm.begin;
    const int right = direction * (arm.end - 1);
    std::vector<Run> runs{region.runs().begin(), region.runs().end()};
    for (Run& run : runs) run = {run.y + direction * arm.y, run.begin + left, run.end + right};

    Region swept{std::move(runs)};
    for (int covered = 1; covered < height; covered *= 2) {
      swept =
          combine(swept, translate(swept, {0, direction * std::min(covered, height - covered)}));
    }
    result = result ? combine(*result, swept) : swept;
  }
  return result.value_or(Region{});
}

}  // namespace detail

/// Every pixel of the region moved by every pixel of the element.
[[nodiscard]] inline Region dilate(const Region& region, const Region& element) {
  return detail::sweep(region, element, 1, [](const Region& a, const Region& b) { return a | b; });
}

/// The places at which the element fits wholly inside the region.
[[nodiscard]] inline Region erode(const Region& region, const Region& element) {
  return detail::sweep(region, element, -1, [](const Region& a, const Region& b) { return a & b; });
}

/// Removes whatever the element does not fit into.
[[nodiscard]] inline Region opening(const Region& region, const Region& element) {
  return dilate(erode(region, element), element);
}

/// Fills whatever gap the element does not fit into.
[[nodiscard]] inline Region closing(const Region& region, const Region& element) {
  return erode(dilate(region, element), element);
}

/// The pixels of the region that share a side with a pixel outside it.
[[nodiscard]] inline Region boundary(const Region& region) {
  return region - erode(region, disc(1));
}

/// Adds the background that the region encloses. Background is four-connected.
[[nodiscard]] inline Region fill_holes(const Region& region) {
  const Region surroundings{grown(region.box(), 1)};
  const Region corner = surroundings.slice(surroundings.runs().first(1));
  return surroundings - components_touching(surroundings - region, corner, Connectivity::four);
}

}  // namespace blemish
