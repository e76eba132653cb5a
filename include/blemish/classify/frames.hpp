#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "blemish/core/nested_progress.hpp"
#include "blemish/core/tiles.hpp"
#include "blemish/region/frame.hpp"

namespace blemish {

/// Frames to learn from, each loaded only when needed. What is learned is each frame's part.
struct Frames {
  int count = 0;
  std::function<Frame(int index)> load;  ///< Safe to call from any thread, and more than once.

  /// Calls `work(index, frame, progress)` for each, holding one frame for each thread. Small frames
  /// go side by side. Large ones go in turn, with a `Progress` by which `work` can be cancelled.
  template <class Work>
  void for_each(std::string_view stage, const Progress& progress, const Work& work) const {
    const int at_once = std::max(cv::getNumThreads(), 1);
    for (int first = 0; first < count; first += at_once) {
      report_progress(progress, stage, first, count);
      std::vector<Frame> frames(std::min(at_once, count - first));
      const auto size = static_cast<int>(frames.size());
      parallel_for(size, [&](int at) { frames[at] = load(first + at); });
      const auto is_small = [](const Frame& frame) { return frame.pixels.total() <= 1U << 18U; };
      if (std::ranges::all_of(frames, is_small)) {
        parallel_for(size, [&](int at) { work(first + at, frames[at], Progress{}); });
        continue;
      }
      for (int at = 0; at < size; ++at) {
        work(first + at, frames[at], held_at(progress, stage, first + at, count));
      }
    }
  }

  /// The rows that `describe(frame, progress)` gives, one for each frame.
  template <class Describe>
  [[nodiscard]] cv::Mat1f rows(const Progress& progress, const Describe& describe) const {
    std::vector<cv::Mat> each(count);
    for_each("describing", progress, [&](int index, const Frame& frame, const Progress& inner) {
      each[index] = describe(frame, inner);
    });
    cv::Mat1f all;
    cv::vconcat(each, all);
    return all;
  }
};

}  // namespace blemish
