#include <limits>

#include "blemish/nn/preprocess.hpp"
#include "support/catch.hpp"
#include "support/networks.hpp"

namespace blemish {
namespace {

cv::Mat noise_image(cv::Size size, int type = CV_8UC3) {
  cv::Mat image(size, type);
  cv::RNG(7).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

double map_difference(const std::vector<FeatureMap>& one, const std::vector<FeatureMap>& other) {
  return std::max(cv::norm(one.at(0).rows, other.at(0).rows, cv::NORM_INF),
                  cv::norm(one.at(1).rows, other.at(1).rows, cv::NORM_INF));
}

TEST_CASE("Shrinking keeps the weight of a thin scratch") {
  // Also where the other axis grows, and in an image so large that threads share it.
  const int rows = GENERATE(64, 3, 20'000);
  const cv::Mat1b image(rows, 64, 200);
  image.col(8) = 100;
  const cv::Mat1f small = 255 * fit_image(image, {.size = {8, 8}});
  for (int y = 0; y < 8; ++y) {
    CHECK(small(y, 1) == Approx(187.5).margin(0.01));
    CHECK(small(y, 0) == Approx(200).margin(0.01));
  }
}

TEST_CASE("Shrinking gives what OpenCV gives on floats") {
  cv::RNG random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const int type = CV_MAKETYPE((std::array{CV_8U, CV_16U, CV_32F}[trial % 3]), 1 + trial % 4);
    const cv::Mat view =
        noise_image({50, 50}, type)({3, 2, random.uniform(1, 40), random.uniform(1, 40)});
    const cv::Size size{random.uniform(0, view.cols) + 1, random.uniform(0, view.rows) + 1};
    cv::Mat expected;
    view.convertTo(expected, CV_32F, 0.5);
    cv::resize(expected, expected, size, 0, 0, cv::INTER_AREA);
    REQUIRE(cv::norm(shrink(view, size, 0.5), expected, cv::NORM_INF) < 1e-3);
  }
}

TEST_CASE("Padding keeps proportions") {
  const cv::Mat1f fitted = fit_image(cv::Mat1b(10, 40, 255), {{8, 8}, Resize::pad});
  REQUIRE(fitted.size() == cv::Size{8, 8});
  CHECK(cv::sum(fitted)[0] == Approx(16));
  CHECK(cv::sum(fitted.rowRange(3, 5))[0] == Approx(16));
}

TEST_CASE("A full scale is never guessed") {
  const InputFacts twelve_bits{.size = {2, 2}, .full_scale_16u = 4095};
  CHECK(cv::mean(fit_image(cv::Mat1w(2, 2, 819), twelve_bits))[0] == Approx(0.2));
  CHECK_NOTHROW(fit_image(cv::Mat1w(2, 2, 65535), {.size = {2, 2}, .full_scale_16u = 65535}));
  CHECK_THROWS_AS(fit_image(cv::Mat1w(2, 2, 819), {.size = {2, 2}}), Uninspectable);
  CHECK_THROWS_AS(fit_image(cv::Mat1w(2, 2, 30'000), twelve_bits), Uninspectable);
  CHECK_THROWS_AS(fit_image(cv::Mat1f(2, 2, 200), twelve_bits), Uninspectable);
  CHECK_THROWS_AS(fit_image(cv::Mat1f(2, 2, std::numeric_limits<float>::quiet_NaN()), twelve_bits),
                  Uninspectable);
}

TEST_CASE("A crop is a square about its candidate, inside the image") {
  CHECK(crop_box({100, 100, 4, 2}, {400, 300}, {}) == cv::Rect{70, 69, 64, 64});
  CHECK(crop_box({100, 100, 100, 2}, {400, 300}, {}) == cv::Rect{84, 35, 132, 132});
  CHECK(crop_box({398, 0, 2, 2}, {400, 300}, {}) == cv::Rect{336, 0, 64, 64});
  cv::RNG random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const cv::Rect image{0, 0, random.uniform(1, 200), random.uniform(1, 200)};
    const auto corner = [&] { return cv::Point(random(image.width), random(image.height)); };
    const cv::Rect box = cv::Rect{corner(), corner()} + cv::Size{1, 1};
    const cv::Rect crop = crop_box(box, image.size(), {random.uniform(0, 9), 20});
    REQUIRE(((crop & image) == crop && (crop & box) == box));
  }
}

TEST_CASE("A backbone's rows are its positions") {
  const Backbone backbone = tiny_backbone();
  CHECK(backbone.stages() == std::vector<Stage>{{"fine", 4, 16}, {"coarse", 8, 24}});
  const std::vector images{noise_image({40, 24})};
  const Tensor planes = backbone.model().run(images, cv::Size{40, 24}).at(0).at(0);
  const FeatureMap map = backbone.crop_maps(images, cv::Size{40, 24}).at(0).at(0);
  REQUIRE(map.grid == cv::Size{10, 6});
  CHECK(cv::norm(cv::Mat1f(planes.values).reshape(1, 16).t(), map.rows) == 0);
  CHECK(cv::norm(backbone.maps(images[0], bounds(images[0])).at(0).rows, map.rows) == 0);
}

TEST_CASE("Tiles with a margin join to the maps of the whole image") {
  const Backbone backbone = tiny_backbone();
  const cv::Mat image = noise_image({203, 101});
  const Margins margins{.margin_px = 8, .mirror_px = GENERATE(0, 8)};
  const std::vector<FeatureMap> whole = backbone.maps(image, bounds(image), margins);
  REQUIRE(whole[0].grid == cv::Size{51, 26});

  std::vector<FeatureMap> joined = whole;
  for (FeatureMap& map : joined) map.rows = cv::Mat1f(map.rows.size(), -1.0F);
  const Tiling tiles = backbone.tiling(bounds(image), GENERATE(20, 64, 200));
  backbone.for_each_tile(image, tiles, margins, [&](int tile, const std::vector<FeatureMap>& maps) {
    for (std::size_t stage = 0; stage < maps.size(); ++stage) {
      const int stride = backbone.stages()[stage].stride;
      const auto as_image = [&](const FeatureMap& map) {
        return cv::Mat{map.rows}.reshape(map.rows.cols, map.grid.height);
      };
      as_image(maps[stage])
          .copyTo(as_image(joined[stage])({tiles[tile].tl() / stride, maps[stage].grid}));
    }
  });
  CHECK(tiles.count() > 1);
  CHECK(map_difference(joined, whole) == 0);
}

TEST_CASE("Maps do not depend on the pixel type, nor on what lies outside a view") {
  Settings facts = tiny_facts();
  facts["full_scale_16u"] = "4080";
  const Backbone backbone{
      Model{ModelFile::from_bytes(tiny_backbone_onnx(facts)), reference_engines()}};
  const cv::Mat view = noise_image({60, 60}, CV_8UC1)({10, 10, 21, 30});
  const auto maps = [&](const cv::Mat& image) {
    return backbone.maps(image, bounds(image), {.mirror_px = 8});
  };
  std::array<cv::Mat, 5> forms{view.clone()};
  view.convertTo(forms[1], CV_16U, 16);
  view.convertTo(forms[2], CV_32F, 1.0 / 255);
  cv::cvtColor(view, forms[3], cv::COLOR_GRAY2BGR);
  cv::cvtColor(view, forms[4], cv::COLOR_GRAY2BGRA);
  for (const cv::Mat& form : forms) CHECK(map_difference(maps(form), maps(view)) < 1e-4);
}

TEST_CASE("A backbone is saved whole, and tells its stages without an engine") {
  const Backbone backbone = tiny_backbone();
  Arrays arrays;
  backbone.save(arrays, "net");
  CHECK(Backbone::load(arrays, "net", Engines::reading_only()).stages() == backbone.stages());
  const cv::Mat image = noise_image({16, 16});
  CHECK(map_difference(Backbone::load(arrays, "net", reference_engines()).maps(image, {0, 0, 9, 9}),
                       backbone.maps(image, {0, 0, 9, 9})) == 0);
  arrays["net.stages"].at<float>(0, 1) = 17;
  CHECK_THROWS_WITH(Backbone::load(arrays, "net", reference_engines()), mentions("does not fit"));
  CHECK_THROWS_WITH(backbone.maps(image, {8, 8, 9, 9}), mentions("within the image"));
  CHECK_THROWS_WITH(
      Backbone(Model{ModelFile::from_bytes(tiny_classifier_onnx()), reference_engines()}),
      mentions("no backbone"));
}

}  // namespace
}  // namespace blemish
