#include <opencv2/imgproc.hpp>

#include "blemish/segment/local_threshold.hpp"
#include "blemish/segment/otsu.hpp"
#include "support/simd.hpp"
#include "support/window_reference.hpp"

namespace blemish {
namespace {

/// The pixels whose distance from the mean, times their window's count, reaches `least`.
Region reference_threshold(const WindowCase& given, Polarity polarity, const cv::Mat1d& least) {
  const cv::Mat1d excess = given.values.mul(given.counts) - given.sums;
  const cv::Mat inside = given.inside != 0;
  const Region light =
      polarity == Polarity::dark ? Region{} : from_mask((excess >= least) & inside);
  const Region dark =
      polarity == Polarity::light ? Region{} : from_mask((-excess >= least) & inside);
  return light | dark;
}

TEST_CASE("thresholds agree with the plain reference") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  const int seed = GENERATE(range(1, 41));
  CAPTURE(depth, seed);
  const WindowCase given{depth, seed};
  const auto polarity = static_cast<Polarity>(seed / 3 % 3);
  const double offset = std::round(given.full_scale / 5) + seed % 2 * 0.25;

  std::vector<Run> in_range;
  for (int y = 0; y < given.image.rows; ++y) {
    for (int x = 0; x < given.image.cols; ++x) {
      const double value = given.values(y, x);
      if (given.inside(y, x) != 0 && value >= offset && value <= 3 * offset) {
        in_range.push_back({y, x, x + 1});
      }
    }
  }
  cv::Mat1d deviation;
  cv::sqrt(cv::max(given.squares.mul(given.counts) - given.sums.mul(given.sums), 0), deviation);
  const cv::Mat1d fixed = offset * given.counts;
  const cv::Mat1d varying = 1.125 * deviation;

  on_every_target([&] {
    REQUIRE(dual_threshold(given.image, {offset, 3 * offset}, given.roi) == Region{in_range});
    REQUIRE(dynamic_threshold(given.image, {given.window, offset, polarity}, given.roi) ==
            reference_threshold(given, polarity, fixed));
    REQUIRE(variance_threshold(given.image, {given.window, 1.125, offset, polarity}, given.roi) ==
            reference_threshold(given, polarity, cv::max(fixed, varying)));
    REQUIRE(emphasized_threshold(given.image, {{5, 9}, 0.8}, {given.window, offset, polarity},
                                 given.roi) ==
            dynamic_threshold(emphasize(given.image, {{5, 9}, 0.8}, given.roi),
                              {given.window, offset, polarity}, given.roi));
  });
}

TEST_CASE("the single pass equals the two calls across strips and threads") {
  cv::Mat1b image(1900, 640);
  cv::RNG{2}.fill(image, cv::RNG::NORMAL, 120, 6);
  const Roi roi = GENERATE(Roi{}, Roi{cv::Rect{9, 30, 600, 1800}});
  const Region expected = dynamic_threshold(emphasize(image, {}, roi), {}, roi);
  REQUIRE_FALSE(expected.empty());
  for (const int threads : {1, 3, -1}) {
    cv::setNumThreads(threads);
    CHECK(emphasized_threshold(image, {}, {}, roi) == expected);
  }
}

TEST_CASE("a faint column is found in 16 bits") {
  const cv::Mat1w image(64, 64, 2000);
  image.col(20) = 1992;
  CHECK(dynamic_threshold(image, {{15, 15}, 4}) == Region{cv::Rect{20, 0, 1, 64}});
}

TEST_CASE("a pixel exactly at the offset is chosen") {
  cv::Mat1b image(9, 9, 100);
  image(4, 4) = 91;  // The mean of its 3x3 window is 99.
  CHECK(dynamic_threshold(image, {{3, 3}, 8}).area_px() == 1);
  CHECK(dynamic_threshold(image, {{3, 3}, 8.01}).empty());
}

TEST_CASE("the conveyor does not leak into a part") {
  cv::Mat1f image(60, 80);
  cv::RNG{3}.fill(image, cv::RNG::NORMAL, 150, 8);
  const Region part{cv::Rect{10, 12, 50, 30}};
  const Region before = emphasized_threshold(image, {}, {}, part);
  REQUIRE_FALSE(before.empty());
  image.setTo(GENERATE(0.0, 255.0, std::nan("")), ~to_mask(part, image.size()));
  CHECK(emphasized_threshold(image, {}, {}, part) == before);
}

TEST_CASE("marks in corners and far down a long image are found in place") {
  cv::Mat1b image(70'000, 16, 200);
  const Region marks = Region{cv::Rect{0, 0, 5, 5}} | Region{cv::Rect{11, 300, 5, 5}} |
                       Region{cv::Rect{3, 69'990, 4, 1}} | Region{cv::Rect{11, 69'995, 5, 5}};
  image.setTo(100, to_mask(marks, image.size()));
  CHECK(dynamic_threshold(image) == marks);
}

TEST_CASE("ranges beyond or between the pixel values are exact") {
  const cv::Mat1b image({1, 4}, {0, 1, 254, 255});
  CHECK(dual_threshold(image, {}).area_px() == 4);
  CHECK(dual_threshold(image, {.min = 256}).empty());
  CHECK(dual_threshold(image, {.max = -0.5}).empty());
  CHECK(dual_threshold(image, {0.2, 0.8}).empty());
  const cv::Mat1f floats({1, 2}, {0.1F, std::nanf("")});
  on_every_target([&] { CHECK(dual_threshold(floats, {}).area_px() == 1); });
  CHECK(dual_threshold(floats, {.max = 0.1}).empty());  // The float is a little over 0.1.
}

TEST_CASE("hysteresis keeps the weak pixels that reach a strong one") {
  const cv::Mat1b image({1, 8}, {50, 90, 50, 0, 50, 50, 0, 90});
  CHECK(hysteresis_threshold(image, {.weak = {.min = 40}, .strong = {.min = 80}}) ==
        Region{{{0, 0, 3}, {0, 7, 8}}});
}

TEST_CASE("Otsu's split agrees with OpenCV in every pixel type") {
  cv::RNG rng(GENERATE(range(1, 8)));
  cv::Mat1b image(50, 71);
  rng.fill(image, cv::RNG::NORMAL, 160, 20);
  rng.fill(image.rowRange(0, rng.uniform(5, 45)), cv::RNG::NORMAL, 70, 25);
  cv::Mat light;
  cv::threshold(image, light, 0, 255, cv::THRESH_OTSU);
  CHECK(otsu_threshold(image, Polarity::light) == from_mask(light));
  CHECK(otsu_threshold(cv::Mat1w(image) * 16) == from_mask(~light));
  CHECK(otsu_threshold(cv::Mat1f(image) / 255) == from_mask(~light));
  const cv::Rect box{3, 2, 40, 46};
  CHECK(otsu_level(image, Region{box}) == otsu_level(image(box)));
}

TEST_CASE("Otsu's level lies midway in a gap, and on a flat image's value") {
  CHECK(otsu_level(cv::Mat1b({1, 2}, {10, 21})) == 15);
  CHECK(otsu_level(cv::Mat1b(4, 4, 255)) == 255);
  CHECK(otsu_level(cv::Mat1f(4, 4, 0.5F)) == 0.5);
}

TEST_CASE("Otsu's classes are the bands of an image, however unequal") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  const std::array edges{0, 3, 40, 45, 60};
  const cv::Mat image(60, 30, depth);
  for (int band = 0; band < 4; ++band) {
    cv::RNG(band + 1).fill(image.rowRange(edges[band], edges[band + 1]), cv::RNG::NORMAL,
                           30 + 60 * band, 4);
  }
  const std::vector<Region> classes = otsu_classes(image, 4);
  REQUIRE(classes.size() == 4);
  for (int band = 0; band < 4; ++band) {
    CHECK(classes[band] == Region{cv::Rect{0, edges[band], 30, edges[band + 1] - edges[band]}});
  }
  CHECK(otsu_levels(cv::Mat1b({1, 3}, {10, 21, 21}), 5) == std::vector{15.0});
}

TEST_CASE("thresholds name what is wrong with their input") {
  const cv::Mat1b image(8, 8, 1);
  CHECK_THROWS_WITH(dynamic_threshold(cv::Mat3b(8, 8)), mentions("3 channels"));
  CHECK_THROWS_WITH(dynamic_threshold(image, {.offset = std::nan("")}), mentions("offset"));
  CHECK_THROWS_WITH(dual_threshold(image, {9, 3}), mentions("9 and 3"));
  CHECK_THROWS_WITH(otsu_level(image, Region{}), mentions("roi"));
  CHECK_THROWS_WITH(otsu_level(cv::Mat1f(2, 2, std::nanf(""))), mentions("NaN"));
}

}  // namespace
}  // namespace blemish
