#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/detect/texture/kernels.hpp"

// Float images with zeros around them, and the filters that read those zeros.

namespace blemish::texture {

using Taps = std::vector<kernels::Tap>;

/// No filter may reach further.
inline constexpr int plane_margin = 32;

/// An image that is not filled, in memory that this thread has used before and nothing else holds.
/// Fresh pages for each window would cost as much as the filters do.
[[nodiscard]] inline cv::Mat1f recycled(cv::Size size) {
  constexpr std::size_t most_buffers = 48;
  thread_local std::vector<cv::Mat1f> buffers;
  const auto spare = std::ranges::find_if(buffers, [&](const cv::Mat1f& buffer) {
    return buffer.cols >= size.area() && buffer.cols <= 2 * size.area() &&
           std::atomic_ref{buffer.u->refcount}.load() == 1;
  });
  const cv::Mat1f buffer = spare == buffers.end() ? cv::Mat1f(1, size.area()) : *spare;
  if (spare != buffers.end()) buffers.erase(spare);
  if (buffers.size() == most_buffers) buffers.pop_back();
  buffers.insert(buffers.begin(), buffer);
  return buffer.colRange(0, size.area()).reshape(1, size.height);
}

/// An image that is not yet filled, inside a margin of zeros.
[[nodiscard]] inline cv::Mat1f make_plane(cv::Size size) {
  const cv::Rect inside{{plane_margin, plane_margin}, size};
  cv::Mat1f storage = recycled(grown(inside, plane_margin).size());
  const auto clear = [](float* begin, float* end) { std::fill(begin, end, 0.0F); };
  clear(storage[0], &storage(inside.tl()));
  for (int y = inside.y; y < inside.br().y; ++y) {
    clear(&storage(y, inside.br().x), &storage(y + 1, inside.x));
  }
  clear(&storage(inside.br().y, inside.x), storage[0] + storage.total());
  return storage(inside);
}

/// The mean of an odd `count` of pixels, each one `step` from the last.
[[nodiscard]] inline Taps mean_along(cv::Point2d step, int count) {
  Taps taps;
  for (int index = -count / 2; index <= count / 2; ++index) {
    taps.push_back({step * index, 1.0F / static_cast<float>(count)});
  }
  return taps;
}

/// A filter made of up to two that are run in turn.
struct Shape {
  Taps first{};
  Taps second{};

  [[nodiscard]] static Shape box(int width, int height) {
    return {mean_along({1, 0}, width), mean_along({0, 1}, height)};
  }

  /// The same odd number of weights across and then down. They are scaled to sum to one.
  [[nodiscard]] static Shape separable(const std::vector<float>& weights) {
    Shape shape;
    const auto total = static_cast<float>(cv::sum(weights)[0]);
    for (int offset = -static_cast<int>(weights.size() / 2); const float weight : weights) {
      shape.first.push_back({{offset, 0}, weight / total});
      shape.second.push_back({{0, offset++}, weight / total});
    }
    return shape;
  }

  /// One pixel from each of `count` rows or columns, which lie `stride` apart.
  [[nodiscard]] static Shape line(double angle, int count, int stride = 1) {
    const cv::Point2d direction{std::cos(angle), std::sin(angle)};
    const double longer = std::max(std::abs(direction.x), std::abs(direction.y));
    return {mean_along(direction * (stride / longer), count)};
  }

  /// A row or a column of `pieces` times seven pixels.
  [[nodiscard]] static Shape thread(cv::Point2d direction, int pieces) {
    return {mean_along(direction, 7), mean_along(7 * direction, pieces)};
  }
};

/// Runs shapes over planes of one size.
class Smoother {
 public:
  explicit Smoother(cv::Size size) : halfway_(make_plane(size)), result_(make_plane(size)) {}

  /// The result lasts until the next call.
  [[nodiscard]] cv::Mat1f operator()(const cv::Mat1f& plane, const Shape& shape) {
    if (shape.first.empty()) return plane;
    kernels::sum_taps(plane, shape.first, halfway_);
    if (shape.second.empty()) return halfway_;
    kernels::sum_taps(halfway_, shape.second, result_);
    return result_;
  }

 private:
  cv::Mat1f halfway_;
  cv::Mat1f result_;
};

}  // namespace blemish::texture
