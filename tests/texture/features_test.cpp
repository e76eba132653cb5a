#include "blemish/texture/features.hpp"

#include <set>

#include "blemish/region/algebra.hpp"
#include "blemish/region/mask.hpp"
#include "support/catch.hpp"

using namespace blemish;

TEST_CASE("features have the same distinct names and finite values at any size") {
  const Features usual = texture_features(cv::Mat1b(40, 40, 7));
  CHECK(std::set(usual.names.begin(), usual.names.end()).size() == usual.size());
  for (const cv::Size size : {cv::Size{1, 1}, {7, 1}, {2, 9}, {67, 45}}) {
    cv::Mat1b image{size};
    cv::RNG{1}.fill(image, cv::RNG::UNIFORM, 0, 256);
    const Features features = texture_features(image);
    CHECK(features.names == usual.names);
    CHECK(cv::checkRange(features.values));
  }
}

TEST_CASE("pixels outside the region have no effect on features") {
  cv::Mat1b image(50, 60);
  cv::RNG{2}.fill(image, cv::RNG::UNIFORM, 0, 256);
  const Region part = Region{cv::Rect{5, 4, 45, 40}} - Region{cv::Rect{20, 0, 9, 25}};
  const Features before = texture_features(image, {}, part);
  image.setTo(3, ~to_mask(part, image.size()));
  CHECK(texture_features(image, {}, part).values == before.values);
}
