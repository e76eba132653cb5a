#include "learn/blocks.hpp"

#include <cmath>
#include <numeric>

#include "blemish/core/tiles.hpp"

namespace blemish::learn {
namespace {

constexpr int block_rows = 128;

/// The runs of blocks that are worth a thread each. They are few, because each has its own sums.
Tiling runs_of_blocks(int rows) {
  const int blocks = std::max(rows / (16 * block_rows) + 1, 8);
  return {{0, 0, 1, rows}, {1, blocks * block_rows}};
}

template <class Work>
void for_each_block(const Tiling& runs, const Work& work) {
  parallel_for(runs.count(), [&](int run) {
    const int end = runs[run].br().y;
    for (int row = runs[run].y; row < end; row += block_rows) {
      work(run, cv::Range{row, std::min(row + block_rows, end)});
    }
  });
}

}  // namespace

cv::Mat1f product(const kernels::Factor& left, const cv::Mat1f& right, const float* offset) {
  CV_Assert(left.columns == right.rows);
  cv::Mat1f out(left.rows, right.cols);
  kernels::multiply({left, as_is(right), offset, out[0], out.step1()});
  return out;
}

cv::Mat1f map_blocks(const cv::Mat1f& rows, int columns,
                     const std::function<cv::Mat1f(const cv::Mat1f&)>& work) {
  cv::Mat1f out(rows.rows, columns);
  for_each_block(runs_of_blocks(rows.rows), [&](int, const cv::Range& block) {
    work(rows.rowRange(block)).copyTo(out.rowRange(block));
  });
  return out;
}

std::vector<double> sum_blocks(int rows, std::size_t size,
                               const std::function<void(cv::Range, std::span<double>)>& add) {
  const Tiling runs = runs_of_blocks(rows);
  std::vector sums(runs.count(), std::vector<double>(size));
  for_each_block(runs, [&](int run, const cv::Range& block) { add(block, sums[run]); });
  for (const std::vector<double>& run : std::span{sums}.subspan(1)) {
    std::ranges::transform(sums.front(), run, sums.front().begin(), std::plus{});
  }
  return std::move(sums.front());
}

void add_to(std::span<double> sums, const cv::Mat1f& terms) {
  for (int row = 0; row < terms.rows; ++row) {
    const std::span<double> part = sums.subspan(row * terms.cols, terms.cols);
    std::transform(part.begin(), part.end(), terms[row], part.begin(), std::plus{});
  }
}

cv::Mat1f column_means(const cv::Mat1f& rows) {
  const std::vector<double> sums = sum_blocks(rows.rows, rows.cols, [&](cv::Range block, auto out) {
    for (int row = block.start; row < block.end; ++row) add_to(out, rows.row(row));
  });
  cv::Mat1f means(1, rows.cols);
  std::ranges::transform(sums, means[0], [&](double sum) { return sum / rows.rows; });
  return means;
}

cv::Mat1f centred(const cv::Mat1f& rows, const cv::Mat1f& origin) {
  cv::Mat1f out(rows.size());
  for (int row = 0; row < rows.rows; ++row) {
    std::transform(rows[row], rows[row] + rows.cols, origin[0], out[row], std::minus{});
  }
  return out;
}

std::vector<int> highest_of(std::span<const float> priorities, int count) {
  std::vector<int> order(priorities.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + std::min<std::ptrdiff_t>(count, std::ssize(order));
  std::partial_sort(order.begin(), end, order.end(), [&](int a, int b) {
    return priorities[a] != priorities[b] ? priorities[a] > priorities[b] : a < b;
  });
  return {order.begin(), end};
}

cv::Mat1f normalize_logs(cv::Mat1f& logs) {
  // Smaller shares would lead to denormal numbers, which are slow.
  constexpr float negligible = -40;
  cv::Mat1f totals(logs.rows, 1);
  for (int row = 0; row < logs.rows; ++row) {
    const std::span<float> values{logs[row], static_cast<std::size_t>(logs.cols)};
    const float peak = std::ranges::max(values);
    float sum = 0;
    for (float& value : values) {
      value = value - peak < negligible ? 0 : std::exp(value - peak);
      sum += value;
    }
    for (float& value : values) value /= sum;
    totals(row) = peak + std::log(sum);
  }
  return totals;
}

}  // namespace blemish::learn
