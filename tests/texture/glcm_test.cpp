#include <map>

#include "blemish/texture/glcm_maps.hpp"
#include "blemish/texture/haralick_maps.hpp"
#include "texture/samples.hpp"

using namespace blemish;

namespace {

cv::Mat1i count_slowly(const cv::Mat1d& image, const cv::Mat1b& inside, cv::Point offset,
                       int levels, double span) {
  const auto level = [&](cv::Point at) { return static_cast<int>(image(at) * levels / span); };
  cv::Mat1i counts = cv::Mat1i::zeros(levels, levels);
  for (int i = 0; i < image.size().area(); ++i) {
    const cv::Point p{i % image.cols, i / image.cols};
    const cv::Point q = p + offset;
    if (!bounds(image).contains(q) || inside(p) == 0 || inside(q) == 0) continue;
    ++counts(level(p), level(q));
    ++counts(level(q), level(p));
  }
  return counts;
}

/// The formulas as the paper prints them.
Haralick haralick_slowly(const cv::Mat1i& counts) {
  const cv::Mat1d p = cv::Mat{cv::Mat1d(counts) / cv::sum(counts)[0]};
  const auto expect = [&](const auto& term) {
    double sum = 0;
    for (int i = 0; i < p.rows; ++i) {
      for (int j = 0; j < p.cols; ++j) sum += p(i, j) > 0 ? p(i, j) * term(i, j) : 0;
    }
    return sum;
  };
  std::map<int, double> px;
  std::map<int, double> sums;
  std::map<int, double> differences;
  expect([&](int i, int j) {
    px[i] += p(i, j);
    sums[i + j] += p(i, j);
    return differences[std::abs(i - j)] += p(i, j);
  });
  const double mean = expect([](int i, int) { return i; });
  const double mean_d = expect([](int i, int j) { return std::abs(i - j); });
  const double variance = expect([&](int i, int) { return std::pow(i - mean, 2); });
  const double hxy = expect([&](int i, int j) { return -std::log2(p(i, j)); });
  const double hxy1 = expect([&](int i, int j) { return -std::log2(px[i] * px[j]); });
  return {expect([&](int i, int j) { return p(i, j); }),
          expect([](int i, int j) { return (i - j) * (i - j); }),
          (expect([](int i, int j) { return i * j; }) - mean * mean) / variance,
          variance,
          expect([](int i, int j) { return 1.0 / (1 + (i - j) * (i - j)); }),
          2 * mean,
          expect([&](int i, int j) { return std::pow(i + j - 2 * mean, 2); }),
          expect([&](int i, int j) { return -std::log2(sums[i + j]); }),
          hxy,
          expect([&](int i, int j) { return std::pow(std::abs(i - j) - mean_d, 2); }),
          expect([&](int i, int j) { return -std::log2(differences[std::abs(i - j)]); }),
          (hxy - hxy1) / expect([&](int i, int) { return -std::log2(px[i]); }),
          std::sqrt(1 - std::exp(-2 * (hxy1 - hxy)))};
}

std::vector<double> in_order(const Haralick& features) {
  std::vector<double> values;
  values.reserve(haralick_fields.size());
  for (const HaralickField& field : haralick_fields) values.push_back(features.*field.value);
  return values;
}

}  // namespace

TEST_CASE("contrast of Haralick's own example") {
  std::array<std::uint8_t, 16> pixels{0, 0, 1, 1, 0, 0, 1, 1, 0, 2, 2, 2, 2, 2, 3, 3};
  const cv::Mat1b image(4, 4, pixels.data());
  const GlcmOptions options{{{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 2}}, 4, 0, 3};
  std::vector<double> contrasts;
  for (const Haralick& one : haralick(image, options)) contrasts.push_back(one.contrast);
  check_table(contrasts, {7.0 / 12, 1, 16.0 / 9, 4.0 / 9, 6.5});
  CHECK(glcm_features(image, options)["contrast.range"] == Approx(6.5 - 4.0 / 9));
}

TEST_CASE("Haralick's features are those of mahotas") {
  // NOLINTBEGIN(modernize-use-std-numbers): one happens to lie near a famous constant.
  check_table(in_order(haralick(pinned_image(), {.levels = 8})[3]),
              {0.05344867, 1.329412, 0.6462109, 1.87882, 0.6129412, 6.537255, 6.185867, 3.324237,
               4.546439, 0.5783007, 1.592759, -0.1727962, 0.7594709});
  // NOLINTEND(modernize-use-std-numbers)
}

TEST_CASE("matrices and features match the definitions") {
  struct Case {
    cv::Size size;
    int depth;
    int levels;
    double span;
    bool in_ring;
  };
  // The last is counted in triples, and in two strips.
  const Case c =
      GENERATE(Case{{37, 21}, CV_8U, 256, 256, false}, Case{{70, 45}, CV_8U, 7, 256, true},
               Case{{33, 40}, CV_16U, 100, 65536, true}, Case{{50, 9}, CV_32F, 16, 1, false},
               Case{{601, 450}, CV_8U, 29, 256, true});
  cv::Mat image = noise_image(c.size, c.depth);
  image.colRange(0, image.cols / 3) /= 2;
  const cv::Mat1b inside = c.in_ring ? ring_mask(c.size) : cv::Mat1b(c.size, 1);
  const Region region = from_mask(inside);
  const GlcmOptions options{
      {{1, 0}, {-2, 3}, {0, -1}}, c.levels, 0, c.depth == CV_32F ? 1 : c.span - 1};
  for (std::size_t i = 0; i < options.offsets.size(); ++i) {
    const cv::Mat1i expected = count_slowly(image, inside, options.offsets[i], c.levels, c.span);
    const std::vector<double> features = in_order(haralick_slowly(expected));
    on_every_target([&] {
      CHECK(gap(cooccurrence(image, options, region)[i], expected) == 0);
      check_table(in_order(haralick(image, options, region)[i]), features);
    });
  }
}

TEST_CASE("a flat patch has no contrast and no entropy") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  const cv::Mat flat{21, 30, depth, cv::Scalar{77}};
  on_every_target([&] {
    const Haralick features = haralick(flat)[1];
    CHECK(features.contrast == 0);
    CHECK(features.energy == 1);
    CHECK(features.entropy == 0);
    CHECK(features.correlation == 1);
    CHECK(cv::checkRange(in_order(features)));
  });
}

TEST_CASE("12-bit data is quantised over the stated range, or else over its own") {
  cv::Mat1b image = noise_image({40, 30}, CV_8U);
  image(0, 0) = 0;
  image(0, 1) = 255;
  cv::Mat1w deep;
  image.convertTo(deep, CV_16U, 16, 15);
  CHECK(gap(cooccurrence(deep, {.black = 0, .white = 4095})[0], cooccurrence(image)[0]) == 0);
  CHECK(haralick(deep)[0].contrast == Approx(haralick(image)[0].contrast).epsilon(0.01));

  const cv::Mat1i clipped = cooccurrence(deep, {.levels = 2, .black = 5000, .white = 6000})[0];
  CHECK(clipped(0, 0) == 2 * 39 * 30);
  CHECK(cooccurrence(deep, {.levels = 2, .black = -9, .white = 1})[0](1, 1) == 2 * 39 * 30);
}

TEST_CASE("quantising is exact for every 16-bit value") {
  cv::Mat1w ramp(1, 65536);
  for (int value = 0; value < ramp.cols; ++value) ramp(value) = value;
  const int white = GENERATE(65535, 65534, 50021);
  const int levels = GENERATE(255, 256);
  cv::Mat1i expected{ramp.size()};
  for (int v = 0; v < ramp.cols; ++v) expected(v) = std::min(v * levels / (white + 1), levels - 1);
  const GlcmOptions options{.levels = levels, .black = 0, .white = white};
  on_every_target([&] { CHECK(gap(detail::quantise({ramp, {}}, options), expected) == 0); });
}

TEST_CASE("maps hold the features of each pixel's window") {
  const cv::Size size = GENERATE(cv::Size{43, 37}, cv::Size{2, 5});
  const bool in_ring = GENERATE(false, true);
  const cv::Mat image = noise_image(size, CV_8U);
  const Region region = in_ring ? from_mask(ring_mask(size)) : Region{bounds(image)};
  const GlcmOptions options{{{1, 0}, {-4, 1}, {2, -3}}, in_ring ? 256 : 8};
  const FeatureMaps all = haralick_maps(image, {7, 5}, options, region);
  for (int i = 0; i<size.area(); i += size.area()> 100 ? 11 : 1) {
    const cv::Point at{i % size.width, i / size.width};
    if (!region.contains(at)) {
      CHECK(all["energy.mean"](at) == 0);
      continue;
    }
    const Features one = glcm_features(image, options, region & cv::Rect{at.x - 3, at.y - 2, 7, 5});
    for (const std::string& name : all.names) {
      INFO(name << " at " << at);
      CHECK(all[name](at) == Approx(one[name]).epsilon(1e-4).margin(1e-3));
    }
  }
  on_every_target([&] {
    const FeatureMaps two = glcm_maps(image, {7, 5}, options, region);
    CHECK(gap(two["homogeneity.mean"], all["homogeneity.mean"]) < 1e-5);
    CHECK(gap(two["contrast.mean"], all["contrast.mean"]) < 0.01);
  });
}

TEST_CASE("maps survive the largest window at the greatest contrast, and strips") {
  const cv::Mat stripes = cv::Mat(2100, 70, CV_8UC2, cv::Scalar{0, 255}).reshape(1);
  const FeatureMaps maps = glcm_maps(stripes, {127, 127}, {{{1, 0}}, 256});
  CHECK(gap(maps["contrast.mean"], cv::Mat1f(stripes.size(), 255 * 255)) < 0.02);

  const cv::Mat image = noise_image({1024, 270}, CV_8U);
  const cv::Mat1f contrast = glcm_maps(image, {5, 5})["contrast.mean"];
  for (const int y : {255, 256}) {
    CHECK(contrast(y, 9) == Approx(glcm_features(image({7, y - 2, 5, 5}))["contrast.mean"]));
  }
}

TEST_CASE("GLCM options that cannot work are refused by name") {
  const cv::Mat image = pinned_image();
  CHECK_THROWS_WITH(haralick(image, {.levels = 257}), mentions("levels must be from 2 to 256"));
  CHECK_THROWS_WITH(haralick(image, {{cv::Point{0, 0}}}), mentions("offset (0, 0)"));
  CHECK_THROWS_WITH(haralick(image, {.offsets = {}}), mentions("offset"));
  CHECK_THROWS_WITH(haralick(image, {.black = 9, .white = 9}), mentions("less than white"));
  CHECK_THROWS_WITH(haralick(image, {.black = 300}), mentions("less than white"));
  CHECK_THROWS_WITH(glcm_maps(image, {3, 3}, {four_directions(3)}), mentions("does not fit"));
  CHECK_THROWS_WITH(glcm_maps(image, {4, 3}), mentions("odd"));
  CHECK_THROWS_WITH(glcm_maps(image, {129, 3}), mentions("127"));
}
