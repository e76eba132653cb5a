#include "blemish/learn/perceptron.hpp"

#include <cmath>

#include "learn/clouds.hpp"
#include "support/catch.hpp"

using namespace blemish;

namespace {

double share_right(const Perceptron& model, const Examples& examples) {
  const cv::Mat1f logits = model.logits(examples.rows);
  double right = 0;
  for (int row = 0; row < logits.rows; ++row) {
    const auto best = std::max_element(logits[row], logits[row] + logits.cols) - logits[row];
    right += best == examples.classes[row] ? 1 : 0;
  }
  return right / logits.rows;
}

/// The class says whether the first two features have the same sign.
Examples quadrants(int rows, std::uint64_t seed) {
  Examples examples{.rows = normal_rows(rows, 4, seed)};
  for (int row = 0; row < rows; ++row) {
    examples.classes.push_back(examples.rows(row, 0) * examples.rows(row, 1) > 0 ? 1 : 0);
  }
  return examples;
}

}  // namespace

TEST_CASE("The optimiser follows Rosenbrock's valley to its end") {
  const Objective valley = [](std::span<const double> x, std::span<double> gradient) {
    const double across = x[1] - x[0] * x[0];
    gradient[0] = -400 * x[0] * across - 2 * (1 - x[0]);
    gradient[1] = 200 * across;
    return 100 * across * across + (1 - x[0]) * (1 - x[0]);
  };
  const Minimum minimum = minimize(valley, {-1.2, 1});
  CHECK(minimum.x[0] == Approx(1).margin(1e-6));
  CHECK(minimum.x[1] == Approx(1).margin(1e-6));
  CHECK(minimum.iterations < 100);
  CHECK(minimize(valley, {1, 1}).iterations == 0);
  CHECK_THROWS_WITH(minimize(valley, {NAN, 1}), mentions("at the start"));
  CHECK_THROWS_AS(minimize(valley, {0, 0}, {}, [](auto...) { return false; }), Cancelled);
}

TEST_CASE("The loss has the gradient that differences give") {
  Examples examples = clouds(150, 4, 3, 1, 1);
  for (int row = 0; row < 150; ++row) examples.weights.push_back(1.0F + row % 4);
  const auto [widths, count] =
      GENERATE(std::pair{std::vector{4, 3}, 15}, std::pair{std::vector{4, 5, 3}, 43});
  const Objective loss = perceptron_loss(examples, widths, 0.1);
  const cv::Mat1f start = normal_rows(1, count, 2) / 2;
  std::vector<double> x(start.begin(), start.end());
  std::vector<double> gradient(count);
  std::vector<double> unused(count);
  loss(x, gradient);
  for (int index = 0; index < count; ++index) {
    constexpr double step = 2e-4;
    x[index] += step;
    const double above = loss(x, unused);
    x[index] -= 2 * step;
    CHECK(gradient[index] == Approx((above - loss(x, unused)) / (2 * step)).margin(1e-3));
    x[index] += step;
  }
}

TEST_CASE("Logistic regression on one binary feature gives the frequencies of the classes") {
  const Examples examples{.rows = cv::Mat1f({4, 1}, {10, 10, 30, 30}),
                          .classes = {0, 1, 0, 1},
                          .weights = {9, 1, 2, 6}};
  const Perceptron model = Perceptron::fit(examples, {.hidden = 0, .strength = 0});
  const cv::Mat1f expected({2, 2}, {0.9F, 0.1F, 0.25F, 0.75F});
  CHECK(largest_difference(softmax(model.logits(examples.rows.rowRange(1, 3))), expected) < 1e-3);
}

TEST_CASE("A hidden layer learns what no line separates, also from a share of many rows") {
  const Examples examples = quadrants(GENERATE(1000, 17000), 1);
  const Examples unseen = quadrants(1000, 2);
  CHECK(share_right(Perceptron::fit(examples, {.hidden = 8}), unseen) > 0.97);
  CHECK(share_right(Perceptron::fit(examples, {.hidden = 0}), unseen) < 0.65);
}

TEST_CASE("A perceptron is the same on any number of threads and after reloading") {
  Examples examples = quadrants(3000, 1);
  const auto fit = [&] { return Perceptron::fit(examples, {.iterations = 10}); };
  CHECK(difference_by_threads([&] { return fit().logits(examples.rows); }) == 0);
  const Perceptron model = fit();
  Arrays arrays;
  model.save(arrays, "p");
  CHECK(largest_difference(Perceptron::load(arrays, "p").logits(examples.rows.row(5)),
                           model.logits(examples.rows).row(5)) == 0);
  arrays.erase("p.hidden");
  CHECK_THROWS_WITH(Perceptron::load(arrays, "p"), mentions("33 rows instead of 5"));

  examples.rows(0, 3) = NAN;
  CHECK(std::isnan(softmax(model.logits(examples.rows))(0, 0)));
  CHECK_THROWS_WITH(fit(), mentions("not finite"));
}

TEST_CASE("Label dilation makes every class count as much as the largest") {
  CHECK(dilate_labels({0, 2, 0, 0, 1, 1}) == std::vector<float>{1, 3, 1, 1, 1.5, 1.5});
}

TEST_CASE("Folds keep groups whole and spread each class") {
  Examples examples{.rows = normal_rows(60, 1, 1)};
  for (int row = 0; row < 60; ++row) {
    examples.groups.push_back(row / 2);
    examples.classes.push_back(row / 2 % 6 == 0 ? 1 : 0);
  }
  const std::vector<int> folds = deal_folds(examples, 5);
  cv::Mat1i counts(5, 2, 0);
  for (int row = 0; row < 60; ++row) {
    CHECK(folds[row] == folds[row ^ 1]);
    ++counts(folds[row], examples.classes[row]);
  }
  CHECK(largest_difference(counts, cv::repeat(cv::Mat1i({1, 2}, {10, 2}), 5, 1)) == 0);
}
