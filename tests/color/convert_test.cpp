#include "blemish/color/convert.hpp"

#include "support/simd.hpp"

using namespace blemish;

namespace {

/// The greatest distance of an image's L*a*b* from that of double precision.
double worst_lab_error(const cv::Mat& bgr, const ColorSpace& space) {
  const cv::Mat3f lab = to_lab(bgr, space);
  REQUIRE(cv::checkRange(lab));
  cv::Mat3d values;
  bgr.convertTo(values, CV_64F, 1 / full_scale(bgr.depth(), space));
  const auto light = [&](double v) {
    return space.encoding == Encoding::srgb ? srgb_to_linear(v) : v;
  };
  double worst = 0;
  for (int i = 0; i < lab.size().area(); ++i) {
    const Lab exact =
        to_lab(Rgb{light(values(i)[2]), light(values(i)[1]), light(values(i)[0])}, space);
    worst = std::max(worst, delta_e_76(exact, {lab(i)[0], lab(i)[1], lab(i)[2]}));
  }
  return worst;
}

/// A view of random pixels, half of whose rows are dark.
cv::Mat random_bgr(int depth, double low, double high) {
  cv::Mat image(22, 1100, CV_MAKETYPE(depth, 3));
  cv::RNG{3}.fill(image, cv::RNG::UNIFORM, low, high);
  image.rowRange(0, 11) *= 0.1;
  return image(cv::Rect{1, 1, 1037, 20});
}

}  // namespace

TEST_CASE("Single colours have their published values") {
  CHECK(delta_e_76(to_lab(Rgb{1, 1, 1}), {100, 0, 0}) < 1e-12);
  CHECK(delta_e_76(to_lab(Rgb{1, 0, 0}), {53.24, 80.09, 67.20}) < 0.01);
  CHECK(delta_e_76(to_lab(Rgb{0, 0, 1}), {32.30, 79.19, -107.86}) < 0.01);
  CHECK(delta_e_76(to_lab(Rgb{1, 0, 0}, adapted({}, d50)), {54.29, 80.81, 69.89}) < 0.01);
  CHECK(delta_e_76(to_lab(bradford(d50, d65) * d50), {100, 0, 0}) < 1e-12);
  CHECK(to_xyz(cv::Mat3b(1, 1, {0, 0, 255}))(0)[1] == Approx(0.2126).margin(1e-4));
  const double dark = srgb_to_linear(0.001);
  CHECK(to_lab(Rgb{dark, dark, dark}).l == Approx(0.0699).margin(5e-5));
  CHECK(to_lab(cv::Mat3f(1, 1, cv::Vec3f::all(0.001F)))(0)[0] == Approx(0.0699).margin(5e-5));
  for (const double value : {0.002, 0.03, 0.5, 1.4}) {
    CHECK(linear_to_srgb(srgb_to_linear(value)) == Approx(value));
    const Lab color{70 * value, -20, 30};
    CHECK(delta_e_76(to_lab(to_rgb(color)), color) < 1e-10);
  }
}

TEST_CASE("All 2^24 sRGB colours are within 0.01 of double precision") {
  std::array<double, 256> light{};
  for (int value = 0; value < 256; ++value) light[value] = srgb_to_linear(value / 255.0);
  cv::Mat3b plane(256, 256);
  cv::Mat3f lab;
  int wrong = 0;
  for (int red = 0; red < 256; ++red) {
    for (int i = 0; i < 1 << 16; ++i) plane(i) = cv::Vec3b(i % 256, i / 256, red);
    to_lab(plane, lab);
    for (int i = 0; i < 1 << 16; ++i) {
      const Lab exact = to_lab(Rgb{light[red], light[i / 256], light[i % 256]});
      wrong += delta_e_76(exact, {lab(i)[0], lab(i)[1], lab(i)[2]}) < 0.01 ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("Every pixel type, encoding and target converts, and converts back") {
  const Encoding encoding = GENERATE(Encoding::srgb, Encoding::linear);
  const ColorSpace plain{.encoding = encoding};
  const ColorSpace camera = with_gains(adapted({encoding, 4095}, d50), {1.2, 1, 0.7});
  const std::vector<std::pair<cv::Mat, ColorSpace>> cases{{random_bgr(CV_8U, 0, 256), plain},
                                                          {random_bgr(CV_16U, 0, 65536), plain},
                                                          {random_bgr(CV_16U, 0, 4096), camera},
                                                          {random_bgr(CV_32F, -0.1, 2), plain}};
  on_every_target([&] {
    for (const auto& [bgr, space] : cases) {
      CHECK(worst_lab_error(bgr, space) < 0.01);
      const double slack = bgr.depth() == CV_32F ? 5e-4 : 5e-5 * full_scale(bgr.depth(), space);
      CHECK(cv::norm(from_lab(to_lab(bgr, space), bgr.depth(), space), bgr, cv::NORM_INF) < slack);
      CHECK(cv::norm(from_xyz(to_xyz(bgr, space), bgr.depth(), space), bgr, cv::NORM_INF) < slack);
    }
  });
}

TEST_CASE("Integers are clipped, a NaN stays in its pixel, and grey is refused") {
  on_every_target([] {
    std::vector<cv::Vec3f> colors{{120, 0, 0}, {-5, 0, 0}, {std::nanf(""), 0, 0}};
    const cv::Mat3f lab(1, 3, colors.data());
    const cv::Mat3w bgr = from_lab(lab, CV_16U, {.full_scale = 4095});
    CHECK(bgr(0) == cv::Vec3w::all(4095));
    CHECK(bgr(1) == cv::Vec3w::all(0));
    CHECK(bgr(2) == cv::Vec3w::all(0));
    cv::Mat3f image(1, 40, cv::Vec3f::all(0.5F));
    image(7)[1] = std::nanf("");
    const cv::Mat3f spoilt = to_lab(image);
    for (int x = 0; x < 40; ++x) CHECK(std::isnan(spoilt(x)[0]) == (x == 7));
  });
  CHECK_THROWS_WITH(to_lab(cv::Mat1b(4, 4)), mentions("1 channel"));
  CHECK_THROWS_WITH(to_lab(cv::Mat3b(4, 4), {.full_scale = 0}), mentions("full_scale"));
  CHECK_THROWS_WITH(to_lab(cv::Mat3b(4, 4), with_gains({}, {1, 0, 1})), mentions("inverse"));
}
