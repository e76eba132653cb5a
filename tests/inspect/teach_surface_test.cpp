#include <numeric>

#include "blemish/inspect/calibration.hpp"
#include "blemish/inspect/teach.hpp"
#include "support/catch.hpp"
#include "support/surfaces.hpp"

namespace blemish {
namespace {

const TeachOptions as_surface{.method = Method::surface};

cv::Mat1b plain_part(int seed) { return surfaces::noisy({96, 96}, 150, 4, seed); }

std::vector<Sample> good_parts(int count, const std::function<cv::Mat(int)>& make = plain_part) {
  std::vector<Sample> samples;
  for (int seed = 1; seed <= count; ++seed) {
    samples.push_back({text("part", seed), "good", [=] { return MarkedImage{make(seed)}; }});
  }
  return samples;
}

std::string notes_of(const Recipe& recipe) {
  return std::accumulate(recipe.teaching.notes.begin(), recipe.teaching.notes.end(), std::string{});
}

TEST_CASE("few good scores give a limit above them all") {
  CHECK(calibrate_limit({1, 2, 3, 4}, 0.01).limit >= 4);
  CHECK(calibrate_limit({1, 2, 3, 4}, 0.1).limit >= 4);
  CHECK(calibrate_limit({1, 2, 3, 4}, 0.01).outliers.empty());
  CHECK(samples_needed(0.01) == 299);
  CHECK_THROWS(calibrate_limit({1, std::nan("")}, 0.01));
}

TEST_CASE("many Gumbel scores give that distribution's quantile") {
  std::vector<double> scores(5000);
  cv::RNG rng{1};
  for (double& score : scores) score = 1 - 0.1 * std::log(-std::log(rng.uniform(0.0, 1.0)));
  CHECK(calibrate_limit(scores, 0.05).limit ==
        Approx(1 - 0.1 * std::log(-std::log(0.95))).margin(0.02));
}

TEST_CASE("teaching says what its sample count cannot show") {
  const Recipe recipe =
      teach(good_parts(4), {.method = Method::surface, .false_reject_rate = 0.001});
  CHECK_THAT(notes_of(recipe), mentions("4 good images cannot show 0.1%"));
}

TEST_CASE("a taught recipe keeps its false-reject rate on new parts, and sees fainter defects") {
  const Inspector taught{teach(good_parts(40), as_surface)};
  int rejected = 0;
  for (int seed = 100; seed < 300; ++seed)
    rejected += taught.inspect(plain_part(seed)).verdict != Verdict::pass ? 1 : 0;
  CHECK(rejected <= 6);
  CHECK(taught.recipe().options.limit < 1);
  CHECK(taught.inspect(surfaces::noisy({96, 96}, 150, 9)).verdict == Verdict::fail);
  CHECK(taught.inspect(plain_part(100) / 3).verdict == Verdict::uninspectable);
}

TEST_CASE("a defective or repeated image among the good ones is named, and moves no limit") {
  const Recipe recipe = teach(good_parts(12,
                                         [](int seed) {
                                           cv::Mat1b image = plain_part(std::min(seed, 11));
                                           if (seed == 5) image({40, 40, 6, 6}) = 60;
                                           return image;
                                         }),
                              as_surface);
  CHECK_THAT(notes_of(recipe), mentions("part5 scores") && mentions("part12 was left out"));
  CHECK(recipe.options.limit < 1.2);
}

TEST_CASE("a taught part must be there, and whole") {
  const Region whole{cv::Rect{60, 50, 360, 300}};
  const Inspector taught{
      teach(good_parts(4, [&](int seed) { return surfaces::on_conveyor(whole, 180, 40, seed); }),
            as_surface)};
  CHECK(taught.inspect(surfaces::on_conveyor(whole, 180, 40, 9)).verdict == Verdict::pass);
  CHECK_THAT(taught.inspect(surfaces::on_conveyor({}, 180, 120)).reason, mentions("no part"));
  CHECK_THAT(taught.inspect(surfaces::on_conveyor(whole & cv::Rect{0, 0, 330, 400})).reason,
             mentions("area"));
}

TEST_CASE("a small or faint part is found when taught") {
  const auto [part, conveyor] = GENERATE(std::pair{cv::Rect{200, 150, 90, 60}, 30},
                                         std::pair{cv::Rect{60, 50, 360, 300}, 140});
  const auto scene = [whole = Region{part}, level = conveyor](int seed) {
    return surfaces::on_conveyor(whole, 180, level, seed);
  };
  const Inspector taught{teach(good_parts(6, scene), as_surface)};
  CHECK(taught.inspect(scene(9)).verdict == Verdict::pass);
  const cv::Mat spotted = scene(9);
  surfaces::shift(spotted, surfaces::spot({240, 180}, 3), -15);
  CHECK(surfaces::names(taught.inspect(spotted)) == "spot");
}

TEST_CASE("good images that all look defective are refused") {
  const auto with_edges = [](int seed) {
    return surfaces::on_conveyor(Region{cv::Rect{200, 150, 90, 60}}, 180, 30, seed);
  };
  TeachOptions options = as_surface;
  options.start.set("part.background", "none");
  CHECK_THROWS_WITH(teach(good_parts(4, with_edges), options), mentions("all look defective"));
}

TEST_CASE("masks choose the offset that draws them") {
  // The masks take in a faint skirt, which an outline at half the depth leaves out.
  const Region skirt = surfaces::spot({48, 48}, 6);
  const auto defective = [&](int seed) {
    const cv::Mat1b image = surfaces::noisy({96, 96}, 150, 1, seed);
    surfaces::shift(image, skirt, -20);
    surfaces::shift(image, surfaces::spot({48, 48}, 3), -70);
    return MarkedImage{image, {{"spot", skirt}}};
  };
  std::vector<Sample> samples = good_parts(6, [](int seed) {
    return surfaces::noisy({96, 96}, 150, 1, seed);
  });
  const Inspector without{teach(samples, as_surface)};
  samples.push_back({"marked", "spot", [&] { return defective(50); }, true});
  const Inspector with{teach(samples, as_surface)};
  const auto overlap_of = [&](const Inspector& inspector) {
    return surfaces::iou(inspector.inspect(defective(51).image).defects.at(0).region, skirt);
  };
  CHECK_THAT(notes_of(with.recipe()), mentions("draw the masks best"));
  CHECK(overlap_of(with) > 0.9);
  CHECK(overlap_of(with) >= overlap_of(without));
}

TEST_CASE("2,000 images give a small recipe, with progress that can cancel") {
  const auto samples = good_parts(2000, [](int seed) {
    return surfaces::noisy({32, 32}, 150, 4, seed);
  });
  const Recipe recipe = teach(samples, as_surface);
  CHECK(recipe.detectors.at(0).arrays.at("units").size() ==
        teach(good_parts(2), as_surface).detectors.at(0).arrays.at("units").size());
  int calls = 0;
  CHECK_THROWS_AS(teach(samples, as_surface, [&](auto...) { return ++calls < 3; }), Cancelled);
  CHECK(calls == 3);
}

TEST_CASE("one good image is too few") {
  CHECK_THROWS_WITH(teach(good_parts(1), as_surface), mentions("at least 2"));
}

}  // namespace
}  // namespace blemish
