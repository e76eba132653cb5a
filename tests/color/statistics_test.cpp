#include "blemish/color/statistics.hpp"

#include "support/catch.hpp"
#include "support/colors.hpp"

using namespace blemish;

TEST_CASE("A robust colour leaves out glare and defects, and resolves less than a grey level") {
  for (int step = 0; step < 8; ++step) {
    const Lab truth{62 + 0.07 * step, 4 - 0.05 * step, 12 + 0.11 * step};
    const cv::Mat light = plain_light({200, 200}, to_rgb(truth));
    light.rowRange(0, 10) *= 4;      // Clipped glare.
    light.rowRange(10, 20) *= 1.25;  // Its halo.
    light.rowRange(100, 140) *= 0.7;
    const ColorStatistics found = robust_color(photograph(light, CV_8U, {}, 0.003, step));
    CHECK(delta_e_76(truth, found.color) < 0.03);
    CHECK(found.clipped == Approx(0.05));
    CHECK(found.kept == Approx(0.7).margin(0.01));
    CHECK(found.spread.l == Approx(0.24).margin(0.05));
  }
}

TEST_CASE("A robust colour keeps to its region, and refuses what has no colour") {
  const cv::Mat3w image(40, 40, cv::Vec3w::all(4095));
  image({5, 5, 3, 2}) = cv::Vec3w{1000, 2000, 3000};
  const ColorSpace twelve_bits{Encoding::linear, 4095};
  const ColorStatistics found = robust_color(image, Region{cv::Rect{5, 5, 3, 2}}, twelve_bits);
  CHECK(found.linear.r == Approx(3000.0 / 4095));
  CHECK(found.pixels == 6);
  CHECK_THROWS_AS(robust_color(image, Region{cv::Rect{20, 20, 9, 9}}, twelve_bits), Uninspectable);
  CHECK_THROWS_WITH(robust_color(image, Region{cv::Rect{50, 50, 9, 9}}), mentions("no pixel"));
  CHECK_THROWS_WITH(robust_color(cv::Mat1b(4, 4)), mentions("1 channel"));
  CHECK_THROWS_WITH(robust_color(cv::Mat3f(4, 4, {0, std::nanf(""), 0})), mentions("NaN"));
}
