#include "blemish/inspect/evaluate.hpp"

#include <atomic>

#include "blemish/region/components.hpp"
#include "blemish/region/mask.hpp"
#include "support/catch.hpp"

namespace blemish {
namespace {

using Names = std::vector<std::string>;

/// Finds white pixels as "light" and black ones as "dark". The top left pixel is the score, in
/// hundredths, and cannot be judged if it is 77.
struct InkDetector : Detector {
  [[nodiscard]] Detection detect(const Frame& frame, const Search&) const override {
    const int corner = frame.grey.at<std::uint8_t>(0, 0);
    require<Uninspectable>(corner != 77, "smudged lens");
    Detection detection{.score = corner / 100.0};
    for (const auto& [level, name] : {std::pair{255, "light"}, {0, "dark"}}) {
      for (const Region& region : connected_components(from_mask(frame.grey == level))) {
        detection.candidates.push_back({region, detection.score, name});
      }
    }
    return detection;
  }
  [[nodiscard]] Names classes() const override { return {"light", "dark"}; }
};

Inspector ink_inspector(const std::vector<std::uint64_t>& fingerprints = {}) {
  Factories factories;
  factories.detectors["ink"] = [](const Step&, const Engines&) {
    return std::make_unique<InkDetector>();
  };
  Recipe recipe{.detectors = {Step{.type = "ink"}}, .teaching = {.fingerprints = fingerprints}};
  recipe.options.part.background = Background::none;
  return Inspector{recipe, factories};
}

struct Inks {
  int score = 50;
  std::vector<cv::Rect> light{};
  std::vector<cv::Rect> dark{};
};

Sample inked(const std::string& name, const std::string& label, const Inks& inks,
             const std::vector<Mark>& marks = {}) {
  cv::Mat1b image(100, 100, 128);
  image(0, 0) = inks.score;
  for (const cv::Rect& box : inks.light) image(box) = 255;
  for (const cv::Rect& box : inks.dark) image(box) = 0;
  return {name, label, [=] { return MarkedImage{image, marks}; }, !marks.empty()};
}

Sample lost_sample(const std::string& label) {
  return {"lost", label, []() -> MarkedImage { throw FileError("cut off"); }};
}

const cv::Rect upper{10, 10, 20, 5};
const cv::Rect lower{50, 50, 10, 10};

TEST_CASE("escapes, false rejects and ranks come from verdicts and scores") {
  const Evaluation result =
      evaluate(ink_inspector(), {inked("a", "good", {20}), inked("b", "good", {60}),
                                 inked("c", "good", {150, {upper}}),
                                 inked("d", "flaw", {200, {upper}}), inked("e", "flaw", {40})});
  CHECK(result.escapes == Rate{1, 2});
  CHECK(result.false_rejects == Rate{1, 3});
  CHECK(result.auroc.value_or(Estimate{}).value == Approx(4.0 / 6));
  CHECK(result.average_precision == 0.75);
  CHECK(result.outcomes.at(4).verdict == Verdict::pass);
  CHECK(result.classes.empty());
  CHECK(result.all_classes.precision.total == 0);
  CHECK_FALSE(result.segmentation);
  CHECK(result.warnings().empty());
}

TEST_CASE("images without a verdict are named, and neither pass nor count as caught") {
  const Evaluation result = evaluate(
      ink_inspector(),
      {inked("fine", "good", {}), inked("dim", "good", {77}),
       inked("dim flaw", "light", {77, {upper}}, {{"light", Region{upper}}}), lost_sample("good")});
  CHECK(result.false_rejects == Rate{1, 2});
  CHECK(result.escapes == Rate{0, 0});
  CHECK(result.all_classes.recall == Rate{0, 1});
  CHECK_FALSE(result.auroc);
  CHECK(result.uninspectable == Names{"dim", "dim flaw"});
  CHECK(result.unreadable == Names{"lost"});
  CHECK(result.outcomes.at(3).verdict == Verdict::uninspectable);
  CHECK(result.outcomes.at(3).reason == "cut off");
  CHECK(result.warnings().size() == 2);
}

TEST_CASE("defects are scored by class, and with names ignored") {
  const std::vector<cv::Rect> fragments{{10, 10, 8, 5}, {22, 10, 8, 5}};
  const Evaluation result = evaluate(
      ink_inspector(),
      {inked("broken", "light", {200, fragments}, {{"light", Region{upper}}}),
       inked("misnamed", "impurity", {200, {}, {lower}},
             {{"impurity", Region{lower}}, {"light", Region{upper}}}),
       inked("false", "good", {200, {upper}}), inked("no marks", "light", {200, {upper}})});

  CHECK(result.classes.at("light").precision == Rate{1, 2});
  CHECK(result.classes.at("light").recall == Rate{1, 2});
  CHECK(result.classes.at("dark").precision == Rate{0, 1});
  CHECK(result.classes.at("impurity").recall == Rate{0, 1});
  CHECK(result.classes.at("impurity").recall_any_name == Rate{1, 1});
  CHECK(result.all_classes.precision == Rate{2, 3});
  CHECK(result.all_classes.recall == Rate{2, 3});
  CHECK(result.unmarked == Names{"no marks"});
  const SegmentationScores scores = result.segmentation.value_or(SegmentationScores{});
  CHECK(scores.accuracy == Approx(180.0 / 300));
  CHECK(scores.over_segmentation == 0);
  CHECK(scores.under_segmentation == Approx(120.0 / 300));
}

TEST_CASE("boxes give no segmentation scores") {
  const Evaluation result = evaluate(
      ink_inspector(), {inked("a", "light", {200, {upper}}, {{"light", Region{upper}, true}})});
  CHECK(result.all_classes.recall == Rate{1, 1});
  CHECK_FALSE(result.segmentation);
}

TEST_CASE("a teaching image is known again under another name") {
  const std::uint64_t taught = fingerprint(inked("original", "good", {30}).load().image);
  const Evaluation result = evaluate(ink_inspector({taught}),
                                     {inked("new", "good", {31}), inked("renamed", "good", {30})});
  CHECK(result.taught == Names{"renamed"});
  CHECK_THAT(result.warnings().at(0), mentions("teaching") && mentions("renamed"));
}

TEST_CASE("results come in order, few images are loaded ahead, and progress can cancel") {
  std::atomic<int> loaded = 0;
  std::vector<Sample> samples;
  for (int index = 0; index < 2000; ++index) {
    const auto load = [&loaded, index] {
      ++loaded;
      return inked("", "good", {index % 50 + 1}).load();
    };
    samples.push_back({text(index), "good", load});
  }
  int seen = 0;
  const EvaluateOptions options{
      .on_result = [&](const Sample& sample, const MarkedImage& truth, const Report& report) {
        CHECK(sample.name == text(seen));
        CHECK(truth.image.at<std::uint8_t>(0, 0) == seen % 50 + 1);
        CHECK(report.score == Approx((seen % 50 + 1) / 100.0));
        CHECK(loaded <= seen++ + cv::getNumThreads());
      }};
  const auto stop_at_9 = [](std::string_view, std::size_t done, std::size_t) { return done < 9; };
  CHECK_THROWS_AS(evaluate(ink_inspector(), samples, options, stop_at_9), Cancelled);
  CHECK(seen == 9);
  CHECK_THROWS_WITH(evaluate(ink_inspector(), {}), mentions("no samples"));
}

}  // namespace
}  // namespace blemish
