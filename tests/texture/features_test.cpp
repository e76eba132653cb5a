#include "blemish/texture/features.hpp"

#include <set>

#include "texture/samples.hpp"

using namespace blemish;

namespace {

const FeatureOptions every_family{
    .gabor = true, .gabor_scales = 2, .hog = true, .fourier = true, .multifractal = true};

bool same_maps(const FeatureMaps& a, const FeatureMaps& b) {
  return std::ranges::equal(a.values, b.values,
                            [](const cv::Mat& p, const cv::Mat& q) { return gap(p, q) == 0; });
}

}  // namespace

TEST_CASE("features have the same distinct names and finite values at any size") {
  const Features usual = texture_features(cv::Mat1b::zeros(40, 40), every_family);
  CHECK(std::set(usual.names.begin(), usual.names.end()).size() == usual.size());
  CHECK(cv::checkRange(usual.values));
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  for (const cv::Size size : {cv::Size{1, 1}, {7, 1}, {2, 9}, {67, 45}}) {
    const cv::Mat image = noise_image(size, depth);
    const Features features = texture_features(image, every_family);
    CHECK(features.names == usual.names);
    CHECK(cv::checkRange(features.values));
    for (const cv::Mat1f& map : texture_maps(image, {9, 9}, every_family).values) {
      CHECK((map.size() == size && cv::checkRange(map)));
    }
  }
}

TEST_CASE("a view, a box and a copy give the same features") {
  const cv::Mat image = noise_image({60, 50}, CV_8U);
  const cv::Rect box{9, 7, 33, 30};
  const Features copy = texture_features(image(box).clone(), every_family);
  CHECK(texture_features(image(box), every_family).values == copy.values);
  CHECK(texture_features(image, every_family, box).values == copy.values);

  FeatureMaps placed = texture_maps(image, {9, 9}, every_family, box);
  for (cv::Mat1f& map : placed.values) {
    CHECK(cv::countNonZero(map) == cv::countNonZero(map(box)));
    map = map(box);
  }
  CHECK(same_maps(placed, texture_maps(image(box).clone(), {9, 9}, every_family)));
}

TEST_CASE("pixels outside the region have no effect, even if they are NaN") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  cv::Mat image = noise_image({61, 51}, depth);
  const cv::Mat1b mask = ring_mask(image.size());
  const Region part = from_mask(mask);
  const Features features = texture_features(image, every_family, part);
  const FeatureMaps maps = texture_maps(image, {9, 9}, every_family, part);
  image.setTo(depth == CV_32F ? std::nan("") : 0, ~mask);
  CHECK(texture_features(image, every_family, part).values == features.values);
  CHECK(same_maps(texture_maps(image, {9, 9}, every_family, part), maps));
}

TEST_CASE("a thin or scattered region gives finite features") {
  const Region diagonal = from_mask(cv::Mat1b::eye(40, 40));
  const Region corners{std::vector<Run>{{0, 0, 1}, {39, 39, 40}}};
  for (const Region& region : {diagonal, corners}) {
    const cv::Mat image = noise_image({40, 40}, CV_16U);
    CHECK(cv::checkRange(texture_features(image, every_family, region).values));
  }
}

TEST_CASE("features do not depend on the number of threads") {
  const cv::Mat image = noise_image({1000, 300}, CV_8U);
  const int threads = cv::getNumThreads();
  cv::setNumThreads(1);
  const Features alone = texture_features(image, every_family);
  cv::setNumThreads(2);
  CHECK(texture_features(image, every_family).values == alone.values);
  cv::setNumThreads(threads);
}

TEST_CASE("settings pick the families") {
  FeatureOptions options;
  OptionTable{options}.set(
      {{"glcm", "false"}, {"lbp", "false"}, {"wavelet", "Haar"}, {"wavelet_levels", "1"}});
  const Features features = texture_features(grating({8, 8}, 2, 0), options);
  CHECK(features.size() == 9);
  CHECK(features["wavelet.level1.vertical.rms"] == Approx(40));
  CHECK_THROWS_WITH(features["wavelet.level1.vertical.rsm"], mentions("vertical.rms'?"));
  options.wavelets = false;
  CHECK_THROWS_WITH(texture_features(pinned_image(), options), mentions("no family"));
}

TEST_CASE("input that has no features is refused") {
  cv::Mat1f image(9, 9, 1);
  CHECK_THROWS_WITH(texture_features(image, {}, cv::Rect{9, 0, 5, 5}), mentions("no pixel"));
  CHECK_THROWS_WITH(texture_features(image, {.glcm_levels = 1}), mentions("glcm_levels"));
  CHECK_THROWS_WITH(texture_features(cv::Mat3b(9, 9)), mentions("3 channels"));
  CHECK_THROWS_WITH(texture_features(cv::Mat{}), mentions("empty"));
  image(8, 8) = std::nanf("");
  CHECK_THROWS_WITH(texture_features(image), mentions("NaN"));
}
