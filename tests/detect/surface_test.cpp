#include "blemish/inspect/evaluate.hpp"
#include "blemish/synth/board.hpp"
#include "support/catch.hpp"
#include "support/surfaces.hpp"

namespace blemish {
namespace {

using surfaces::iou;
using surfaces::names;
using surfaces::noisy;
using surfaces::shift;
using surfaces::spot;

Report inspect_with(const cv::Mat& image, const Settings& settings = {}) {
  Recipe recipe;
  for (const auto& [name, value] : settings) recipe.set(name, value);
  return Inspector{recipe}.inspect(image);
}

TEST_CASE("sound surfaces pass at any size, noise and vignetting") {
  const cv::Size size =
      GENERATE(cv::Size{1, 1}, cv::Size{5, 300}, cv::Size{64, 64}, cv::Size{701, 533});
  const double sigma = GENERATE(0, 1, 8);
  cv::Mat1b image = noisy(size, 170, sigma);
  image.forEach([&](std::uint8_t& pixel, const int* at) {
    const double radius = std::hypot(at[0] - size.height / 2.0, at[1] - size.width / 2.0) / 440;
    pixel = cv::saturate_cast<std::uint8_t>(pixel * std::pow(1 + 0.25 * radius * radius, -2));
  });
  CAPTURE(size, sigma);
  CHECK(inspect_with(image).reason.empty());
}

TEST_CASE("spots and stains of any size are found once, named and outlined") {
  const int radius = GENERATE(2, 5, 10, 25, 70, 150);
  const double depth = GENERATE(-25, 25, -100);
  const double sigma = GENERATE(0.0, 2.5);
  const cv::Mat1b image = noisy({640, 560}, 160, sigma);
  const Region truth = spot({301, 277}, radius);
  shift(image, truth, depth);
  CAPTURE(radius, depth, sigma);
  const Report report = inspect_with(image);
  REQUIRE(names(report) == (radius <= 10 ? "spot" : "stain"));
  CHECK(iou(report.defects[0].region, truth) > 0.7);
  CHECK(report.defects[0].contrast == Approx(depth).epsilon(0.3));
}

TEST_CASE("a strong spot on a faint stain is two defects") {
  const cv::Mat1b image = noisy({400, 400}, 160, 2);
  shift(image, spot({200, 200}, 35), -12);
  shift(image, spot({210, 190}, 5), -100);
  CHECK(names(inspect_with(image)) == "spot stain");
}

TEST_CASE("a shade over half of the frame does not pass") {
  const cv::Mat1b image = noisy({480, 400}, 160, 2);
  shift(image, GENERATE(Region{cv::Rect{0, 0, 240, 400}}, Region{cv::Rect{0, 170, 480, 60}}),
        GENERATE(-15, 15));
  CHECK(inspect_with(image).verdict == Verdict::fail);
}

TEST_CASE("faint and strong scratches are found at every angle, with their length") {
  const double angle = GENERATE(range(0, 180, 13)) * std::numbers::pi / 180;
  const double depth = GENERATE(-8, 8, -60);
  const cv::Mat1b image = noisy({400, 400}, 160, 3);
  const cv::Point2d half{130 * std::cos(angle), 130 * std::sin(angle)};
  shift(image, line(cv::Point2d{200, 200} - half, cv::Point2d{200, 200} + half), depth);
  CAPTURE(angle, depth);
  const Report report = inspect_with(image);
  REQUIRE(names(report) == "scratch");
  CHECK(report.defects[0].measures.length_mm == Approx(261).epsilon(0.12));
}

TEST_CASE("defects in corners and at borders are found in place") {
  const cv::Mat1b image = noisy({301, 203}, 180, GENERATE(0, 2));
  Region truth;
  for (const int x : {0, 150, 296}) {
    for (const int y : {0, 100, 198}) truth = truth | Region{cv::Rect{x, y, 5, 5}};
  }
  shift(image, truth, -70);
  const Report report = inspect_with(image);
  REQUIRE(report.defects.size() == 9);
  for (const Defect& defect : report.defects)
    CHECK(defect.region == (truth & grown(defect.measures.box, 9)));
}

TEST_CASE("a spot is found once on a tile seam, in the leftover strip, and far down") {
  const auto [size, place] = GENERATE(std::pair{cv::Size{8001, 2003}, cv::Point{4095, 1023}},
                                      std::pair{cv::Size{8001, 2003}, cv::Point{7998, 2000}},
                                      std::pair{cv::Size{16, 70'000}, cv::Point{6, 69'990}});
  const cv::Mat1b image = noisy(size, 180, 2);
  image({place, cv::Size{3, 3}}) = 80;
  const Report report = inspect_with(image);
  REQUIRE(report.defects.size() == 1);
  CHECK(report.defects[0].measures.box == cv::Rect{place, cv::Size{3, 3}});
}

TEST_CASE("many defects do not hide each other") {
  const auto [period, side] =
      GENERATE(std::pair{2, 1}, std::pair{8, 3}, std::pair{16, 3}, std::pair{37, 4});
  const cv::Mat1b image = noisy({512, 512}, 180, GENERATE(0, 2));
  const int depth = GENERATE(40, 150);
  for (int y = 0; y + side <= image.rows; y += period) {
    for (int x = 0; x + side <= image.cols; x += period) image({x, y, side, side}) -= depth;
  }
  CAPTURE(period, depth);
  const Report report = inspect_with(image, {{"max_defects", "50"}});
  CHECK(report.verdict != Verdict::pass);
  if (period > 2) CHECK_THAT(report.reason, mentions("max_defects"));
}

TEST_CASE("a stain of another colour but the same luma is found") {
  cv::Mat image;
  cv::merge(std::vector{noisy({300, 300}, 150, 2, 1), noisy({300, 300}, 150, 2, 2),
                        noisy({300, 300}, 150, 2, 3)},
            image);
  REQUIRE(inspect_with(image).verdict == Verdict::pass);
  shift(image, spot({150, 120}, 25), {0, -15, 30});
  CHECK(names(inspect_with(image)) == "stain");
}

TEST_CASE("defects are found right up to the edge of a part, and not on its conveyor") {
  const Region whole = surfaces::turned_box({240, 200}, {380, 300}, 0);
  const cv::Mat1b image = surfaces::on_conveyor(whole - spot({300, 50}, 9));
  shift(image, spot({120, 349}, 12) & whole, -50);
  shift(image, spot({62, 200}, 3), -40);
  const Report before = inspect_with(image);
  CHECK(names(before) == "chip chip spot");

  shift(image, spot({20, 100}, 8) | line({440, 20}, {470, 380}), 200);
  const Report after = inspect_with(image);
  REQUIRE(after.defects.size() == before.defects.size());
  for (std::size_t index = 0; index < after.defects.size(); ++index) {
    CHECK(after.defects[index].region == before.defects[index].region);
    CHECK(after.defects[index].score == before.defects[index].score);
  }
}

TEST_CASE("a blurred edge is no defect, but a scratch along it is") {
  const double blur = GENERATE(1.0, 2.5, 4.0);
  cv::Mat1b image = to_mask(surfaces::turned_box({240, 200}, {380, 300}, GENERATE(0.0F, 5.0F)),
                            cv::Size{480, 400}) *
                    0.6;
  cv::GaussianBlur(image, image, {}, blur);
  image += noisy(image.size(), 20, 2);
  CAPTURE(blur);
  CHECK(names(inspect_with(image)).empty());
  shift(image, line({230, 68}, {290, 68}), -8);
  CHECK(names(inspect_with(image)) == "scratch");
}

TEST_CASE("a long shallow chip is not taken for a bowed side") {
  const Region whole = surfaces::turned_box({240, 200}, {400, 300}, 0);
  const Region wedge = polygon({{260, 49}, {441, 49}, {441, 64}});
  const Region scoop = spot({240, -300}, 362);
  CHECK(inspect_with(surfaces::on_conveyor(whole - GENERATE_COPY(wedge, scoop))).verdict !=
        Verdict::pass);
}

TEST_CASE("a dark band along a side is not taken for conveyor") {
  const Region whole{cv::Rect{4, 4, 472, 392}};
  const cv::Mat1b image = surfaces::on_conveyor(whole);
  shift(image, whole & cv::Rect{0, 330, 480, 70}, -55);
  CHECK(inspect_with(image).verdict != Verdict::pass);
}

TEST_CASE("a large soft stain is not taken for lighting") {
  const cv::Point centre = GENERATE(cv::Point{240, 200}, cv::Point{0, 400});
  cv::Mat1b image = noisy({480, 400}, 170, 2);
  image.forEach([&](std::uint8_t& pixel, const int* at) {
    const double distance = cv::norm(cv::Point{at[1], at[0]} - centre) / 90;
    pixel =
        cv::saturate_cast<std::uint8_t>(pixel * (1 - 0.35 * std::exp(-distance * distance / 2)));
  });
  CHECK(inspect_with(image).verdict == Verdict::fail);
}

TEST_CASE("corners that are all rounded alike are no chips") {
  const Region rounded = opening(surfaces::turned_box({240, 200}, {380, 300}, 2), disc(18));
  CHECK(names(inspect_with(surfaces::on_conveyor(rounded))).empty());
  CHECK(names(inspect_with(surfaces::on_conveyor(rounded - spot({55, 43}, 35)))) == "chip");
}

TEST_CASE("polarity picks one side") {
  const cv::Mat1b image = noisy({200, 200}, 150, 2);
  shift(image, spot({50, 50}, 4), 30);
  shift(image, spot({150, 150}, 4), -30);
  const Report report = inspect_with(image, {{"surface.polarity", "dark"}});
  REQUIRE(report.defects.size() == 1);
  CHECK(report.defects[0].contrast < 0);
}

TEST_CASE("the paper's fixed thresholds find a chip and a scratch") {
  const Region whole{cv::Rect{50, 50, 380, 300}};
  const cv::Mat1b image(400, 480, 10);
  shift(image, whole, 180);
  const Settings paper{{"surface.thresholds", "fixed"}, {"surface.polarity", "dark"}};
  CHECK(inspect_with(image, paper).verdict == Verdict::pass);
  shift(image, spot({120, 349}, 14) & whole, -70);
  shift(image, line({200, 100}, {300, 160}), -3);
  CHECK(names(inspect_with(image, paper)) == "chip scratch");
}

TEST_CASE("chips and scratches are found on generated boards") {
  const Evaluation result = evaluate(Inspector{}, generate_boards(45));
  for (const char* name : {"chip", "scratch", "spot"}) {
    CAPTURE(name);
    const DefectScores& scores = result.classes.at(name);
    REQUIRE(scores.recall.total >= 10);
    CHECK(scores.recall.count >= scores.recall.total - 1);
    CHECK(scores.precision.count >= scores.precision.total - 1);
  }
}

}  // namespace
}  // namespace blemish
