#include "blemish/learn/head.hpp"

#include "learn/clouds.hpp"
#include "support/catch.hpp"

using namespace blemish;

namespace {

double held_out_accuracy(const Examples& examples) {
  const std::vector<Prediction> held_out = Head::fit(examples).held_out;
  double right = 0;
  for (std::size_t row = 0; row < held_out.size(); ++row) {
    right += held_out[row].likeliest() == examples.classes[row] ? 1 : 0;
  }
  return right / static_cast<double>(held_out.size());
}

}  // namespace

TEST_CASE("Calibrated probabilities are Bayes', even from a model that is far too timid") {
  const Head head =
      Head::fit(clouds(4000, 2, 2, 1.5, 1), {.models = {{.hidden = 0, .strength = 10}}}).head;
  for (const float lead : {-1.0F, 0.0F, 0.5F, 2.0F}) {
    const Prediction prediction = head.predict(cv::Mat1f({1, 2}, {0.5F + lead, 0.5F})).front();
    CHECK(prediction.probabilities[0] == Approx(1 / (1 + std::exp(-1.5 * lead))).margin(0.03));
  }
}

TEST_CASE("A few rows without an error give no certainty") {
  const Examples examples = clouds(8, 2, 2, 100, 1);
  const Prediction prediction = Head::fit(examples).head.predict(examples.rows).front();
  CHECK(prediction.probabilities[0] == Approx(5.0 / 6).margin(0.02));
}

TEST_CASE("Balancing puts the boundary midway between a common and a rare class") {
  const Examples all = clouds(4000, 2, 2, 1.5, 1);
  std::vector<int> kept;
  for (int row = 0; row < 4000; ++row) {
    if (row % 2 == 0 || row < 400) kept.push_back(row);
  }
  const auto rare_share = [&](bool balance) {
    const Head head = Head::fit(all.pick(kept), {.balance = balance}).head;
    return head.predict(cv::Mat1f(1, 2, 0.75F)).front().probabilities[1];
  };
  CHECK(rare_share(true) == Approx(0.5).margin(0.06));
  CHECK(rare_share(false) == Approx(1.0 / 11).margin(0.04));
}

TEST_CASE("Groups keep cross-validation from scoring a row by its twin") {
  Examples twins{.rows = cv::repeat(normal_rows(40, 60, 1), 3, 1)};
  twins.rows += 0.01 * normal_rows(120, 60, 2);
  std::vector<int> order;
  for (int row = 0; row < 120; ++row) {
    twins.classes.push_back(row % 2);
    twins.groups.push_back(row % 40);
    order.push_back(row % 3 * 40 + row / 3);
  }
  twins = twins.pick(order);
  CHECK(held_out_accuracy(twins) < 0.7);
  twins.groups.clear();
  CHECK(held_out_accuracy(twins) > 0.95);
}

TEST_CASE("Cross-validation takes a hidden layer only where it is needed") {
  const HeadOptions options{.models = {{.hidden = 0, .strength = 0.01}, {.hidden = 8}}};
  Examples examples = clouds(400, 4, 4, 3, 1);
  CHECK(Head::fit(examples, options).chosen.hidden == 0);
  for (int row = 0; row < 400; ++row) {
    examples.classes[row] = (examples.rows(row, 0) > 0.5) == (examples.rows(row, 1) > 0.5) ? 1 : 0;
  }
  CHECK(Head::fit(examples, options).chosen.hidden == 8);
}

TEST_CASE("A row far from every class, or with a NaN, is unknown, however likely its class") {
  Arrays arrays;
  Head::fit(clouds(300, 10, 3, 6, 1)).head.save(arrays, "head");
  const Head head = Head::load(arrays, "head");
  cv::Mat1f rows = clouds(600, 10, 3, 6, 2).rows;
  CHECK(std::ranges::none_of(head.predict(rows), &Prediction::unknown));
  CHECK(std::ranges::count_if(head.predict(rows), &Prediction::typical) > 590);
  rows(0, 0) = 40;
  rows(1, 9) = NAN;
  const std::vector<Prediction> predictions = head.predict(rows);
  CHECK(predictions[0].probabilities[0] > 0.99);
  CHECK(predictions[0].unknown());
  CHECK(predictions[1].unknown());

  arrays["head.reaches"] = cv::Mat1f(1, 3, -1.0F);
  CHECK_THROWS_WITH(Head::load(arrays, "head"), mentions("do not belong"));
}

TEST_CASE("A head refuses what it cannot validate, and can be cancelled") {
  CHECK_THROWS_WITH(Head::fit(clouds(10, 2, 1, 1, 1)), mentions("2 classes"));
  CHECK_THROWS_WITH(Head::fit(clouds(3, 2, 2, 1, 1)), mentions("class 1 has rows from 1"));
  CHECK_THROWS_AS(Head::fit(clouds(20, 2, 2, 1, 1), {}, [](auto...) { return false; }), Cancelled);
}
