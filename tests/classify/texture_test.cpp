#include "blemish/classify/texture.hpp"

#include "blemish/classify/describe.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/region/mask.hpp"
#include "support/catch.hpp"
#include "support/weaves.hpp"

namespace blemish {
namespace {

Features surface_features(const cv::Mat& image) {
  const Frame frame = make_frame(image);
  return describe_surface(frame, frame.part.region);
}

double features_apart(const Features& a, const Features& b) {
  REQUIRE(cv::checkRange(a.values));
  return cv::norm(a.values, b.values, cv::NORM_INF);
}

TEST_CASE("Grey saved as colour has the features of grey") {
  const cv::Mat grey = weave(Weave::blotches, 1);
  cv::Mat colour;
  cv::cvtColor(grey, colour, cv::COLOR_GRAY2BGR);
  CHECK(features_apart(surface_features(colour), surface_features(grey)) == 0);
}

TEST_CASE("Half the light changes the brightness, and nothing else") {
  const cv::Mat1f bright = cv::Mat1f(weave(Weave::stripes, 1)) / 255;
  const Features before = surface_features(bright);
  Features after = surface_features(bright / 2);
  CHECK(after["brightness"] == Approx(before["brightness"] - std::log(2)));
  after.values.front() = before["brightness"];
  CHECK(features_apart(after, before) < 1e-4);
}

TEST_CASE("Features have their analytic values on upright stripes and on a tinted patch") {
  const cv::Mat1b stripes(64, 65);
  for (int x = 0; x < stripes.cols; ++x) stripes.col(x) = 100 + 50 * std::cos(x * CV_PI / 4);
  const Features features = surface_features(stripes);
  CHECK(features["scale1.upright"] == Approx(1).margin(1e-3));
  CHECK(features["scale1.coherence"] == Approx(1).margin(1e-3));
  CHECK(surface_features(stripes.t())["scale1.upright"] == Approx(-1).margin(1e-3));
  CHECK(std::exp(features["grey.deviation"]) == Approx(0.5 / std::sqrt(2)).margin(0.01));
  CHECK(std::expm1(features["grey.kurtosis"]) == Approx(1.5).margin(0.03));

  const Features tinted = surface_features(cv::Mat3f(9, 9, cv::Vec3f{0.4F, 0.4F, 0.6F}));
  CHECK(std::sinh(tinted["red.q500"]) == Approx(10 * 0.2 / (0.4 + 0.299 * 0.2)));
  CHECK(tinted["yellow.q500"] == 0);
}

TEST_CASE("The quantiles of a shuffled ramp are those of the ramp") {
  cv::Mat1f ramp(1, 1001);
  for (int x = 0; x < ramp.cols; ++x) ramp(x) = static_cast<float>(x * 17 % 1001);
  const Features features = surface_features(ramp);
  for (const int rank : {20, 250, 500, 750, 980}) {
    CHECK(std::sinh(features[text("grey.q", rank)]) == Approx(rank / 50.0 - 10).margin(1e-4));
  }
}

TEST_CASE("The conveyor has no effect on the features of a part or of a candidate at its edge") {
  const Region part = translate(disc(25), {32, 32});
  const Region candidate{cv::Rect{8, 30, 5, 4}};
  const auto both = [&](double conveyor) {
    cv::Mat image;
    cv::cvtColor(weave(Weave::blotches, 1), image, cv::COLOR_GRAY2BGR);
    image.setTo(cv::Scalar{conveyor, 0, 40}, ~to_mask(part, image.size()));
    Frame frame = make_frame(image);
    frame.part.region = part;
    Features features = describe_surface(frame, part);
    features.append("", describe_candidate(frame, candidate));
    return features;
  };
  CHECK(features_apart(both(0), both(250)) == 0);
  CHECK(both(0)["shape.off_part"] > 0.3);
}

TEST_CASE("Every feature is finite for flat, black and tiny regions") {
  const cv::Mat image =
      GENERATE(cv::Mat(cv::Mat1b(20, 20, uchar{0})), cv::Mat(cv::Mat1w(1, 7, 900)),
               cv::Mat(cv::Mat1f(1, 1, 0.5F)), weave(Weave::grain, 1));
  const Frame frame = make_frame(image);
  for (const Region& region : {frame.part.region, Region{cv::Rect{-3, -3, 4, 4}}}) {
    CHECK(cv::checkRange(describe_surface(frame, region).values));
    CHECK(cv::checkRange(describe_candidate(frame, region).values));
  }
  CHECK_THROWS_WITH(describe_candidate(frame, Region{}), mentions("no pixel"));
}

TEST_CASE("A stored texture classifier names unseen weaves, and knows none that was not taught") {
  const auto row_of = [](const Frame& frame) {
    return TextureClassifier::describe(Subject::image, frame, {&frame.part.region, 1});
  };
  Examples examples;
  for (int seed = 0; seed < 16; ++seed) {
    examples.rows.push_back(row_of(make_frame(weave(static_cast<Weave>(seed % 2), seed))));
    examples.classes.push_back(seed % 2);
  }
  const Head head = Head::fit(examples).head;
  const std::vector<std::string> names{"瓷砖 1", "<b>&\""};
  Step step = TextureClassifier{Subject::image, names, head}.save();
  const auto predict = [&](Weave kind) {
    const Frame frame = make_frame(weave(kind, 99));
    return TextureClassifier::load(step).classify(frame, {&frame.part.region, 1})[0].prediction;
  };
  CHECK(TextureClassifier::load(step).classes() == names);
  for (const Weave kind : {Weave::grain, Weave::stripes}) {
    CHECK(predict(kind).likeliest() == static_cast<int>(kind));
    CHECK_FALSE(predict(kind).unknown());
  }
  CHECK(predict(Weave::checks).unknown());
  step.settings["reach"] = "1000";
  CHECK_FALSE(predict(Weave::checks).unknown());

  step.version = 2;
  CHECK_THROWS_WITH(TextureClassifier::load(step), mentions("version 2"));
  CHECK_THROWS_WITH((TextureClassifier{Subject::image, {"a", "a"}, head}), mentions("different"));
}

}  // namespace
}  // namespace blemish
