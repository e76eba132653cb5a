#include "blemish/learn/memory.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core/hal/hal.hpp>
#include <span>

#include "blemish/core/tiles.hpp"
#include "blemish/learn/nearest.hpp"
#include "learn/blocks.hpp"

namespace blemish {
namespace {

std::vector<float> squared_lengths(const cv::Mat1f& rows) {
  std::vector<float> squares(rows.rows);
  for (int row = 0; row < rows.rows; ++row) {
    squares[row] = static_cast<float>(cv::norm(rows.row(row), cv::NORM_L2SQR));
  }
  return squares;
}

/// Rows, and the squared distance from each to the nearest of all points that they have met.
class Gaps {
 public:
  explicit Gaps(const cv::Mat1f& rows)
      : rows_(rows),
        squares_(squared_lengths(rows)),
        gaps_(rows.rows, std::numeric_limits<float>::max()) {}

  void meet(const cv::Mat1f& points, std::span<const float> squares) {
    const kernels::Points known{points[0], squares.data(), points.rows, points.step1()};
    const Tiling blocks{{0, 0, 1, rows_.rows}, {1, 128}};
    parallel_for(blocks.count(), [&](int index) {
      const cv::Rect block = blocks[index];
      kernels::lower_to_nearest({rows_[block.y], &squares_[block.y], block.height, rows_.step1()},
                                known, rows_.cols, &gaps_[block.y]);
    });
  }

  [[nodiscard]] const std::vector<float>& squares() const { return squares_; }
  [[nodiscard]] const std::vector<float>& values() const { return gaps_; }

 private:
  cv::Mat1f rows_;
  std::vector<float> squares_;
  std::vector<float> gaps_;
};

/// Picks up to `count` rows, farthest first, among a few with the widest gaps. It stops where some
/// other row may be twice as far in squares, or where no gap exceeds `rounding`.
std::vector<int> pick_batch(const cv::Mat1f& rows, const std::vector<float>& gaps, int count,
                            float rounding) {
  const std::vector<int> shortlist = learn::highest_of(gaps, 512);
  const float others = shortlist.size() < gaps.size() ? gaps[shortlist.back()] : 0;
  const float least = std::max(others / 2, rounding);
  std::vector<float> left(shortlist.size());
  std::ranges::transform(shortlist, left.begin(), [&](int row) { return gaps[row]; });
  std::vector<int> batch;
  while (std::ssize(batch) < count) {
    const auto farthest = std::ranges::max_element(left);
    if (*farthest <= least) break;
    batch.push_back(shortlist[farthest - left.begin()]);
    for (std::size_t at = 0; at < left.size(); ++at) {
      if (left[at] <= least) continue;
      left[at] = std::min(left[at],
                          cv::hal::normL2Sqr_(rows[shortlist[at]], rows[batch.back()], rows.cols));
    }
  }
  return batch;
}

}  // namespace

std::vector<int> cover_rows(const cv::Mat1f& rows, int count, const Progress& progress) {
  validate_training_rows(rows);
  require(count > 0, "count must be positive, but is ", count);
  constexpr int largest_batch = 132;
  Gaps gaps{rows};
  const float rounding = 1e-5F * std::ranges::max(gaps.squares());
  std::vector<int> picked;
  for (std::vector<int> batch{0}; !batch.empty();) {
    picked.insert(picked.end(), batch.begin(), batch.end());
    const int room = count - static_cast<int>(picked.size());
    if (room == 0) break;
    report_progress(progress, "choosing what to remember", picked.size(), count);
    const cv::Mat1f points = pick_rows(rows, batch);
    gaps.meet(points, squared_lengths(points));
    batch = pick_batch(rows, gaps.values(), std::min(room, largest_batch), rounding);
  }
  return picked;
}

Memory::Memory(cv::Mat1f known) : known_(std::move(known)), squares_(squared_lengths(known_)) {}

Memory Memory::fit(const cv::Mat1f& rows, int size, const Progress& progress) {
  return Memory{pick_rows(rows, cover_rows(rows, size, progress))};
}

Memory Memory::load(const Arrays& arrays, const std::string& name) {
  return Memory{load_array(arrays, name)};
}

cv::Mat1f Memory::distances(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  Gaps gaps{rows};
  gaps.meet(known_, squares_);
  cv::Mat1f distances(rows.rows, 1);
  for (int row = 0; row < rows.rows; ++row) {
    distances(row) = std::isfinite(gaps.squares()[row]) ? std::sqrt(gaps.values()[row]) : NAN;
  }
  return distances;
}

}  // namespace blemish
