#include <bit>

#include "blemish/texture/hog.hpp"
#include "blemish/texture/lbp.hpp"
#include "blemish/texture/multifractal.hpp"
#include "texture/samples.hpp"

using namespace blemish;

namespace {

/// The pattern at a pixel, or -1 if a point so nearly ties that rounding could decide.
int pattern_slowly(const cv::Mat1d& image, cv::Point at, const LbpOptions& options) {
  int bits = 0;
  for (int p = 0; p < options.points; ++p) {
    const double x = at.x + options.radius * std::cos(2 * CV_PI * p / options.points);
    const double y = at.y - options.radius * std::sin(2 * CV_PI * p / options.points);
    double value = 0;
    for (const int row : {cvFloor(y), cvFloor(y) + 1}) {
      for (const int column : {cvFloor(x), cvFloor(x) + 1}) {
        value +=
            (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * mirrored_at(image, column, row);
      }
    }
    if (std::abs(value - image(at)) < 1e-4 * (value + image(at)) + 1e-5) return -1;
    bits |= value > image(at) ? 1 << p : 0;
  }
  return bits;
}

int label_slowly(unsigned bits, const LbpOptions& options) {
  if (options.labels == LbpLabels::all) return static_cast<int>(bits);
  const int n = options.points;
  const int ones = std::popcount(bits);
  for (int turn = 0; turn < n; ++turn) {
    if (bits == (1U << ones) - 1) {
      if (options.labels == LbpLabels::rotation_invariant || ones == 0) return ones;
      return 1 + (ones - 1) * n + turn;
    }
    bits = (bits << 1U | bits >> (n - 1U)) & ((1U << n) - 1);
  }
  return options.label_count() - 1;
}

double exponent_slowly(const cv::Mat1d& image, cv::Point at, double floor) {
  cv::Mat1d design(6, 2, 1);
  cv::Mat1d logs(6, 1);
  for (int side = 1; side <= 6; ++side) {
    double mass = 0;
    for (int i = 0; i < side * side; ++i) {
      mass += floor + mirrored_at(image, at.x - side / 2 + i % side, at.y - side / 2 + i / side);
    }
    design(side - 1, 0) = std::log(side);
    logs(side - 1) = std::log(mass);
  }
  cv::Mat1d line;
  cv::solve(design, logs, line, cv::DECOMP_NORMAL);
  return line(0);
}

}  // namespace

TEST_CASE("patterns are those of scikit-image") {
  const auto row = [](const LbpOptions& options) {
    return std::vector<double>(cv::Mat1d(lbp(pinned_image(), options)({2, 3, 14, 1})));
  };
  check_table(row({}), {1, 9, 8, 1, 0, 7, 5, 0, 7, 0, 9, 1, 0, 8});
  check_table(row({8, 1, LbpLabels::all}),
              {64, 116, 255, 1, 0, 251, 227, 0, 251, 0, 17, 1, 0, 255});
  check_table(row({8, 1, LbpLabels::uniform}), {3, 58, 57, 1, 0, 54, 36, 0, 54, 0, 58, 1, 0, 57});
  check_table(row({16, 2, LbpLabels::uniform}),
              {0, 242, 241, 0, 0, 241, 242, 242, 242, 0, 1, 242, 0, 241});
}

TEST_CASE("patterns match their definition, and agree across targets even in ties") {
  const LbpOptions options =
      GENERATE(LbpOptions{}, LbpOptions{5, 0.7, LbpLabels::all},
               LbpOptions{8, 2.5, LbpLabels::uniform}, LbpOptions{24, 3, LbpLabels::uniform});
  cv::Mat image;
  cv::blur(noise_image({781, 7}, GENERATE(CV_8U, CV_16U, CV_32F)), image, {5, 5});
  const cv::Mat1d values = image;
  const cv::Mat1w labels = lbp(image, options);
  int right = 0;
  int wrong = 0;
  for (int i = 0; i < image.size().area(); ++i) {
    const int bits = pattern_slowly(values, {i % image.cols, i / image.cols}, options);
    if (bits >= 0) ++(label_slowly(bits, options) == labels(i) ? right : wrong);
  }
  CHECK(wrong == 0);
  CHECK(right > image.size().area() / 2);
  on_every_target([&] { CHECK(gap(lbp(image, options), labels) == 0); });
}

TEST_CASE("pattern histograms count the labels in the region") {
  const cv::Mat image = noise_image({800, 31}, CV_8U);
  const cv::Mat1b mask = ring_mask(image.size());
  const cv::Mat1w labels = lbp(image, {}, from_mask(mask));
  const Features features = lbp_features(image, {}, from_mask(mask));
  const FeatureMaps maps = lbp_maps(image, {7, 5}, {}, from_mask(mask));
  for (int label = 0; label < 10; ++label) {
    const cv::Mat has = labels == label;
    CHECK(features.values[label] == Approx(cv::mean(has, mask)[0] / 255));
    CHECK(maps.values[label](15, 400) == Approx(cv::mean(has({397, 13, 7, 5}))[0] / 255));
  }
  CHECK(lbp_features(cv::Mat1f(9, 9, 0.3F))["label8"] == 1);
}

TEST_CASE("the HOG descriptor is that of scikit-image") {
  const cv::Mat1f blocks = hog_descriptor(pinned_image(), {4, 5, 2});
  REQUIRE(blocks.rows == 4);
  const double most = 0.2690151;
  check_table(cv::Mat1d(blocks.row(2)), {most, most, most, 0.2178479, most, most, 0.09304637, most,
                                         most, 0.21156, most, most, most, most, 0.1752076, most});
  CHECK(cv::norm(hog_descriptor(cv::Mat1b(16, 16, 9))) == 0);
}

TEST_CASE("each gradient goes whole into the bin of its direction") {
  const int bins = GENERATE(4, 9);
  const cv::Mat image = noise_image({777, 5}, GENERATE(CV_8U, CV_32F));
  const cv::Mat1d values = image;
  std::vector<cv::Mat1d> expected(bins);
  for (cv::Mat1d& map : expected) map = cv::Mat1d::zeros(image.size());
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      const double gx = mirrored_at(values, x + 1, y) - mirrored_at(values, x - 1, y);
      const double gy = mirrored_at(values, x, y + 1) - mirrored_at(values, x, y - 1);
      const int bin = cvFloor((std::atan2(gy, gx) / CV_PI + 1) * bins + 1e-9) % bins;
      expected[bin](y, x) = std::hypot(gx, gy);
    }
  }
  on_every_target([&] {
    const FeatureMaps maps = hog_maps(image, {1, 1}, {bins});
    const Features features = hog_features(image, {bins});
    for (int bin = 0; bin < bins; ++bin) {
      CHECK(gap(maps.values[bin], expected[bin]) < 1e-4);
      CHECK(features.values[bin] == Approx(cv::mean(expected[bin])[0]));
    }
  });
}

TEST_CASE("exponents match their definition") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  const cv::Mat image = noise_image({37, 8}, depth);
  const cv::Mat1d values = image;
  cv::Mat1d expected{image.size()};
  for (int i = 0; i < image.size().area(); ++i) {
    expected(i) =
        exponent_slowly(values, {i % image.cols, i / image.cols}, depth == CV_32F ? 1.0 / 255 : 1);
  }
  on_every_target([&] { CHECK(gap(holder_exponents(image), expected) < 1e-4); });
}

TEST_CASE("a plane has dimension 2, a line 1 and a point 0") {
  cv::Mat1b image(120, 120, 50);
  for (const Roi& roi : {Roi{}, Roi{from_mask(ring_mask(image.size()))}}) {
    CHECK(multifractal_features(image, {5}, roi).values == std::vector<float>{0, 0, 2, 0, 0});
  }
  // Only the bright pixels themselves have exponents below 2 by more than a little.
  const MultifractalOptions options{17, 0.6};
  image(61, 61) = 250;
  CHECK(multifractal_features(image, options)["dimension0"] == Approx(0).margin(1e-5));
  image.row(61) = 250;
  CHECK(multifractal_features(image, options)["dimension0"] == Approx(1));
  const FeatureMaps maps = multifractal_maps(image, {31, 31}, options);
  CHECK(maps["dimension0"](61, 30) == Approx(1));
  CHECK(maps["dimension0"](10, 30) == 0);
  CHECK(maps["dimension8"](10, 30) == Approx(2));
}

TEST_CASE("local options that cannot work are refused by name") {
  const cv::Mat image = pinned_image();
  CHECK_THROWS_WITH(lbp(image, {16, 2, LbpLabels::all}), mentions("points must be from 2 to 8"));
  CHECK_THROWS_WITH(lbp(image, {.radius = 0}), mentions("radius"));
  CHECK_THROWS_WITH(hog_descriptor(image, {.cell_px = 9}), mentions("does not fit in 18x16"));
  CHECK_THROWS_WITH(multifractal_features(image, {1}), mentions("bins"));
}
