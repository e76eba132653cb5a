#include "blemish/inspect/evaluate.hpp"
#include "blemish/shade/limits.hpp"
#include "shade/tiles.hpp"
#include "support/catch.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

/// So many values of D, spread evenly over a range.
struct Batch {
  int count;
  double low;
  double high;
};

std::vector<double> draw_batches(const std::vector<Batch>& batches, std::uint64_t seed) {
  cv::RNG random{seed << 20};
  std::vector<double> values;
  for (const auto& [count, low, high] : batches) {
    for (int index = 0; index < count; ++index) values.push_back(random.uniform(low, high));
  }
  return values;
}

TEST_CASE("k-means invents no grade, and finds rare ones") {
  using Counts = std::array<int, 4>;  // None, slight, large, and of another product.
  const Counts counts =
      GENERATE(Counts{30, 30, 30, 0}, Counts{90, 8, 2, 0}, Counts{100, 0, 0, 0},
               Counts{50, 50, 0, 0}, Counts{50, 0, 50, 0}, Counts{0, 50, 50, 0},
               Counts{0, 0, 40, 0}, Counts{0, 40, 0, 0}, Counts{49, 2, 49, 0},
               Counts{30, 30, 30, 3}, Counts{1, 1, 1, 0}, Counts{3, 0, 0, 0}, Counts{});
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const auto [none, slight, large, other] = counts;
    const ShadeLimits limits =
        fit_shade_limits(
            draw_batches({{none, 0, 0.15}, {slight, 0.5, 0.75}, {large, 1.5, 2}, {other, 5, 20}},
                         seed))
            .limits;
    CAPTURE(counts, seed, limits.slight, limits.large);
    CHECK(
        (limits.slight > 0.15 && limits.slight < 0.5 && limits.large > 0.75 && limits.large < 1.5));
  }
}

TEST_CASE("limits lie midway between groups that the defaults would cut") {
  const auto [scale, slight, large] =
      GENERATE(table<double, double, double>({{0.55, 0.22, 0.66}, {1.4, 0.56, 1.68}}));
  const FittedLimits fitted =
      fit_shade_limits({0.1 * scale, 0.1 * scale, 0.7 * scale, 0.7 * scale, 1.7 * scale});
  CHECK((fitted.slight_is_fitted && fitted.large_is_fitted));
  CHECK(fitted.limits.slight == Approx(slight));
  CHECK(fitted.limits.large == Approx(large));
}

TEST_CASE("tiles that form no groups leave the default limits, above the noise") {
  for (const std::vector<double>& batch : {draw_batches({{300, 0, 1}}, 1), std::vector(9, 0.0)}) {
    const FittedLimits fitted = fit_shade_limits(batch);
    CHECK(!(fitted.slight_is_fitted || fitted.large_is_fitted));
    CHECK(fitted.limits.large == ShadeLimits{}.large);
  }
  CHECK(fit_shade_limits({}, 0.5).limits.slight == 0.75);
  CHECK(ShadeLimits{}.grade(NAN) == Grade::large);
}

TEST_CASE("copies of the master are all none") {
  const cv::Mat image = photograph(face_of(Print::veins, 1));
  const Inspector inspector{
      teach_tiles({tile_sample(image), tile_sample(image, "a"), tile_sample(image, "b")})};
  CHECK(inspector.inspect(image).label == "none");
  CHECK(shade_of(inspector, image).difference.d() < 0.01);
}

TEST_CASE("a stray master is left out, and two unlike ones are refused") {
  const auto master = [](std::uint64_t seed, double lighter) {
    return tile_sample(photograph(face_of(Print::plain, seed) + cv::Scalar{lighter}));
  };
  const Recipe recipe = teach_tiles({master(1, 0), master(2, GENERATE(2.0, 5.0)), master(3, 0)});
  CHECK(std::ranges::any_of(recipe.teaching.notes, [](const std::string& note) {
    return note.find("left out") != std::string::npos;
  }));
  CHECK(shade_of(Inspector{recipe}, master(4, 0).load().image).difference.d() < 0.1);
  CHECK_THROWS_WITH(teach_tiles({master(1, 0), master(2, 5)}), mentions("not of one shade"));
  CHECK_THROWS_WITH(teach_tiles({tile_sample(master(1, 0).load().image, "other")}),
                    mentions("master"));
}

TEST_CASE("one recipe holds several products, each with limits that can be set") {
  const auto tile = [](Print print, std::uint64_t seed, double redder) {
    return photograph(face_of(print, seed) + cv::Scalar{0, redder, 0}, {.seed = seed});
  };
  std::vector<Sample> samples{tile_sample(tile(Print::veins, 1, 0), "good", "stone/Öl 1.5"),
                              tile_sample(tile(Print::clouds, 2, 0), "good", "stone/cloud"),
                              tile_sample(tile(Print::plain, 3, 0), "good", "plain")};
  for (const double redder : {0.0, 0.1, 0.6, 0.65, 1.6, 1.7}) {
    samples.push_back(tile_sample(tile(Print::veins, samples.size() + 1, redder), "production"));
  }
  const ScratchFolder folder;
  const Recipe taught = teach_tiles(samples);
  taught.save(folder / "tiles.blemish");
  Recipe recipe = Recipe::load(folder / "tiles.blemish");
  const auto shade = [&](Print print, double redder) {
    return shade_of(Inspector{recipe}, tile(print, 50, redder));
  };
  CHECK(shade(Print::veins, 1).difference.d() ==
        shade_of(Inspector{taught}, tile(Print::veins, 50, 1)).difference.d());
  CHECK(shade(Print::veins, 3).product == "stone/Öl 1.5");
  CHECK(shade(Print::clouds, 3).product == "stone/cloud");
  CHECK(shade(Print::plain, 3).product == "plain");
  // The texture class shares its limits.
  CHECK(shade(Print::clouds, 1.5).grade() == Grade::large);
  CHECK(shade(Print::plain, 1.5).grade() == Grade::slight);

  recipe.set("shade.stone/Öl 1.5.large_limit", "9");
  CHECK(shade(Print::veins, 3).grade() == Grade::slight);
  CHECK(shade(Print::plain, 3).grade() == Grade::large);
  recipe.set("shade.product", "plain");
  CHECK(Inspector{recipe}.inspect(tile(Print::veins, 50, 0)).verdict == Verdict::fail);
  CHECK_THROWS_WITH(recipe.set("shade.product", "plane"), mentions("did you mean 'plain'"));
}

TEST_CASE("a network can name the product, and add to DC and DT") {
  const auto tile = [](Print print, std::uint64_t seed, double redder = 0) {
    const cv::Mat3f face = generate_face({.seed = seed, .size = {96, 96}, .print = print});
    return photograph(face + cv::Scalar{0, redder, 0}, {.seed = seed});
  };
  TeachOptions options{.method = Method::shade,
                       .backbone = ModelFile::from_bytes(tiny_backbone_onnx())};
  options.factories.engines = reference_engines();
  std::vector<Sample> samples;
  for (std::uint64_t seed = 1; seed <= 4; ++seed)
    samples.push_back(tile_sample(tile(Print::plain, seed), "good", "plain"));
  CHECK_THROWS_WITH(teach(samples, options), mentions("only product"));
  for (std::uint64_t seed = 5; seed <= 8; ++seed)
    samples.push_back(tile_sample(tile(Print::clouds, seed), "good", "cloud"));
  const ScratchFolder folder;
  teach(samples, options).save(folder / "tiles.blemish");
  Recipe recipe = Recipe::load(folder / "tiles.blemish");
  const Inspector naming{recipe, options.factories};
  CHECK(shade_of(naming, tile(Print::clouds, 20)).product == "cloud");
  CHECK(shade_of(naming, tile(Print::plain, 21, 3)).grade() == Grade::large);
  CHECK(!naming.inspect(tile(Print::plain, 21)).engine.empty());

  recipe.set("shade.product", "plain");
  const Shade classic = shade_of(Inspector{recipe, options.factories}, tile(Print::clouds, 20));
  recipe.set("shade.network_differences", "true");
  const Shade learned = shade_of(Inspector{recipe, options.factories}, tile(Print::clouds, 20));
  CHECK(learned.difference.dc > classic.difference.dc + 1);
  CHECK(learned.difference.dt() > classic.difference.dt() + 1);
}

TEST_CASE("slight passes unless a rule says otherwise, and the evaluation follows that") {
  const auto tile = [](double redder, const char* label) {
    return tile_sample(photograph(face_of(Print::plain, 2) + cv::Scalar{0, redder, 0}), label);
  };
  const std::vector<Sample> tests{tile(0, "good"), tile(0.1, "none"), tile(1, "slight"),
                                  tile(3, "large")};
  const bool strict = GENERATE(false, true);
  const Inspector inspector{teach_tiles(
      {tile(0, "good")}, strict ? Settings{{"rules.slight.ignore", "false"}} : Settings{})};
  const Evaluation evaluation = evaluate(inspector, tests);
  CHECK(evaluation.outcomes[2].verdict == (strict ? Verdict::fail : Verdict::pass));
  CHECK(evaluation.accuracy.count == 4);
  CHECK(evaluation.escapes.total == (strict ? 2 : 1));
  CHECK(evaluation.escapes.count + evaluation.false_rejects.count == 0);

  Recipe looser = inspector.recipe();
  looser.set("limit", "2");
  CHECK(Inspector{looser}.inspect(tests[3].load().image).label == "slight");
}

}  // namespace
}  // namespace blemish
