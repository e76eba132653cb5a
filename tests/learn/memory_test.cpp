#include "blemish/learn/memory.hpp"

#include <algorithm>
#include <cmath>

#include "blemish/learn/nearest.hpp"
#include "learn/clouds.hpp"
#include "support/simd.hpp"

using namespace blemish;

namespace {

double slow_gap(const cv::Mat1f& row, const cv::Mat1f& known) {
  double least = HUGE_VAL;
  for (int at = 0; at < known.rows; ++at) least = std::min(least, cv::norm(row, known.row(at)));
  return least;
}

}  // namespace

TEST_CASE("The search kernel agrees with a plain loop, and only lowers its own gaps") {
  const int count = GENERATE(1, 5, 6, 13, 37);
  const int coordinates = GENERATE(1, 3, 256);
  const cv::Mat1f queries = normal_rows(50 - count, coordinates + 2, 1).colRange(0, coordinates);
  const cv::Mat1f known = normal_rows(count, coordinates + 1, 2).colRange(0, coordinates);
  const auto squares_of = [](const cv::Mat1f& rows) {
    cv::Mat1f squares;
    cv::reduce(rows.mul(rows), squares, 1, cv::REDUCE_SUM);
    return squares;
  };
  const cv::Mat1f query_squares = squares_of(queries);
  const cv::Mat1f known_squares = squares_of(known);
  const auto start = static_cast<float>(1.8 * coordinates);
  cv::Mat1f expected(1, queries.rows + 1, start);
  for (int row = 0; row < queries.rows; ++row) {
    expected(row) = std::min<float>(start, std::pow(slow_gap(queries.row(row), known), 2));
  }
  on_every_target([&] {
    cv::Mat1f gaps(expected.size(), start);
    kernels::lower_to_nearest({queries[0], query_squares[0], queries.rows, queries.step1()},
                              {known[0], known_squares[0], count, known.step1()}, coordinates,
                              gaps[0]);
    CHECK(largest_difference(gaps, expected) < 4e-6 * coordinates);
  });
}

TEST_CASE("Each row of a cover is nearly the farthest from those before it") {
  const cv::Mat1f rows = normal_rows(1500, 3, 1);
  const std::vector<int> picked = cover_rows(rows, 300);
  REQUIRE(picked.size() == 300);
  std::vector<double> gaps(rows.rows, 1e9);
  double worst = 1;
  for (const int pick : picked) {
    worst = std::min(worst, gaps[pick] / std::ranges::max(gaps));
    for (int row = 0; row < rows.rows; ++row) {
      gaps[row] = std::min(gaps[row], cv::norm(rows.row(row), rows.row(pick)));
    }
  }
  CHECK(worst > 0.7);
}

TEST_CASE("A memory keeps rare rows among thousands of common ones, and equal rows once") {
  cv::Mat1f rows = normal_rows(5000, 8, 1) / 100;
  for (int rare = 0; rare < 8; ++rare) rows(600 * rare + 7, rare) = 5;
  const Memory memory = Memory::fit(rows, 9);
  CHECK(memory.size() == 9);
  CHECK(largest_difference(memory.distances(rows), cv::Mat1f::zeros(5000, 1)) < 0.1);
  CHECK(Memory::fit(cv::repeat(normal_rows(3, 8, 2), 400, 1), 100).size() == 3);
  CHECK(Memory::fit(cv::Mat1f::zeros(20, 8), 100).size() == 1);
}

TEST_CASE(
    "A memory gives Euclidean distances on any threads and after reloading, and NaN for NaN") {
  Arrays arrays;
  Memory::fit(cv::Mat1f({2, 2}, {0, 0, 10, 0}), 5).save(arrays, "m");
  const cv::Mat1f gaps =
      Memory::load(arrays, "m").distances(cv::Mat1f({3, 2}, {3, 4, NAN, 0, 10, -2}));
  CHECK((gaps(0) == 5 && std::isnan(gaps(1)) && gaps(2) == 2));
  CHECK(difference_by_threads([] {
          return Memory::fit(normal_rows(900, 20, 1), 200).distances(normal_rows(300, 20, 2));
        }) == 0);
}

TEST_CASE("A memory refuses misuse, and can be cancelled") {
  const cv::Mat1f rows = normal_rows(900, 4, 1);
  CHECK_THROWS_WITH(Memory::fit(rows, 0), mentions("must be positive"));
  CHECK_THROWS_WITH(Memory::fit(cv::Mat1f({1, 2}, {0, NAN}), 1), mentions("not finite"));
  CHECK_THROWS_WITH(Memory::fit(rows, 9).distances(rows.colRange(0, 2)), mentions("2 features"));
  CHECK_THROWS_WITH(Memory{}.distances(rows), mentions("not been fitted"));
  const auto stop = [](std::string_view, std::size_t done, std::size_t) { return done < 100; };
  CHECK_THROWS_AS(Memory::fit(rows, 800, stop), Cancelled);
}
