#include <numeric>

#include "blemish/learn/attention.hpp"
#include "blemish/learn/two_tasks.hpp"
#include "learn/clouds.hpp"
#include "learn/gradient.hpp"
#include "support/catch.hpp"

namespace blemish {
namespace {

std::vector<int> first_indices(int count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

int largest_in(const cv::Mat1f& values) {
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

Cells noise_cells(int side, int features, int seed) {
  Cells cells{normal_rows(side * side, features, 100 + seed)};
  for (int cell = 0; cell < side * side; ++cell)
    cells.places.emplace_back(cell % side, cell / side);
  return cells;
}

/// Noise. Unless the seed is a multiple of 3, the cell seed % 36 stands out in feature seed % 3.
Cells flawed_cells(int seed) {
  Cells cells = noise_cells(6, 8, seed);
  if (seed % 3 > 0) cells.rows(seed % 36, seed % 3) += 9;
  return cells;
}

/// Two planes of 4 channels, and 2 others. Feature 0, 1 or 2 shows the first class, and the last
/// feature the second.
TwoTaskExamples two_task_clouds(int rows, int seed) {
  const Examples first = clouds(rows, 10, 3, 6, seed);
  TwoTaskExamples examples{first.rows, {first.classes, {}}};
  for (int row = 0; row < rows; ++row) {
    examples.classes[1].push_back(row % 2);
    examples.rows(row, 9) += 8.0F * (row % 2);
  }
  return examples;
}

constexpr TwoTaskShape small_tasks{
    .channels = 4, .planes = 2, .others = 2, .squeezed = 3, .embedded = 6};

TEST_CASE("Adam's first step has the length of its rate, and it finds a badly scaled minimum") {
  const Objective bowl = [](std::span<const double> x, std::span<double> gradient) {
    gradient[0] = 2e3 * (x[0] - 1);
    gradient[1] = 2e-3 * (x[1] + 2);
    return 1e3 * std::pow(x[0] - 1, 2) + 1e-3 * std::pow(x[1] + 2, 2);
  };
  const std::vector<double> first = descend(bowl, {3, -5}, {.steps = 1, .rate = 0.1, .decay = 2});
  CHECK(first[0] == Approx(0.8 * 3 - 0.1));
  CHECK(first[1] == Approx(0.8 * -5 + 0.1));
  const std::vector<double> last = descend(bowl, {0, 0}, {.steps = 300, .rate = 0.1, .decay = 0});
  CHECK(last[0] == Approx(1).margin(1e-3));
  CHECK(last[1] == Approx(-2).margin(1e-3));
  CHECK(descend(bowl, {0, 0}, {.steps = 300, .rate = 0.1, .decay = 0, .strength = 2e-3})[1] ==
        Approx(-1).margin(1e-3));
  CHECK_THROWS_WITH(descend(bowl, {NAN, 0}), mentions("at step 0"));
  CHECK_THROWS_AS(descend(bowl, {0, 0}, {}, [](auto...) { return false; }), Cancelled);
}

TEST_CASE("A rare class is drawn as often as a common one, and an unused row never") {
  const ClassDraws draws{{0, 0, 0, 0, 1, 1}, {0, 1, 2, 3, 4}};
  cv::RNG random{1};
  std::vector<int> counts(6);
  for (int draw = 0; draw < 4000; ++draw) ++counts[draws.next(random)];
  CHECK(counts[0] == Approx(500).margin(70));
  CHECK(counts[4] == Approx(2000).margin(100));
  CHECK(counts[5] == 0);
}

TEST_CASE("The attention loss is that of its formula, by mean and by maximum") {
  // One map, A = max(x, 0), over the cells (1, 2), (3, -4) and (-1, 9). The logits are u / |u|.
  const std::vector<Cells> image{{cv::Mat1f({3, 2}, {1, 2, 3, -4, -1, 9})}};
  const std::vector<double> x{1, 0, 0, 1, 0, 0, 1, 0, 0};
  const auto expected = [](double p, double q) {
    const auto root = [](double value) { return value / std::pow(value * value + 0.01, 0.25); };
    return std::log1p(std::exp((root(q) - root(p)) / std::hypot(root(p), root(q))));
  };
  const std::vector classes{0};
  std::vector<double> gradient(x.size());
  CHECK(attention_loss(image, classes, {2, 1, 2, AttentionPooling::mean})(x, gradient) ==
        Approx(expected(10.0 / 3, -10.0 / 3)));
  CHECK(attention_loss(image, classes, {2, 1, 2, AttentionPooling::max})(x, gradient) ==
        Approx(expected(9, 2)));
}

TEST_CASE("The attention loss has the gradient of its differences") {
  const std::vector<Cells> images{noise_cells(3, 5, 1), noise_cells(2, 5, 2), noise_cells(3, 5, 3)};
  const std::vector classes{0, 2, 1};
  for (const auto pooling : {AttentionPooling::mean, AttentionPooling::max}) {
    CHECK(gradient_error(attention_loss(images, classes, {5, 3, 3, pooling}), {15, 3, 45, 3}, 1) <
          0.01);
  }
}

TEST_CASE("Attention crops to the box above half its peak, and drops what is above it") {
  const Cells image = noise_cells(8, 2, 1);
  cv::Mat1f attention(64, 1, 0.49F);
  attention(2 * 8 + 3) = 1;
  attention(4 * 8 + 4) = 0.5;
  const Cells crop = attention_crop(image, attention);
  REQUIRE(crop.rows.rows == 20);
  CHECK(crop.places.front() == cv::Point{2, 1});
  CHECK(crop.places.back() == cv::Point{5, 5});
  const Cells rest = attention_drop(image, attention);
  CHECK(rest.rows.rows == 62);
  CHECK(std::ranges::count(rest.places, cv::Point{3, 2}) == 0);
  CHECK(attention_drop(image, cv::Mat1f::zeros(64, 1)).rows.rows == 64);
}

TEST_CASE("Attention learns from labels which cell matters, on any number of threads") {
  std::vector<Cells> images;
  std::vector<int> classes;
  for (int seed = 0; seed < 90; ++seed) {
    images.push_back(flawed_cells(seed));
    classes.push_back(seed % 3);
  }
  const auto pooling = GENERATE(AttentionPooling::mean, AttentionPooling::max);
  Arrays arrays;
  CHECK(difference_by_threads([&] {
          Attention::fit(images, classes, first_indices(90),
                         {.maps = 4, .pooling = pooling, .drop_share = 0})
              .save(arrays, "a");
          return arrays["a.maps"];
        }) == 0);
  const Attention attention = Attention::load(arrays, "a");
  CHECK(attention.shape().pooling == pooling);
  int named = 0;
  int placed = 0;
  for (int seed = 300; seed < 360; ++seed) {
    named += largest_in(attention.logits(flawed_cells(seed))) == seed % 3 ? 1 : 0;
    cv::Mat1f lead({1, 3}, {-1, 0, 0});
    lead(seed % 3) += 1;
    placed += seed % 3 > 0 && largest_in(attention.evidence(flawed_cells(seed), lead)) == seed % 36
                  ? 1
                  : 0;
  }
  const cv::Mat1f biases =
      cv::Mat1f{arrays[pooling == AttentionPooling::max ? "a.of_maxima" : "a.of_means"]}.row(32);
  CHECK(cv::sum(attention.evidence(images[1], cv::Mat1f({1, 3}, {0, 1, 0})))[0] + biases(1) ==
        Approx(attention.logits(images[1])(1)).margin(1e-4));
  CHECK(named >= 57);
  CHECK(placed >= 38);
  CHECK_THROWS_WITH(attention.logits(noise_cells(2, 7, 1)), mentions("7 features"));
}

TEST_CASE("The loss of two tasks has the gradient of its differences") {
  const TwoTaskExamples examples = two_task_clouds(6, 1);
  examples.rows /= 4;
  CHECK(gradient_error(two_task_loss(examples, small_tasks, {3, 2}, {0.6, 0.4}),
                       {15, 16, 132, 21, 14}, 1) < 0.01);
}

TEST_CASE("Two tasks are weighted 0.6 and 0.4, and one with a single class drops out") {
  TwoTaskExamples examples = two_task_clouds(6, 1);
  const auto loss_at_zero = [&](int colors) {
    std::vector<double> gradient(184 + 7 * colors);
    return two_task_loss(examples, small_tasks, {3, colors}, TwoTaskOptions{}.weights)(
        std::vector<double>(gradient.size()), gradient);
  };
  CHECK(loss_at_zero(2) == Approx(0.6 * std::log(3) + 0.4 * std::log(2)));
  CHECK_THROWS_WITH(loss_at_zero(1), mentions("task 1 has more than 1"));
  examples.classes[1].assign(6, 0);
  CHECK(loss_at_zero(1) == Approx(0.6 * std::log(3)));
}

TEST_CASE("Two tasks are both learned, and reload") {
  Arrays arrays;
  TwoTasks::fit(two_task_clouds(120, 1), first_indices(120), small_tasks).save(arrays, "t");
  const TwoTaskExamples fresh = two_task_clouds(60, 2);
  const Both<TaskOutput> outputs = TwoTasks::load(arrays, "t", 2).run(fresh.rows);
  for (const int task : {0, 1}) {
    int right = 0;
    for (int row = 0; row < 60; ++row) {
      right += largest_in(outputs[task].logits.row(row)) == fresh.classes[task][row] ? 1 : 0;
    }
    CHECK(right >= 59);
  }
  arrays["t.layer2"] = cv::Mat1f(3, 3, 0.0F);
  CHECK_THROWS_WITH(TwoTasks::load(arrays, "t", 2), mentions("t.layer2"));
}

}  // namespace
}  // namespace blemish
