#include <algorithm>

#include "blemish/core/image.hpp"
#include "blemish/detect/texture/kernels.hpp"
#include "blemish/detect/texture/windows.hpp"
#include "support/simd.hpp"

namespace blemish {
namespace {

/// Random values, which go on for eight pixels around the view.
cv::Mat1f random_view(cv::Size size) {
  cv::Mat1f whole(size + cv::Size{16, 16});
  cv::RNG{7}.fill(whole, cv::RNG::UNIFORM, -1, 1);
  return whole({{8, 8}, size});
}

template <class Function>
cv::Mat1f tabulate(cv::Size size, const Function& function) {
  cv::Mat1f table(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) table(y, x) = static_cast<float>(function(x, y));
  }
  return table;
}

TEST_CASE("texture filters match their definitions on every target") {
  const cv::Size size{GENERATE(1, 7, 20, 75), 3};
  const cv::Mat1f in = random_view(size);
  const auto at = [&](int x, int y) {
    return in[0][y * static_cast<std::ptrdiff_t>(in.step1()) + x];
  };
  const std::vector<kernels::Tap> taps{{{-8, 0}, 0.5F}, {{3, -2}, -2}, {{8, 8}, 1}};
  const cv::Mat1f sums = tabulate(size, [&](int x, int y) {
    return 0.5 * at(x - 8, y) - 2 * at(x + 3, y - 2) + at(x + 8, y + 8);
  });
  const kernels::PatchMatrix lower = random_view({25, 25}).clone();
  const cv::Mat1f norms = tabulate(size, [&](int x, int y) {
    double norm = 0;
    for (int row = 0; row < 25; ++row) {
      double sum = 0;
      for (int k = 0; k <= row; ++k) sum += lower(row, k) * at(x + k % 5 - 2, y + k / 5 - 2);
      norm += sum * sum;
    }
    return norm;
  });
  on_every_target([&] {
    cv::Mat1f out(size);
    kernels::sum_taps(in, taps, out);
    CHECK(cv::norm(out, sums, cv::NORM_INF | cv::NORM_RELATIVE) < 1e-5);
    kernels::patch_norms(in, lower, out);
    CHECK(cv::norm(out, norms, cv::NORM_INF | cv::NORM_RELATIVE) < 1e-5);
  });
}

TEST_CASE("halving matches its definition on every target") {
  const cv::Size size{GENERATE(1, 8, 37), 2};
  const cv::Mat1f in = random_view(size * 2);
  const cv::Matx<float, 6, 1> binomial{1, 5, 10, 10, 5, 1};
  const cv::Mat1f weights(binomial * binomial.t());
  const cv::Mat1f halves = tabulate(size, [&](int x, int y) {
    return weights.dot(in({2 * x, 2 * y, 2, 2}).adjustROI(2, 2, 2, 2)) / 1024;
  });
  on_every_target([&] {
    cv::Mat1f out(size);
    kernels::halve(in, out);
    CHECK(cv::norm(out, halves, cv::NORM_INF) < 1e-5);
  });
}

TEST_CASE("cell extremes match their definition on every target") {
  const cv::Size cells{GENERATE(1, 4, 37), 2};
  const int side = GENERATE(2, 4);
  const cv::Mat1f in = random_view(cells * side);
  const auto extremes = [&](double sign) {
    return tabulate(cells, [&](int x, int y) {
      double highest = 0;
      cv::minMaxIdx(sign * in({x * side, y * side, side, side}), nullptr, &highest);
      return highest;
    });
  };
  on_every_target([&] {
    cv::Mat1f highest(cells);
    cv::Mat1f deepest(cells);
    kernels::cell_extremes(in, side, highest, deepest);
    CHECK(cv::norm(highest, extremes(1)) == 0);
    CHECK(cv::norm(deepest, extremes(-1)) == 0);
  });
}

TEST_CASE("the highest values and trimmed moments are right on every target") {
  const cv::Mat1f values = random_view({48, 9}).clone();
  cv::Mat1f sorted;
  cv::sort(values * 2, sorted, cv::SORT_EVERY_COLUMN | cv::SORT_DESCENDING);
  const cv::Mat1b counted = (cv::abs(values - 0.1) <= 0.6) & (values != values(0, 0));
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(values, mean, deviation, counted);
  cv::Mat1f weights(values.size(), 0.5F);
  weights(0, 0) = 0;
  on_every_target([&] {
    cv::Mat1f top(3, values.cols, -9.0F);
    for (int row = 0; row < values.rows; ++row) kernels::keep_highest({values[row], 48}, 2, top);
    CHECK(cv::norm(top, sorted.rowRange(0, 3)) == 0);
    const auto moments =
        kernels::trimmed_moments({values[0], values.total()}, weights[0], 0.1F, 0.6F);
    CHECK(std::abs(moments.mean - mean[0]) < 1e-5);
    CHECK(std::abs(moments.deviation - deviation[0]) < 1e-5);
  });
}

TEST_CASE("roots and masked differences are right on every target") {
  on_every_target([] {
    std::vector<float> values(19, -15);
    values[3] = 2;
    kernels::fourth_roots(values, -1, 1);
    CHECK((values[3] == 0 && std::ranges::count(values, -2.0F) == 18));
    std::vector<float> weights(19, 0.5F);
    weights[18] = 0;
    kernels::subtract_where(values, weights.data(), 1);
    CHECK((values[3] == -1 && values[18] == 0 && std::ranges::count(values, -3.0F) == 17));
  });
}

TEST_CASE("cores cover a surface once, on a grid fixed to the roll") {
  cv::RNG random{3};
  for (int trial = 0; trial < 200; ++trial) {
    const cv::Rect box{random.uniform(0, 300), random.uniform(0, 300), random.uniform(1, 900),
                       random.uniform(1, 900)};
    const cv::Point2l origin{random.uniform(-999, 999), (std::int64_t{1} << 40) + trial};
    std::int64_t covered = 0;
    Region all;
    for (const texture::Window& window : texture::windows_over(Region{box}, origin)) {
      covered += (window.core & box).area();
      all = all | Region{window.core & box};
      REQUIRE(std::max(window.box.width, window.box.height) <= 2 * texture::core_px + 32);
      REQUIRE((origin.x + window.box.x) % texture::block_px == 0);
      REQUIRE((window.core.y <= box.y || (origin.y + window.core.y) % texture::core_px == 0));
    }
    REQUIRE(covered == box.area());
    REQUIRE(all == Region{box});
  }
}

}  // namespace
}  // namespace blemish
