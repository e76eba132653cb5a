#include "blemish/region/measure.hpp"

#include "blemish/region/fragments.hpp"
#include "blemish/region/pixels.hpp"
#include "support/catch.hpp"

namespace blemish {
namespace {

constexpr Pitch line_scan{0.20, 0.14};

TEST_CASE("a 100x1 scratch is measured in millimetres") {
  const Measures size = measure(Region{cv::Rect{5, 7, 100, 1}}, line_scan);
  CHECK(size.area_px == 100);
  CHECK(size.area_mm2 == Approx(2.8));
  CHECK(size.length_mm == Approx(20));
  CHECK(size.width_mm == Approx(0.14));
  CHECK(size.elongation == Approx(20 / 0.14));
  CHECK(size.centre == cv::Point2d{54.5, 7});
  CHECK(size.angle_deg == 0);
}

TEST_CASE("a 10 mm scratch has its length and angle in any direction") {
  const double angle_deg = GENERATE(0, 20, 45, 90, -45, -70);
  const double angle = angle_deg * std::numbers::pi / 180;
  const cv::Point2d end{10 * std::cos(angle) / line_scan.x_mm,
                        10 * std::sin(angle) / line_scan.y_mm};
  const Measures size = measure(translate(line({0, 0}, end), {900'000, 900'000}), line_scan);
  CHECK(size.length_mm == Approx(10).margin(2 * line_scan.y_mm));
  CHECK(size.angle_deg == Approx(angle_deg).margin(1));
}

TEST_CASE("dots, discs and nothing have sane measures") {
  CHECK(measure(disc(0)).elongation == 1);
  CHECK(measure(disc(0), {0.1, 0.3}).angle_deg == 90);
  CHECK(measure(disc(20)).length_mm == 41);
  CHECK(measure(disc(20)).centre == cv::Point2d{});
  CHECK(measure(Region{}).thickness_mm() == 0);
  CHECK_THROWS_WITH(measure(disc(1), {0, 1}), mentions("pitch"));
}

TEST_CASE("regions are selected by measure") {
  const auto long_enough = [](const Measures& size) { return size.length_mm > 2; };
  CHECK(select({disc(3), rectangle({30, 1})}, long_enough, line_scan) ==
        std::vector{rectangle({30, 1})});
}

TEST_CASE("contrast is taken against surroundings within the part") {
  const cv::Mat1w image(40, 40, 1000);
  image.colRange(0, 10) = 0;
  image({11, 15, 4, 4}) = 700;
  CHECK(contrast(image, Region{cv::Rect{11, 15, 4, 4}}, cv::Rect{10, 0, 30, 40}) == -300);
}

TEST_CASE("a sample of pixels is not fooled by stripes") {
  const cv::Mat1b stripes = cv::repeat(cv::Mat1b({1, 2}, {0, 100}), 256, 128);
  const PixelSample sample = sample_pixels(stripes, Region{bounds(stripes)}, 1024);
  CHECK(sample.values.size() == 1024);
  CHECK(cv::mean(sample.values)[0] == Approx(50).margin(3));
  CHECK(sample_pixels(stripes, Region{cv::Rect{0, 0, 3, 3}}, 100).values.size() == 9);
}

TEST_CASE("fragments join end to end only") {
  const Region first = line({0, 0}, {30, 15});
  const auto joins = [&](const Region& other) {
    return join_fragments(std::vector{first, other}).size() == 1;
  };
  CHECK(joins(line({40, 20}, {70, 35})));
  CHECK(joins(line({-8, -4}, {-8, -4})));
  CHECK_FALSE(joins(line({70, 35}, {100, 50})));
  CHECK_FALSE(joins(line({0, 8}, {30, 23})));
  CHECK_FALSE(joins(line({36, 18}, {26, 48})));
  CHECK(join_fragments(std::vector{line({80, 40}, {110, 55}), first, line({40, 20}, {70, 35})})
            .size() == 1);
}

}  // namespace
}  // namespace blemish
