#pragma once

#include <algorithm>
#include <functional>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "blemish/learn/kernels.hpp"

// Models work on blocks of rows that stay in cache: in float within a block, and in double across
// blocks. The cut depends on the number of rows alone.

namespace blemish::learn {

[[nodiscard]] inline kernels::Factor as_is(const cv::Mat1f& matrix) {
  return {matrix[0], matrix.rows, matrix.cols, matrix.step1(), 1};
}

[[nodiscard]] inline kernels::Factor transposed(const cv::Mat1f& matrix) {
  return {matrix[0], matrix.cols, matrix.rows, 1, matrix.step1()};
}

/// left * right, with `offset`, unless it is null, added to each row.
[[nodiscard]] cv::Mat1f product(const kernels::Factor& left, const cv::Mat1f& right,
                                const float* offset = nullptr);

/// The results of `work` for each block of `rows`, one below the other.
[[nodiscard]] cv::Mat1f map_blocks(const cv::Mat1f& rows, int columns,
                                   const std::function<cv::Mat1f(const cv::Mat1f&)>& work);

/// The `size` sums to which `add` has added each block of `rows` rows.
[[nodiscard]] std::vector<double> sum_blocks(
    int rows, std::size_t size, const std::function<void(cv::Range, std::span<double>)>& add);

/// Adds the elements of a matrix, row by row, to the first of `sums`.
void add_to(std::span<double> sums, const cv::Mat1f& terms);

[[nodiscard]] cv::Mat1f column_means(const cv::Mat1f& rows);

/// `rows`, each less the row `origin`.
[[nodiscard]] cv::Mat1f centred(const cv::Mat1f& rows, const cv::Mat1f& origin);

/// The indices of the `count` highest priorities, highest first.
[[nodiscard]] std::vector<int> highest_of(std::span<const float> priorities, int count);

/// Turns each row of logarithms into shares that sum to 1. Returns a column with the logarithm of
/// what each summed to before.
cv::Mat1f normalize_logs(cv::Mat1f& logs);

}  // namespace blemish::learn
