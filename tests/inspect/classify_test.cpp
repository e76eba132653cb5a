#include "blemish/inspect/evaluate.hpp"
#include "support/catch.hpp"

namespace blemish {
namespace {

/// A user's classifier that answers each region in turn from a script.
struct Scripted : Classifier {
  std::vector<Classification> script;

  [[nodiscard]] std::vector<Classification> classify(const Frame&,
                                                     std::span<const Region>) const override {
    return script;
  }
  [[nodiscard]] std::vector<std::string> classes() const override {
    return {"dent", "good", "rust"};
  }
};

/// Proposes candidates with the scores 4 and 3.
struct TwoSpots : Detector {
  [[nodiscard]] Detection detect(const Frame&, const Search&) const override {
    return {{{Region{cv::Rect{2, 2, 3, 3}}, 4}, {Region{cv::Rect{20, 20, 3, 3}}, 3}}, 4};
  }
};

Factories scripted(const std::vector<Classification>& script) {
  Factories factories;
  factories.detectors["two"] = [](const Step&, const Engines&) {
    return std::make_unique<TwoSpots>();
  };
  factories.classifiers["script"] = [script](const Step&, const Engines&) {
    auto classifier = std::make_unique<Scripted>();
    classifier->script = script;
    return classifier;
  };
  return factories;
}

Recipe image_recipe() { return {.detectors = {}, .image_classifier = Step{"script"}}; }
Recipe crop_recipe() { return {.detectors = {Step{"two"}}, .crop_classifier = Step{"script"}}; }

Classification odds(float dent, float good, float rust, double strangeness = 0.5) {
  return {{{dent, good, rust}, strangeness}};
}

Report run_script(const Recipe& recipe, const std::vector<Classification>& script) {
  return Inspector{recipe, scripted(script)}.inspect(cv::Mat1b(32, 32, 128));
}

TEST_CASE("An image is good while that is at least as likely as not, and the limit moves that") {
  const Report good = run_script(image_recipe(), {odds(0.25, 0.5, 0.25)});
  CHECK((good.verdict == Verdict::pass && good.label == "good" && good.defects.empty()));
  CHECK(good.score == 1);
  CHECK(good.probabilities.at("rust") == 0.25);

  const Report doubtful = run_script(image_recipe(), {odds(0.25, 0.4, 0.35)});
  CHECK((doubtful.verdict == Verdict::fail && doubtful.label == "rust"));
  REQUIRE(doubtful.defects.size() == 1);
  CHECK(doubtful.defects[0].class_name == "rust");
  CHECK(doubtful.defects[0].measures.area_px == 32 * 32);
  CHECK(doubtful.defects[0].score == Approx(-std::log2(0.4)));

  Recipe lenient = image_recipe();
  lenient.options.limit = 2;
  CHECK(run_script(lenient, {odds(0.25, 0.4, 0.35)}).verdict == Verdict::pass);
}

TEST_CASE("A rule can allow a taught class, but nothing allows what is unknown") {
  Recipe recipe = image_recipe();
  recipe.set("rules.rust.ignore", "true", scripted({}));
  const Report rusty = run_script(recipe, {odds(0, 0, 1)});
  CHECK((rusty.verdict == Verdict::pass && rusty.label == "rust" && rusty.tolerated.size() == 1));
  CHECK(run_script(recipe, {odds(1, 0, 0)}).verdict == Verdict::fail);

  recipe.options.limit = 1e6;
  const double strangeness = GENERATE(1.01, NAN);
  for (const Classification& stranger : {odds(0, 1, 0, strangeness), odds(0, 0, 1, strangeness)}) {
    const Report report = run_script(recipe, {stranger});
    CHECK((report.verdict == Verdict::fail && report.label == "unknown"));
    CHECK(report.score > report.limit);
  }
  CHECK_THROWS(recipe.set("rules.unknown.ignore", "true", scripted({})));
  recipe.rules["unknown"].ignore = true;
  CHECK_THROWS_WITH(run_script(recipe, {}), mentions("never passes"));
}

TEST_CASE("What is known but not typical keeps its name only if that fails it") {
  Recipe recipe = image_recipe();
  recipe.rules["rust"].ignore = true;
  CHECK(run_script(recipe, {odds(1, 0, 0, 0.9)}).reason == "found 1 x dent");
  CHECK(run_script(recipe, {odds(0, 1, 0, 0.9)}).reason == "found 1 x unknown");
  CHECK(run_script(recipe, {odds(0, 0, 1, 0.9)}).reason == "found 1 x unknown");
  recipe = crop_recipe();
  recipe.rules["rust"].ignore = true;
  CHECK(run_script(recipe, {odds(0, 1, 0, 0.9), odds(0, 0, 1, 0.9)}).reason == "found 2 x unknown");
}

TEST_CASE("A candidate is dropped only as a sure false alarm, and stays in the report") {
  const Report report = run_script(crop_recipe(), {odds(0.02, 0.95, 0.03), odds(0.15, 0.8, 0.05)});
  REQUIRE((report.defects.size() == 1 && report.tolerated.size() == 1));
  CHECK(report.tolerated[0].class_name == "false alarm");
  CHECK(report.defects[0].class_name == "dent");
  CHECK(report.defects[0].probability == 0.15F);
  CHECK((report.verdict == Verdict::fail && report.score == 3 && report.label.empty()));

  const Report clean = run_script(crop_recipe(), {odds(0, 1, 0), odds(0, 1, 0)});
  CHECK((clean.verdict == Verdict::pass && clean.score <= clean.limit));
  CHECK(run_script(crop_recipe(), {odds(0, 1, 0), odds(0, 1, 0, 2)}).reason == "found 1 x unknown");

  Recipe recipe = crop_recipe();
  recipe.options.false_alarm_confidence = 1;
  CHECK(run_script(recipe, {odds(0, 1, 0), odds(0, 1, 0)}).defects.size() == 2);
  recipe = crop_recipe();
  recipe.options.max_defects = 1;
  CHECK(run_script(recipe, {odds(0, 1, 0)}).verdict == Verdict::fail);
}

TEST_CASE("A classifier's better box is measured, as far as it lies on the part") {
  Classification boxed = odds(1, 0, 0);
  boxed.box = {30, 4, 5, 6};
  CHECK(run_script(image_recipe(), {boxed}).defects.at(0).measures.box == cv::Rect{30, 4, 2, 6});
  boxed.box = {40, 4, 5, 6};
  CHECK(run_script(image_recipe(), {boxed}).defects.at(0).measures.area_px == 32 * 32);
}

TEST_CASE("A classifier that gives nonsense makes the image uninspectable") {
  using Script = std::vector<Classification>;
  const Script script = GENERATE(Script{}, Script{odds(NAN, 1, 0)}, Script{odds(-1, 2, 0)},
                                 Script{odds(1, 1, 1)}, Script{Classification{{{1}}}});
  const Report report = run_script(image_recipe(), script);
  CHECK((report.verdict == Verdict::uninspectable && report.label.empty()));
  CHECK_THROWS_WITH(Inspector{image_recipe()}, mentions("classifier of type 'script'"));
}

TEST_CASE("Accuracy counts an uninspectable image as wrong") {
  const auto sample = [](const char* label, uchar grey) {
    return Sample{label, label, [grey] { return MarkedImage{cv::Mat1b(32, 32, grey)}; }};
  };
  const Evaluation result =
      evaluate(Inspector{image_recipe(), scripted({odds(1, 0, 0)})},
               {sample("dent", 99), sample("dent", 98), sample("dent", 0), sample("rust", 97)});
  CHECK(result.accuracy == Rate{2, 4});
  CHECK(result.confusion ==
        decltype(result.confusion){{"dent", {{"dent", 2}, {"uninspectable", 1}}},
                                   {"rust", {{"dent", 1}}}});
}

}  // namespace
}  // namespace blemish
