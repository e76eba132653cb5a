#include <numeric>

#include "blemish/inspect/evaluate.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/synth/board.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"
#include "support/weaves.hpp"

namespace blemish {
namespace {

std::vector<Sample> weave_samples(const std::map<std::string, Weave>& kinds, int each,
                                  int first_seed = 0) {
  std::vector<Sample> samples;
  for (const auto& [label, kind] : kinds) {
    for (int seed = first_seed; seed < first_seed + each; ++seed) {
      samples.push_back({text(label, seed), label,
                         [kind = kind, seed] { return MarkedImage{weave(kind, seed)}; }});
    }
  }
  return samples;
}

/// Plain parts that each have a harmless light speck. Two in three also have a dark "pit" or a dark
/// "cut", which is marked.
std::vector<Sample> speckled_samples(int count, int first_seed) {
  std::vector<Sample> samples;
  for (int seed = first_seed; seed < first_seed + count; ++seed) {
    cv::RNG random{seed + 1U};
    MarkedImage part{cv::Mat1b(96, 96)};
    random.fill(part.image, cv::RNG::NORMAL, 128, 2);
    part.image(cv::Rect{random.uniform(10, 80), 15, 4, 4}) += random.uniform(40, 60);
    const std::string label = std::array{"good", "pit", "cut"}[seed % 3];
    if (label != good_label) {
      const cv::Rect box{{random.uniform(10, 50), 60},
                         label == "pit" ? cv::Size{5, 5} : cv::Size{30, 2}};
      part.image(box) -= random.uniform(40, 60);
      part.marks.push_back({label, Region{box}});
    }
    samples.push_back({text(seed), label, [part] { return part; }, label != good_label});
  }
  return samples;
}

std::string all_notes(const Recipe& recipe) {
  return std::accumulate(recipe.teaching.notes.begin(), recipe.teaching.notes.end(), std::string{});
}

TEST_CASE("Class folders without a good one teach a classifier, which reloads to the same scores") {
  const std::map<std::string, Weave> kinds{
      {"Öl 1", Weave::grain}, {"ribs", Weave::stripes}, {"clouds", Weave::blotches}};
  TeachOptions options;
  options.start.rules["ribs"].ignore = true;
  const Recipe recipe = teach(weave_samples(kinds, 8), options);
  CHECK_THAT(all_notes(recipe), mentions("because a detector needs good ones"));
  const ScratchFolder scratch;
  recipe.save(scratch / "r");
  const Inspector inspector{Recipe::load(scratch / "r")};

  const Evaluation result = evaluate(inspector, weave_samples(kinds, 5, 100));
  CHECK(result.accuracy == Rate{15, 15});
  CHECK(result.escapes == Rate{5, 15});
  const cv::Mat image = weave(Weave::grain, 200);
  CHECK(inspector.inspect(image).score == Inspector{recipe}.inspect(image).score);
  CHECK(inspector.inspect(weave(Weave::checks, 1)).reason == "found 1 x unknown");
  CHECK(inspector.inspect(cv::Mat1b(64, 64, 255)).verdict == Verdict::uninspectable);
}

TEST_CASE("With a good class, only what is like it passes") {
  const std::map<std::string, Weave> kinds{{"good", Weave::grain}, {"ribs", Weave::stripes}};
  const Inspector inspector{teach(weave_samples(kinds, 10), {.method = Method::classify})};
  CHECK(inspector.inspect(weave(Weave::grain, 99)).verdict == Verdict::pass);
  for (const Weave kind : {Weave::stripes, Weave::blotches, Weave::checks}) {
    CHECK(inspector.inspect(weave(kind, 99)).verdict == Verdict::fail);
  }
}

TEST_CASE("Teaching a classifier names what is wrong with the classes") {
  const TeachOptions classify{.method = Method::classify};
  std::vector<Sample> samples = weave_samples({{"a", Weave::grain}, {"b", Weave::stripes}}, 2);
  TeachOptions misspelt;
  misspelt.start.rules["bb"].ignore = true;
  CHECK_THROWS_WITH(teach(samples, misspelt), mentions("did you mean 'b'"));
  CHECK_THROWS_WITH(teach(samples, {.method = Method::surface}), mentions("2 good images"));
  CHECK_THROWS_AS(
      teach(samples, {}, [](auto stage, auto...) { return stage != "cross-validating"; }),
      Cancelled);
  samples[3].load = samples[2].load;
  CHECK_THROWS_WITH(teach(samples), mentions("'b' has only 1 usable image"));
  CHECK_THROWS_WITH(teach(weave_samples({{"a", Weave::grain}}, 3), classify),
                    mentions("2 classes"));
  CHECK_THROWS_WITH(teach(weave_samples({{"a", Weave::grain}, {"unknown", Weave::stripes}}, 2)),
                    mentions("rename"));
}

TEST_CASE("Marks teach a crop classifier that drops harmless specks and names the rest") {
  TeachOptions options;
  options.start.options.limit = 1.5;
  const Recipe recipe = teach(speckled_samples(45, 0), options);
  INFO(all_notes(recipe));
  REQUIRE(recipe.crop_classifier);
  const Evaluation result = evaluate(Inspector{recipe}, speckled_samples(30, 100));
  CHECK(result.false_rejects == Rate{0, 10});
  for (const char* name : {"pit", "cut"}) {
    CHECK(result.classes.at(name).recall == Rate{10, 10});
    CHECK(result.classes.at(name).precision == Rate{10, 10});
  }
}

TEST_CASE("A plain surface keeps the surface detector, with no classifier that it does not need") {
  const Recipe recipe = teach(generate_boards(12, {.size = {384, 320}, .defects = 1}));
  CHECK_THAT(all_notes(recipe), mentions("because the surface is plain"));
  CHECK(recipe.detectors.at(0).type == "surface");
  CHECK((!recipe.crop_classifier && !recipe.image_classifier));
}

TEST_CASE("A woven surface gets the texture detector") {
  const Recipe recipe = teach(weave_samples({{"good", Weave::stripes}}, 8));
  CHECK_THAT(all_notes(recipe), mentions("because the surface is textured"));
  CHECK(recipe.detectors.at(0).type == "texture");
}

}  // namespace
}  // namespace blemish
