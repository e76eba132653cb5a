#include "blemish/segment/part.hpp"

#include "support/catch.hpp"
#include "support/surfaces.hpp"

namespace blemish {
namespace {

using surfaces::on_conveyor;
using surfaces::turned_box;

TEST_CASE("a turned part is outlined on a dark or a light conveyor") {
  const float angle = GENERATE(0.0F, 3.0F, -17.0F, 45.0F);
  const double conveyor = GENERATE(15.0, 90.0, 240.0);
  const Region truth = turned_box({240, 200}, {280, 220}, angle);
  const Part part = locate_part(on_conveyor(truth, 150, conveyor));
  CHECK(surfaces::iou(part.region, truth) > 0.99);
  CHECK(part.corners.size() == 4);
  CHECK(part.notches.empty());
}

TEST_CASE("a missing edge or corner is a notch of the right depth") {
  const Region whole{cv::Rect{60, 50, 360, 300}};
  const Region bite = surfaces::spot({200, 49}, 12);
  const Region corner = polygon({{419.5, 269.5}, {419.5, 349.5}, {339.5, 349.5}});
  const Part part = locate_part(on_conveyor(whole - bite - corner));
  CHECK(surfaces::iou(part.region, whole) > 0.995);
  REQUIRE(part.notches.size() == 2);
  CHECK(part.notches[0].depth_px == Approx(12).margin(1.1));
  CHECK_FALSE(part.notches[0].at_corner);
  CHECK(part.notches[1].depth_px == Approx(40).margin(1.5));
  CHECK(part.notches[1].at_corner);
}

TEST_CASE("bowed sides are no chips") {
  const double bow = GENERATE(0.04, -0.04);
  std::vector<cv::Point2d> corners;
  for (cv::Point2d turn{1, 0}; corners.size() < 80; turn = {-turn.y, turn.x}) {
    for (int step = -10; step < 10; ++step) {
      const cv::Point2d point = turn + cv::Point2d{-turn.y, turn.x} * (step / 10.0);
      corners.push_back(cv::Point2d{240, 200} + point * 160 * (1 + bow * point.dot(point)));
    }
  }
  const Part part = locate_part(on_conveyor(polygon(corners)));
  CHECK(surfaces::iou(part.region, polygon(corners)) > 0.99);
  CHECK(part.roughness_px < 0.5);
  CHECK(part.notches.empty());
}

TEST_CASE("parts that the frame cuts, and round ones, show their chips") {
  const Region whole =
      GENERATE(turned_box({240, 200}, {300, 900}, 4), turned_box({100, 100}, {500, 420}, -3),
               turned_box({240, 200}, {440, 370}, 8), surfaces::spot({240, 200}, 170));
  CHECK(locate_part(on_conveyor(whole)).notches.empty());
  const cv::Point on_edge{whole.rows(180, 181).back().end, 180};
  CHECK(locate_part(on_conveyor(whole - surfaces::spot(on_edge, 10))).notches.size() == 1);
}

TEST_CASE("a stain is taken for neither a part nor a conveyor") {
  const cv::Mat1b image = surfaces::noisy({480, 400}, 150, 2);
  const Region stain = GENERATE(surfaces::spot({240, 200}, 130), Region{cv::Rect{0, 0, 60, 400}},
                                surfaces::spot({0, 0}, 250));
  surfaces::shift(image, stain, GENERATE(-60, 60));
  CHECK_FALSE(locate_part(image).on_conveyor);
}

TEST_CASE("a part that is missing, broken or of another shape is uninspectable") {
  const Region whole{cv::Rect{60, 50, 360, 300}};
  CHECK_THROWS_WITH(locate_part(on_conveyor({}), {.background = Background::conveyor}),
                    mentions("no part"));
  CHECK_THROWS_WITH(locate_part(on_conveyor(whole - Region{cv::Rect{200, 0, 4, 400}})),
                    mentions("broken"));
  const cv::Mat triangle = on_conveyor(polygon({{40, 360}, {440, 360}, {240, 30}}));
  CHECK_THROWS_AS(locate_part(triangle), Uninspectable);
  CHECK(locate_part(triangle, {.shape = Shape::convex}).notches.empty());
}

}  // namespace
}  // namespace blemish
