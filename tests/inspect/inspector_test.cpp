#include <future>

#include "blemish/synth/board.hpp"
#include "support/catch.hpp"
#include "support/surfaces.hpp"

namespace blemish {
namespace {

Region flagged(const Report& report) {
  Region all;
  for (const Defect& defect : report.defects) all = all | defect.region;
  return all;
}

TEST_CASE("a frame that cannot be judged never passes") {
  const auto reason_for = [](const cv::Mat& image) {
    const Report report = Inspector{}.inspect(image);
    CHECK(report.verdict == Verdict::uninspectable);
    return report.reason;
  };
  CHECK_THAT(reason_for(surfaces::noisy({64, 64}, 3, 1)), mentions("too dark"));
  CHECK_THAT(reason_for(cv::Mat1w(64, 64, 40)), mentions("too dark"));
  CHECK_THAT(reason_for(cv::Mat1b(64, 64, 255)), mentions("saturated"));
  CHECK_THAT(reason_for(cv::Mat1w(64, 64, 4095)), mentions("saturated"));
  CHECK_THAT(reason_for(surfaces::noisy({128, 128}, 120, 50)), mentions("not plain"));
  cv::Mat3f colour(64, 64, cv::Vec3f::all(0.5F));
  colour(63, 63)[0] = GENERATE(std::nanf(""), HUGE_VALF);
  CHECK_THAT(reason_for(colour), mentions("NaN"));
}

TEST_CASE("a wrong pixel type is an error that names it") {
  CHECK_THROWS_WITH(Inspector{}.inspect(cv::Mat1i(8, 8, 1)), mentions("CV_32S"));
  CHECK_THROWS_WITH(Inspector{}.inspect(cv::Mat2b(8, 8)), mentions("2 channels"));
  CHECK_THROWS_WITH(Inspector{}.inspect({}), mentions("empty"));
}

TEST_CASE("every pixel format gives the same defects") {
  const cv::Mat grey =
      generate_board({.seed = 3, .kinds = {Flaw::chip, Flaw::spot}, .defects = 4}).image;
  const Report expected = Inspector{}.inspect(grey);
  REQUIRE(expected.defects.size() == 4);
  std::array<cv::Mat, 6> forms;
  grey.convertTo(forms[0], CV_16U, 16);
  grey.convertTo(forms[1], CV_16U, 257);
  grey.convertTo(forms[2], CV_32F, 1 / 255.0);
  grey.convertTo(forms[3], CV_32F);
  cv::cvtColor(grey, forms[4], cv::COLOR_GRAY2BGR);
  cv::cvtColor(grey, forms[5], cv::COLOR_GRAY2BGRA);
  for (const cv::Mat& image : forms) {
    const Report report = Inspector{}.inspect(image);
    CHECK(surfaces::names(report) == surfaces::names(expected));
    CHECK(surfaces::iou(flagged(report), flagged(expected)) > 0.9);
  }
}

TEST_CASE("threads and strides change nothing") {
  const cv::Mat view = generate_board({.seed = 4, .defects = 6}).image({3, 2, 1001, 761});
  const Inspector inspector;
  cv::setNumThreads(1);
  const Report expected = inspector.inspect(view.clone());
  cv::setNumThreads(-1);
  std::array<std::future<Report>, 4> reports;
  for (auto& report : reports)
    report = std::async(std::launch::async, [&] { return inspector.inspect(view); });
  for (auto& future : reports) {
    const Report report = future.get();
    CHECK(report.score == expected.score);
    CHECK(flagged(report) == flagged(expected));
  }
}

TEST_CASE("raising the limit never flags more, and verdicts agree with defects") {
  for (const Sample& sample : generate_boards(40, {.size = {400, 320}, .defects = 2})) {
    const cv::Mat image = sample.load().image;
    std::int64_t area = std::numeric_limits<std::int64_t>::max();
    for (const double limit : {0.8, 1.0, 1.5, 2.5, 10.0}) {
      const Report report = Inspector{{.options = InspectOptions{.limit = limit}}}.inspect(image);
      CAPTURE(sample.name, limit, report.reason);
      REQUIRE(report.verdict == (report.defects.empty() ? Verdict::pass : Verdict::fail));
      REQUIRE((report.score > limit) == !report.defects.empty());
      const std::int64_t before = std::exchange(area, flagged(report).area_px());
      REQUIRE(area <= before);
    }
  }
}

TEST_CASE("the score rises with the evidence below the limit") {
  double score = 0;
  for (const double depth : {0, -16, -22}) {
    const cv::Mat1b image = surfaces::noisy({128, 128}, 150, 4);
    surfaces::shift(image, surfaces::spot({60, 60}, 2), depth);
    const Report report = Inspector{{.options = InspectOptions{.limit = 2}}}.inspect(image);
    CHECK(report.verdict == Verdict::pass);
    CHECK(report.score > score);
    score = report.score;
  }
}

TEST_CASE("a recipe that cannot work is refused by name") {
  CHECK_THROWS_WITH(Inspector{{.detectors = {}}}, mentions("no detector"));
  CHECK_THROWS_WITH(Inspector{{.detectors = {{.type = "x-ray"}}}}, mentions("x-ray"));
  CHECK_THROWS_WITH((Inspector{{.detectors = {{.type = "surface", .version = 2}}}}),
                    mentions("version 2"));
  CHECK_THROWS_WITH((Inspector{{.rules = {{"scrach", {}}}}}), mentions("'scratch'"));
  CHECK_THROWS_WITH((Inspector{{.rules = {{"spot", {.min_area_mm2 = 1}}}}}), mentions("pitch"));
}

TEST_CASE("a user's detector cannot pass a part by a NaN or by naming no defect") {
  struct Fixed : Detector {
    double score = 0;
    [[nodiscard]] Detection detect(const Frame&, const Search&) const override {
      return {.score = score};
    }
  };
  const double score = GENERATE(std::nan(""), 5.0);
  Factories factories;
  factories.detectors["fixed"] = [=](const Step&, const Engines&) {
    auto detector = std::make_unique<Fixed>();
    detector->score = score;
    return detector;
  };
  const Inspector inspector{{.detectors = {{.type = "fixed"}}}, factories};
  CHECK(inspector.inspect(cv::Mat1b(8, 8, 100)).verdict == Verdict::uninspectable);
}

}  // namespace
}  // namespace blemish
