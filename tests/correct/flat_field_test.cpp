#include "blemish/correct/flat_field.hpp"

#include "blemish/color/convert.hpp"
#include "support/colors.hpp"
#include "support/simd.hpp"

using namespace blemish;

namespace {

/// A camera with vignetting, a fixed pattern in its columns, a dark level and a dead column.
cv::Mat through_lens(const cv::Mat& light, int depth, const ColorSpace& space, double noise,
                     int seed = 0) {
  const cv::Mat seen = vignetted(light);
  cv::RNG random{7};
  for (int x = 0; x < seen.cols; ++x) {
    const double sensitivity = x == 77 ? 0 : 1 + random.gaussian(0.01);
    seen.col(x).convertTo(seen.col(x), -1, sensitivity, random.uniform(0.02, 0.03));
  }
  return photograph(seen, depth, space, noise, seed);
}

cv::Mat grey_light(cv::Size size, double level) { return plain_light(size, {level, level, level}); }

/// The greatest share by which a value strays from the mean of its channel.
double unevenness(const cv::Mat& light) {
  const cv::Scalar mean = cv::mean(light);
  return cv::norm(light - mean, cv::NORM_INF) / mean[0];
}

}  // namespace

TEST_CASE("A line-scan reference with vignetting, a speck and a dead column gives a flat field") {
  const auto [depth, scale] =
      GENERATE(std::pair{CV_8U, 255}, std::pair{CV_16U, 4095}, std::pair{CV_32F, 1});
  const ColorSpace space{GENERATE(Encoding::srgb, Encoding::linear), scale};
  const FlatFieldOptions options{.sensor = Sensor::line, .encoding = space.encoding};
  const cv::Size size{531, 200};
  const cv::Mat target = grey_light(size, 0.75);
  target({300, 50, 12, 10}) *= 0.3;
  const FlatField field =
      FlatField::fit({through_lens(target, depth, space, 0.004)},
                     {through_lens(grey_light({531, 120}, 0), depth, space, 0.002)}, options);
  CHECK(field.dead_columns() == std::vector{77});
  CHECK(field.largest_gain() == Approx(1 / 0.6).epsilon(0.03));

  // Another level than the white's shows whether the dark level and the encoding are right.
  const cv::Mat image = through_lens(grey_light({531, 250}, 0.4), depth, space, 0.003, 1);
  cv::Mat floats;
  image.convertTo(floats, CV_32F);
  on_every_target([&] {
    const cv::Mat flat = field.apply(floats);
    cv::Mat rounded;
    field.apply(image).convertTo(rounded, CV_32F);
    CHECK(cv::norm(rounded, flat, cv::NORM_INF) <= 1);  // The dead column is rounded twice.
    cv::Mat columns;
    cv::reduce(to_linear(flat, space), columns, 0, cv::REDUCE_AVG);
    CHECK(unevenness(columns) < 0.005);
    CHECK(cv::mean(columns)[1] == Approx(0.4).epsilon(0.02));
  });
  CHECK_THROWS_WITH(
      FlatField::fit({through_lens(grey_light(size, 1.05), depth, space, 0.004)}, {}, options),
      mentions("clipped"));
}

TEST_CASE("An area camera is corrected for each pixel, without the specks of its target") {
  const ColorSpace space{Encoding::linear, 65535};
  const auto frame = [&](double level, cv::Point speck, int seed) {
    const cv::Mat light = grey_light({200, 90}, level);
    for (int y = 0; y < light.rows; ++y) light.row(y) *= 1 - 0.002 * y;
    light({speck, cv::Size{5, 5}}) *= speck.x > 0 ? 0.3 : 1;
    light({30, 30, 1, 1}) *= 0.8;
    light({40, 60, 1, 1}) *= 0.1;
    return through_lens(light, CV_16U, space, 0.0002, seed);
  };
  const bool moves = GENERATE(true, false);
  std::vector<cv::Mat> white(3);
  for (int i = 0; i < 3; ++i) white[i] = frame(0.8, {120 + (moves ? 9 * i : 0), 40}, i);
  const FlatField field =
      FlatField::fit(white, {frame(0, {}, 5)}, {.encoding = space.encoding, .white_level = 0.9});
  CHECK(field.dead_columns() == std::vector{77});
  CHECK(field.dead_pixels().area_px() == 91);
  CHECK(field.dead_pixels().contains({40, 60}));
  const cv::Mat flat = to_linear(field.apply(frame(0.4, {}, 6)), space);
  CHECK(cv::mean(flat)[0] == Approx(0.45).epsilon(0.002));
  CHECK(unevenness(flat) < (moves ? 0.007 : 0.015));
}

TEST_CASE("Clipped pixels stay clipped, and a NaN stays one") {
  const cv::Mat white = through_lens(grey_light({100, 20}, 0.8), CV_32F, {}, 0);
  const FlatField field = FlatField::fit({white}, {}, {.white_level = 0.3});
  cv::Mat3f image = white.clone();
  image(5, 50) = {1, 0.5, std::nanf("")};
  on_every_target([&] {
    const cv::Vec3f pixel = field.apply(image).at<cv::Vec3f>(5, 50);
    CHECK(pixel[0] == Approx(1));
    CHECK(pixel[1] < 0.4);
    CHECK(std::isnan(pixel[2]));
  });
}

TEST_CASE("Frames that give no flat field, and images that do not fit one, are refused") {
  const cv::Mat1b white(40, 100, 200);
  const cv::Mat1b dark(40, 100, 5);
  CHECK_THROWS_WITH(FlatField::fit({}), mentions("at least one"));
  CHECK_THROWS_WITH(FlatField::fit({dark}, {white}), mentions("no brighter"));
  CHECK_THROWS_WITH(FlatField::fit({white}, {dark.rowRange(0, 9)}), mentions("one size"));
  CHECK_THROWS_WITH(FlatField::fit({cv::Mat1w(40, 100, 1023)}), mentions("clipped"));
  cv::Mat1b narrow = white.clone();
  narrow.colRange(80, 100) = 5;
  CHECK_THROWS_WITH(FlatField::fit({narrow}), mentions("fill the view"));
  narrow = white.clone();
  narrow.colRange(40, 49) = 0;
  CHECK_THROWS_AS(FlatField::fit({narrow}, {}, {.sensor = Sensor::line}), InvalidArgument);

  const FlatField field = FlatField::fit({white}, {dark});
  CHECK(field.apply(cv::Mat3b(40, 100, {5, 200, 255})).at<cv::Vec3b>(3, 3) ==
        cv::Vec3b{0, 200, 255});
  CHECK_THROWS_AS(field.apply(white.rowRange(0, 39)), Uninspectable);
  CHECK_THROWS_WITH(field.apply(cv::Mat1w(40, 100, 900)), mentions("16 bits"));
  CHECK_THROWS_AS(FlatField(field.dark().row(0), field.gain(), field.space()), InvalidArgument);
}
