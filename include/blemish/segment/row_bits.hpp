#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "blemish/core/tiles.hpp"
#include "blemish/filter/rows.hpp"

// What every threshold shares: strips in parallel, and from a row of bits straight to runs.

namespace blemish::detail {

/// Appends the runs of set bits. The last bit must be clear.
inline void append_runs(std::span<const std::uint64_t> bits, cv::Point origin,
                        std::vector<Run>& runs) {
  std::uint64_t inside = 0;
  int x = origin.x;
  for (const std::uint64_t word : bits) {
    if (const std::uint64_t edges = word ^ (word << 1 | inside); edges != 0) {
      std::uint64_t ends = edges & ~word;
      const auto take = [x](std::uint64_t& set) {
        return x + std::countr_zero(std::exchange(set, set & (set - 1)));
      };
      if (inside != 0 && ends != 0) runs.back().end = take(ends);
      for (std::uint64_t begins = edges & word; begins != 0;) {
        Run& run = runs.emplace_back();
        run.y = origin.y;
        run.begin = take(begins);
        run.end = take(ends);  // Set again later if the run goes on past this word.
      }
      inside = word >> 63;
    }
    x += 64;
  }
}

/// The chosen pixels of a workspace. For each strip, `start(top)` gives a function
/// `(y, bits)` that chooses the pixels of consecutive rows, and reads `margin` rows beyond them.
template <class Start>
[[nodiscard]] Region choose_pixels(const Workspace& space, int margin, const Start& start) {
  const Tiling tiling = strips(bounds(space.image), margin);
  std::vector<std::vector<Run>> found(tiling.count());
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect strip = tiling[index];
    auto choose = start(strip.y);
    std::vector<std::uint64_t> bits(strip.width / 64 + 1);
    std::vector<Run> runs;
    for (int y = strip.y; y < strip.br().y; ++y) {
      choose(y, bits.data());
      append_runs(bits, space.box.tl() + cv::Point{0, y}, runs);
    }
    found[index] = std::move(runs);
  });

  std::size_t count = 0;
  for (const std::vector<Run>& runs : found) count += runs.size();
  found.resize(std::max<std::size_t>(found.size(), 1));
  std::vector<Run>& all = found.front();
  all.reserve(count);
  for (auto runs = found.begin() + 1; runs != found.end(); ++runs) {
    all.insert(all.end(), runs->begin(), runs->end());
  }
  const Region chosen = Region::from_ordered(std::move(all));
  return space.roi ? chosen & translate(*space.roi, space.box.tl()) : chosen;
}

}  // namespace blemish::detail
