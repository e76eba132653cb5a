#include <algorithm>
#include <atomic>

#include "blemish/detect/texture.hpp"
#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/synth/fabric.hpp"
#include "support/catch.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

const cv::Size cutting{128, 128};

TeachOptions with_backbone(const Engines& engines = reference_engines()) {
  TeachOptions options{.backbone = ModelFile::from_bytes(tiny_backbone_onnx())};
  options.factories.engines = engines;
  return options;
}

const Recipe& cloth_with_backbone() {
  static const Recipe recipe = teach(generate_fabrics(16, {.size = cutting}), with_backbone());
  return recipe;
}

Report inspect_cutting(const Recipe& recipe, const cv::Mat& image,
                       const Engines& engines = reference_engines()) {
  return Inspector{recipe, with_backbone(engines).factories}.inspect(image);
}

cv::Mat1f map_with_backbone(const Frame& frame) {
  return TextureDetector::load(cloth_with_backbone().detectors.front(), reference_engines())
      .detect(frame, {1})
      .map.scores;
}

/// Runs the tiny backbone, and lets `alter` change its coarse map.
Engines engines_that(const std::function<void(const Tensor& input, Tensor& coarse)>& alter) {
  return Engines{{stand_in_engine([alter](const Onnx&, const Tensor& input) {
    const Tensor fine = reference_layer(reference_layer(input, tiny_kernel(0)), tiny_kernel(1));
    Tensor coarse = reference_layer(fine, tiny_kernel(2));
    alter(input, coarse);
    return std::vector{fine, coarse};
  })}};
}

TEST_CASE("resampling is exact on a plane, and holds its last values beyond the points") {
  const texture::Lattice from{{4, 3}, 16, {2, 6}};
  const texture::Lattice to = texture::Lattice::of_squares({0, 1, 15, 11}, 4);
  const auto plane = [](const texture::Lattice& lattice) {
    cv::Mat1f rows(lattice.size.area(), 2);
    for (int row = 0; row < rows.rows; ++row) {
      const cv::Point2d at =
          lattice.first_px + lattice.step_px * cv::Point2d(cv::Point{row % lattice.size.width,
                                                                     row / lattice.size.width});
      rows(row, 0) = static_cast<float>(std::min(at.x, 50.0));
      rows(row, 1) = static_cast<float>(3 * std::min(at.y, 38.0)) - rows(row, 0);
    }
    return rows;
  };
  CHECK(cv::norm(resample(plane(from), from, to), plane(to), cv::NORM_INF) < 1e-4);
}

TEST_CASE("strangeness counts in units of its own spread, and never lowers a score") {
  // The spreads are 1.4826 times 0.1 and 0.02.
  const auto blend = texture::Blend::fit({0.9, 1, 1.1}, 0.08, {0.18, 0.2, 0.22});
  CHECK(std::abs(blend(1, 0.2F) - 1.14826) < 1e-5);
  CHECK(std::abs(blend(1, 0.3F) - 1.64826) < 1e-5);
  CHECK(std::abs(blend(0, 0.4F) - 2) < 1e-5);
  CHECK(blend(3, 0) == 3);
}

TEST_CASE("lifting keeps the peak and the sharp scores, and leaves no halo") {
  cv::Mat1f sharp(60, 60, 0.8F);
  sharp(20, 22) = 3;
  sharp(50, 50) = 2.5F;
  const cv::Mat1f blurred =
      sharp + cv::Mat1f(to_mask(Region{cv::Rect{10, 10, 20, 20}}, sharp.size()) & 9);
  const cv::Mat1f lifted = texture::lift_peaks(sharp, blurred, {2, 2, 56, 56});
  CHECK(std::abs(lifted(20, 22) - 12) < 1e-4);
  CHECK(lifted(50, 50) >= 2.5F);
  CHECK(cv::countNonZero(lifted > 1) == 2);
}

TEST_CASE("with a backbone, sound fabric passes and flaws are found in place") {
  for (std::uint64_t seed = 100; seed < 104; ++seed) {
    const FabricOptions sound{.seed = seed, .size = cutting};
    CHECK(inspect_cutting(cloth_with_backbone(), generate_fabric(sound).image).verdict ==
          Verdict::pass);
    for (const FabricFlaw kind : {FabricFlaw::hole, FabricFlaw::knot, FabricFlaw::fuzz}) {
      CAPTURE(seed, kind);
      const MarkedImage piece =
          generate_fabric({.seed = seed, .size = cutting, .defects = {{kind}}});
      const Report report = inspect_cutting(cloth_with_backbone(), piece.image);
      REQUIRE(report.verdict == Verdict::fail);
      const Region& mark = piece.marks.front().region;
      CHECK(!(report.defects.front().region & mark).empty());
      CHECK(report.defects.front().region.area_px() < 10 * mark.area_px());
    }
  }
}

TEST_CASE("what only the backbone sees fails the part, where it sees it") {
  const cv::Point place{96, 32};
  const Engines alarmed = engines_that([&](const Tensor&, Tensor& coarse) {
    const cv::Point at = place * static_cast<int>(coarse.shape[3]) / cutting.width;
    coarse.values[at.y * coarse.shape[3] + at.x] = 1000;
  });
  const cv::Mat image = generate_fabric({.seed = 100, .size = cutting}).image;
  const Report report = inspect_cutting(cloth_with_backbone(), image, alarmed);
  REQUIRE(report.defects.size() == 1);
  CHECK(report.defects.front().region.contains(place));
  CHECK(report.defects.front().region.area_px() < 32 * 32);
}

TEST_CASE("the network sees every pixel of a larger part, in tiles of the taught size") {
  std::atomic<bool> other_size = false;
  std::atomic<int> marked_tiles = 0;
  const Engines watched = engines_that([&](const Tensor& input, Tensor&) {
    const std::int64_t side = input.shape[3];
    if (input.shape[2] != side || (side != 128 && side != 64 && side != 32)) other_size = true;
    if (side == 128 && std::ranges::max(input.values) > 7) ++marked_tiles;
  });
  const TextureDetector detector =
      TextureDetector::load(cloth_with_backbone().detectors.front(), watched);
  const cv::Mat cloth = generate_fabric({.seed = 100, .size = {397, 131}}).image;
  for (const cv::Point at : {cv::Point{0, 0}, {255, 64}, {256, 64}, {396, 130}}) {
    cv::Mat1f image = cloth;
    image(at) = 1e4;  // A glint, far beyond what a network takes.
    marked_tiles = 0;
    std::ignore = detector.detect(make_frame(image), {1});
    CHECK(marked_tiles > 0);
  }
  CHECK(!other_size);
}

TEST_CASE("the limit comes from memories that have not seen the image") {
  // Every patch of so few images is remembered, so under their own memory none is strange.
  const Arrays& arrays = cloth_with_backbone().detectors.front().arrays;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a throw fails the test.
  const auto patches = texture::PatchModel::load(arrays, reference_engines()).value();
  const auto strangest = [&](std::uint64_t seed) {
    const Frame frame = make_frame(generate_fabric({.seed = seed, .size = cutting}).image);
    const texture::Window window = texture::windows_over(frame.part.region, {}).front();
    const texture::Patches seen = patches.reader.read(frame, frame.part.region, window, 128);
    return cv::norm(strangeness(patches.memory, seen, window), cv::NORM_INF);
  };
  CHECK(strangest(1) < 0.1 * patches.with_sound.strange_floor);
  CHECK(std::abs(strangest(100) / patches.with_sound.strange_floor - 1) < 0.3);
}

TEST_CASE("the map with a backbone depends on neither threads nor pixels off the part") {
  Frame frame = make_frame(generate_fabric({.seed = 100, .size = {403, 90}}).image);
  frame.part.region = Region{cv::Rect{9, 5, 390, 80}} - translate(disc(20), {200, 0});
  const cv::Mat1f before = map_with_backbone(frame);
  frame.grey.setTo(255, ~to_mask(frame.part.region, frame.grey.size()));
  const int threads = cv::getNumThreads();
  cv::setNumThreads(threads > 1 ? 1 : 3);
  CHECK(cv::norm(map_with_backbone(frame), before) == 0);
  cv::setNumThreads(threads);
  for (const cv::Size size : {cv::Size{1, 1}, {3, 40}}) {
    CHECK(cv::checkRange(map_with_backbone(make_frame(generate_fabric({.size = size}).image))));
  }
}

TEST_CASE("a flaw in a teaching image is not remembered") {
  const FabricOptions flawed{.seed = 77, .size = cutting, .defects = {{FabricFlaw::hole}}};
  std::vector<Sample> samples = generate_fabrics(16, {.size = cutting});
  samples.push_back(generate_fabrics(1, flawed).front());
  samples.back().label = good_label;
  const Recipe recipe = teach(samples, with_backbone());
  CHECK(cv::norm(recipe.detectors.front().arrays.at("patches1"),
                 cloth_with_backbone().detectors.front().arrays.at("patches1")) == 0);
  CHECK(inspect_cutting(recipe, generate_fabric(flawed).image).verdict == Verdict::fail);
}

TEST_CASE("marks teach through a backbone, the file keeps it all, and damage is refused") {
  std::vector<Sample> samples = generate_fabrics(6, {.size = cutting});
  for (const FabricFlaw kind : {FabricFlaw::hole, FabricFlaw::knot}) {
    std::ranges::copy(
        generate_fabrics(2, {.seed = 10 * samples.size(), .size = cutting, .defects = {{kind}}}),
        std::back_inserter(samples));
  }
  TeachOptions options = with_backbone();
  options.method = Method::texture;
  const Recipe recipe = teach(samples, options);
  const ScratchFolder scratch;
  recipe.save(scratch / "cloth.blemish");
  const Recipe reloaded = Recipe::load(scratch / "cloth.blemish");
  CHECK(inspect_cutting(reloaded, generate_fabric({.seed = 200, .size = cutting}).image).verdict ==
        Verdict::pass);
  for (const FabricFlaw kind : {FabricFlaw::hole, FabricFlaw::knot}) {
    const MarkedImage piece = generate_fabric({.seed = 201, .size = cutting, .defects = {{kind}}});
    const Report report = inspect_cutting(reloaded, piece.image);
    REQUIRE(!report.defects.empty());
    CHECK(report.defects.front().class_name == piece.marks.front().class_name);
    CHECK(cv::norm(report.map.scores, inspect_cutting(recipe, piece.image).map.scores) == 0);
  }
  for (const char* name :
       {"blends", "patch_tile", "patches2", "patch_voter0.hidden", "patch_voter3.output"}) {
    CAPTURE(name);
    Step step = recipe.detectors.front();
    step.arrays.at(name) = cv::Mat1f(3, 5, 1.0F);
    CHECK_THROWS_AS(TextureDetector::load(step, reference_engines()), InvalidArgument);
    step.arrays.erase(name);
    CHECK_THROWS_AS(TextureDetector::load(step, reference_engines()), InvalidArgument);
  }
}

TEST_CASE("a backbone that gives NaN, or has no engine, never passes a part") {
  const Engines broken = engines_that([](const Tensor& input, Tensor& coarse) {
    if (input.shape[3] == cutting.width / 2) coarse.values.back() = NAN;
  });
  const cv::Mat image = generate_fabric({.seed = 100, .size = cutting}).image;
  CHECK(inspect_cutting(cloth_with_backbone(), image, broken).verdict == Verdict::uninspectable);
  CHECK_THROWS_AS(teach(generate_fabrics(3, {.size = cutting}), with_backbone(broken)), Error);
  CHECK_THROWS_AS(Inspector{cloth_with_backbone()}, InvalidArgument);
}

TEST_CASE("the backbone can be kept from the detector, but only before teaching") {
  TeachOptions options = with_backbone();
  options.start = start_for(Method::texture);
  options.start.set("texture.use_backbone", "false");
  CHECK(!holds_network(teach(generate_fabrics(3, {.size = cutting}), options).detectors.front()));
  Recipe taught = cloth_with_backbone();
  CHECK_THROWS_WITH(taught.set("texture.use_backbone", "false"), mentions("teach it again"));
}

TEST_CASE("teaching runs the backbone once on each window, and can be cancelled while it does") {
  std::atomic<int> runs = 0;
  const TeachOptions options = with_backbone(engines_that([&](const Tensor& input, Tensor&) {
    if (input.shape[3] == cutting.width) ++runs;
  }));
  std::ignore = teach(generate_fabrics(5, {.size = cutting}), options);
  CHECK(runs == 5);
  for (const std::string_view last : {"reading patches", "choosing what to remember"}) {
    const auto stop = [&](std::string_view stage, std::size_t, std::size_t) {
      return stage != last;
    };
    CHECK_THROWS_AS(teach(generate_fabrics(5, {.size = cutting}), options, stop), Cancelled);
  }
}

}  // namespace
}  // namespace blemish
