#include "blemish/classify/transfer.hpp"

#include "blemish/inspect/prepare.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/region/shapes.hpp"
#include "support/catch.hpp"
#include "support/networks.hpp"
#include "support/weaves.hpp"

namespace blemish {
namespace {

cv::Mat1f plain_row(const Backbone& backbone, const cv::Mat& image, const Region& region,
                    Subject subject = Subject::image) {
  return PlainFeatures{backbone, subject, false}.describe(make_frame(image), {&region, 1});
}

Classification classify_whole(const Classifier& classifier, const cv::Mat& image) {
  const Frame frame = make_frame(image);
  return classifier.classify(frame, {&frame.part.region, 1}).at(0);
}

/// Seeds take turns at two textures, and at three colours.
Frame dyed_tile(int seed) {
  const std::array<cv::Scalar, 3> dyes{{{1, 1, 1}, {0.9, 1, 1.1}, {1.1, 1, 0.9}}};
  return make_frame(
      dyed_weave(seed % 2 == 0 ? Weave::grain : Weave::stripes, dyes[seed % 3], seed));
}

TileLabels dyed_labels(int count) {
  TileLabels labels;
  for (int seed = 0; seed < count; ++seed) {
    labels.textures.emplace_back(seed % 2 == 0 ? "grain" : "ribs");
    labels.colors.emplace_back(std::array{"grey", "warm", "cool"}[seed % 3]);
  }
  return labels;
}

TEST_CASE("Pooling tile by tile gives the means and maxima of one run") {
  const Backbone backbone = tiny_backbone();
  const cv::Mat image = weave(Weave::blotches, 1, 960).rowRange(0, 40);
  const cv::Mat1f row = plain_row(backbone, image, Region{bounds(image)});
  std::vector<cv::Mat> expected;
  for (const int pooling : {cv::REDUCE_AVG, cv::REDUCE_MAX}) {
    for (const FeatureMap& map : backbone.maps(image, bounds(image))) {
      cv::reduce(map.rows, expected.emplace_back(), 0, pooling);
    }
  }
  cv::Mat1f joined;
  cv::hconcat(expected, joined);
  CHECK(cv::norm(row, joined, cv::NORM_INF) < 1e-5);
}

TEST_CASE("A network of one size sees every pixel of a larger image") {
  OnnxWriter writer = tiny_layers({1, 3, 32, 32});
  writer.output({"fine", {1, 16, 8, 8}});
  writer.output({"coarse", {1, 24, 4, 4}});
  const Backbone fixed{
      Model{ModelFile::from_bytes(writer.bytes(tiny_facts())), reference_engines()}};
  const cv::Mat1b flat(70, 100, 128);
  const Region all{bounds(flat)};
  const auto rise_by_speck = [&](cv::Point place) {
    cv::Mat1b image = flat.clone();
    image(place) = 255;
    return cv::norm(plain_row(fixed, image, all), plain_row(fixed, flat, all), cv::NORM_INF);
  };
  for (const cv::Point place : {cv::Point{0, 0}, {99, 69}, {50, 24}})
    CHECK(rise_by_speck(place) > 0.2);
}

TEST_CASE("The conveyor changes nothing that the backbone sees of a part or a candidate") {
  const Region part = translate(disc(25), {32, 32});
  const auto describe = [&](Subject subject, int conveyor) {
    Frame frame = make_frame(weave(Weave::grain, 1));
    frame.pixels.setTo(conveyor, ~to_mask(part, frame.pixels.size()));
    frame.part.region = part;
    const Region region = subject == Subject::image ? part : Region{{10, 30, 4, 4}};
    return PlainFeatures{tiny_backbone(), subject, false}.describe(frame, {&region, 1});
  };
  for (const Subject subject : {Subject::image, Subject::crop}) {
    CHECK(cv::norm(describe(subject, 0), describe(subject, 250)) == 0);
  }
}

TEST_CASE("The attention head finds a nick of 25 pixels in a quarter of a million") {
  const auto depth = [](int seed) { return std::array{0, -100, 100}[seed % 3]; };
  std::vector<int> classes(36);
  for (int seed = 0; seed < 36; ++seed) classes[seed] = seed % 3;
  const Frames frames{36,
                      [&](int seed) { return make_frame(nicked_weave(depth(seed), seed, 96)); }};
  const AttentionOptions quick{.maps = 4, .batch = 12, .descent = {.steps = 60, .rate = 0.03}};
  const TransferClassifier taught{
      {"good", "pit", "speck"},
      AttentionHead::fit(tiny_backbone(), frames, classes, 0, quick).head};
  const auto classifier = TransferClassifier::load(taught.save(), reference_engines());

  for (int seed = 99; seed < 108; ++seed) {
    const int side = seed < 105 ? 96 : 500;
    const cv::Mat image = nicked_weave(depth(seed), seed, side);
    const Classification result = classify_whole(classifier, image);
    CAPTURE(seed, result.box.value_or(cv::Rect{}), nick_of(seed, side));
    CHECK(result.prediction.likeliest() == seed % 3);
    CHECK(!result.prediction.unknown());
    if (seed % 3 == 0) continue;
    CHECK(!(result.box.value_or(cv::Rect{}) & grown(nick_of(seed, side), 4)).empty());
    CHECK(result.box.value_or(cv::Rect{}).area() <= 24 * 24);
  }
  const cv::Mat checks = weave(Weave::checks, 1, 96);
  CHECK(classify_whole(classifier, checks).prediction.unknown());
  CHECK(classify_whole(classifier, checks).prediction.probabilities ==
        classify_whole(taught, checks).prediction.probabilities);
  CHECK_THROWS_WITH(AttentionHead::fit(tiny_backbone(), frames, classes, 3), mentions("good is 3"));
}

TEST_CASE("The tile head names texture and colour, and each embedding follows its own task") {
  const FittedTileHead fitted = TileHead::fit(tiny_backbone(), {36, dyed_tile}, dyed_labels(36));
  Arrays arrays;
  fitted.head.save(arrays, "tile");
  const TileHead head = TileHead::load(arrays, "tile", reference_engines());
  const auto read = [&](const Frame& frame) {
    const TileReading reading = head.read(frame, frame.part.region);
    return Both<TileAspect>{reading.texture.value_or(TileAspect{}),
                            reading.color.value_or(TileAspect{})};
  };
  const TileLabels truth = dyed_labels(60);
  for (int seed = 48; seed < 60; ++seed) {
    const auto [texture, color] = read(dyed_tile(seed));
    CHECK(texture.name == truth.textures[seed]);
    CHECK(color.name == truth.colors[seed]);
    CHECK((!texture.prediction.unknown() && !color.prediction.unknown()));
  }
  const auto apart = [&](int task, int seed) {
    return cv::norm(read(dyed_tile(60))[task].embedding, read(dyed_tile(seed))[task].embedding);
  };
  constexpr int other_texture = 63;
  constexpr int other_color = 62;
  CHECK(apart(0, other_texture) == Approx(1).margin(0.4));
  CHECK(apart(0, other_texture) > 1.5 * apart(0, other_color));
  CHECK(apart(1, other_color) > 1.5 * apart(1, other_texture));
  CHECK(read(make_frame(dyed_weave(Weave::grain, {0.7, 1.2, 0.7}, 1)))[1].prediction.unknown());
  CHECK(cv::norm(read(dyed_tile(5))[1].embedding,
                 fitted.readings[5].color.value_or(TileAspect{}).embedding) == 0);

  const Frame frame = dyed_tile(61);  // Warm ribs.
  const TileReading reading = head.read(frame, frame.part.region);
  const Prediction pair = predict_pairs(head, reading, {"grain+warm", "ribs + warm", "ribs+cool"});
  CHECK((pair.likeliest() == 1 && !pair.unknown()));
  CHECK(predict_pairs(head, reading, {"grain+warm", "ribs+cool"}).unknown());
}

TEST_CASE("A task with one class drops out of the tile head, and bad labels are named") {
  const auto fit = [](const TileLabels& labels) {
    return TileHead::fit(tiny_backbone(), {6, dyed_tile}, labels, {.descent = {.steps = 5}});
  };
  TileLabels labels = dyed_labels(6);
  labels.textures.assign(6, "oak");
  const TileReading reading = fit(labels).readings[0];
  CHECK((!reading.texture && reading.color));
  labels.colors[0] = "odd";
  CHECK_THROWS_WITH(fit(labels), mentions("has only 1 image"));
  labels.colors.assign(6, "grey");
  CHECK_THROWS_WITH(fit(labels), mentions("2 texture classes or 2 colour classes"));
  labels.colors.pop_back();
  CHECK_THROWS_WITH(fit(labels), mentions("6 frames, but 5"));
  CHECK(split_labels({"A+", "A+B"}).textures == std::vector<std::string>{"A+", "A+B"});
}

}  // namespace
}  // namespace blemish
