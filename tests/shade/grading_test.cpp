#include <opencv2/imgproc.hpp>

#include "blemish/color/convert.hpp"
#include "blemish/color/delta_e.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/shade/cells.hpp"
#include "blemish/shade/inks.hpp"
#include "blemish/shade/kernels.hpp"
#include "shade/tiles.hpp"
#include "support/catch.hpp"
#include "support/simd.hpp"

namespace blemish {
namespace {

constexpr Lab usual_ground{72, 3, 9};

ShadeDifference difference_of(const Inspector& inspector, const cv::Mat& image) {
  return shade_of(inspector, image).difference;
}

TEST_CASE("rows fold to their sums and peaks on every target") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  cv::Mat pixels(9, 40, CV_MAKETYPE(depth, 3));
  cv::RNG{1}.fill(pixels, cv::RNG::UNIFORM, 0, 250);
  const cv::Mat band = pixels({1, 2, 37, GENERATE(1, 5)});
  const cv::Mat1f values = band.clone().reshape(1);
  cv::Mat1f expected(2, values.cols);
  cv::reduce(values, expected.row(0), 0, cv::REDUCE_SUM);
  cv::reduce(values, expected.row(1), 0, cv::REDUCE_MAX);
  on_every_target([&] {
    cv::Mat1f folded(expected.size());
    kernels::fold_rows(band, folded[0], folded[1]);
    CHECK(cv::norm(folded, expected, cv::NORM_INF) < 1e-3);
  });
}

TEST_CASE("inks are found at their colours, and a smooth blend is one") {
  const auto inks_of = [](Print print) {
    ColorCells cells{.lab = face_of(print, 3)};
    cells.set_face(Region{bounds(cells.lab)});
    std::vector<Ink> inks = find_inks(cells.sample);
    std::ranges::sort(inks, {}, [](const Ink& ink) { return ink.color[0]; });
    return inks;
  };
  CHECK(inks_of(Print::plain).size() == 1);
  CHECK(inks_of(Print::clouds).size() == 1);
  const std::vector<Ink> inks = inks_of(Print::three_inks);
  REQUIRE(inks.size() == 3);
  CHECK(cv::norm(inks[0].color - cv::Vec3f{60, 5, 13}) < 0.3);
  CHECK(cv::norm(inks[1].color - cv::Vec3f{72, 3, 9}) < 0.3);
  CHECK(cv::norm(inks[2].color - cv::Vec3f{80, -1, 3}) < 0.3);
}

TEST_CASE("a plain tile differs by its delta E00, with the right signs") {
  const Inspector inspector = taught_on(face_of(Print::plain, 1));
  const std::uint64_t seed = GENERATE(range(2, 6));
  const cv::Scalar shade = random_shade(usual_ground, 1.3, seed);
  const ShadeDifference found =
      difference_of(inspector, photograph(face_of(Print::plain, seed) + shade));
  CHECK(found.dc == Approx(1.3).margin(0.1));
  CHECK(found.dt() < 0.1);
  CHECK(found.color.l - found.master.l == Approx(shade[0]).margin(0.12));
  CHECK(found.color.a - found.master.a == Approx(shade[1]).margin(0.05));
  CHECK(found.color.b - found.master.b == Approx(shade[2]).margin(0.05));
}

TEST_CASE("a tile keeps its grade when it is turned, moved, or has 1% of glare") {
  const cv::Mat3f slab =
      generate_face({.size = {220, 220}, .print = GENERATE(Print::clouds, Print::veins)});
  const Inspector inspector = taught_on(slab({0, 0, 200, 200}));
  const auto [lighter, grade] =
      GENERATE(table<double, std::string>({{0, "none"}, {1.7, "slight"}, {4.6, "large"}}));
  const cv::Mat image = photograph(slab + cv::Scalar{lighter});
  const cv::Mat same = image({0, 0, 200, 200});
  cv::Mat turned;
  cv::rotate(same, turned, cv::ROTATE_90_CLOCKWISE);
  cv::Mat glaring = same.clone();
  cv::circle(glaring, {70, 120}, 11, cv::Scalar::all(255), cv::FILLED);
  cv::Mat sparkling = same.clone();
  cv::Mat1b dice(same.size());
  cv::RNG{1}.fill(dice, cv::RNG::UNIFORM, 0, 100);
  sparkling.setTo(cv::Scalar::all(250), dice == 0);

  for (const cv::Mat& view : {same, turned, image({20, 10, 200, 200}), glaring, sparkling}) {
    const Report report = inspector.inspect(view);
    CHECK(report.label == grade);
    CHECK(report.verdict == (grade == "large" ? Verdict::fail : Verdict::pass));
  }
  CHECK(inspector.inspect(glaring).tolerated.back().class_name == "glare");
}

TEST_CASE("another piece of one face has its shade, though not its mean") {
  const cv::Mat3f slab = generate_face({.size = {300, 300}, .print = Print::clouds});
  for (int x = 0; x < slab.cols; ++x) slab.col(x) += cv::Scalar{0.03 * x};
  const cv::Rect left{0, 0, 275, 275};
  const cv::Rect right = left + cv::Point{25, 10};
  REQUIRE(cv::mean(slab(right))[0] - cv::mean(slab(left))[0] > 0.6);
  const ShadeDifference found = difference_of(taught_on(slab(left)), photograph(slab(right)));
  CHECK(found.same_face);
  CHECK(found.dc < 0.1);
}

TEST_CASE("random prints of the same inks are one shade, from a single master") {
  const Print print = GENERATE(Print::veins, Print::soft_veins, Print::three_inks);
  // Large enough for the thinnest veins to be wider than a cell.
  const auto face = [&](std::uint64_t seed, double cover) {
    return generate_face({.seed = seed, .size = {288, 288}, .print = print, .cover = cover});
  };
  const Inspector inspector = taught_on(face(1, GENERATE(0.1, 0.3)));
  for (int seed = 2; seed < 7; ++seed) {
    const Report report = inspector.inspect(photograph(face(seed, 0.05 * seed)));
    CAPTURE(print, seed, report.reason);
    CHECK(report.label == "none");
    CHECK(report.verdict == Verdict::pass);
  }
}

TEST_CASE("one ink that moves, or goes missing, makes another shade") {
  const FaceOptions veins{.seed = 2, .size = {tile_side, tile_side}};
  const auto label = [](const FaceOptions& face) {
    return taught_on(face_of(face.print, 1)).inspect(photograph(generate_face(face))).label;
  };
  FaceOptions other = veins;
  other.ground.b += 1.5;
  CHECK(label(other) == "slight");
  other = veins;
  other.second.a += 7;
  CHECK(label(other) == "large");
  other = veins;
  other.cover = GENERATE(0.0, 0.85);
  CHECK(label(other) == "large");
  other.print = Print::three_inks;
  other.ground.a += 4;
  CHECK(label(other) == "large");
}

TEST_CASE("contrast alone, or grain alone, is graded through DT") {
  const cv::Mat3f face = face_of(GENERATE(Print::clouds, Print::veins), 1);
  const cv::Mat3f bolder = 2 * face - cv::mean(face);
  const ShadeDifference contrast = difference_of(taught_on(face), photograph(bolder));
  CHECK(contrast.dc < 0.3);
  CHECK(contrast.dt() > 1.3);

  FaceOptions speckled{.print = Print::plain, .grain = 4, .grain_px = 1};
  const Inspector inspector = taught_on(generate_face(speckled));
  speckled.seed = 2;
  CHECK(difference_of(inspector, photograph(generate_face(speckled))).dt() < 0.2);
  speckled.grain_px = 3;
  const ShadeDifference grain = difference_of(inspector, photograph(generate_face(speckled)));
  CHECK(grain.dc < 0.6);
  CHECK(grain.dt() > 1.3);
}

TEST_CASE("a colour spot is a defect in its place, and leaves the grade alone") {
  const Print print = GENERATE(Print::plain, Print::veins);
  const Inspector inspector = taught_on(face_of(print, 1));
  const cv::Rect place = GENERATE(cv::Rect{90, 41, 8, 8}, cv::Rect{0, 152, 8, 8});
  const cv::Mat3f face = face_of(print, 2);
  face(place) += GENERATE(cv::Scalar{0, -8, 0}, cv::Scalar{18, 0, 0});
  const Report report = inspector.inspect(photograph(face));
  CHECK(report.label == "none");
  REQUIRE(report.defects.size() == 1);
  CHECK(report.defects[0].class_name == "color_spot");
  CHECK(lies_within(report.defects[0].region, grown(place, 4)));
  CHECK(report.score > report.limit);
}

TEST_CASE("a band of another shade does not pass") {
  const Inspector inspector = taught_on(face_of(Print::plain, 1));
  const cv::Mat3f face = face_of(Print::plain, 2);
  CHECK(shade_of(inspector, photograph(face)).unevenness < 0.8);
  face.rowRange(GENERATE(0, 25), 55) += cv::Scalar{0, 0, 4.5};
  const Lab band{usual_ground.l, usual_ground.a, usual_ground.b + 4.5};
  CHECK(shade_of(inspector, photograph(face)).unevenness ==
        Approx(delta_e_2000(usual_ground, band)).margin(0.3));
  CHECK_THAT(inspector.inspect(photograph(face)).reason, mentions("uneven"));
}

TEST_CASE("the conveyor is found under a print whose dark ink is nearer to it than to the ground") {
  const auto picture = [](std::uint64_t seed) {
    const FaceOptions bold{.seed = seed, .print = Print::three_inks, .second = {32, 0, 0}};
    return photograph(generate_face(bold), {.seed = seed, .on_conveyor = true});
  };
  const Inspector inspector{teach_tiles({tile_sample(picture(1))})};
  const Report report = inspector.inspect(picture(2));
  CHECK(report.part.area_px() == Approx(256 * 256).epsilon(0.02));
  CHECK(report.label == "none");
}

TEST_CASE("grey, clipped, tiny and NaN tiles are uninspectable") {
  const Inspector inspector = taught_on(face_of(Print::plain, 1));
  const cv::Mat image = photograph(face_of(Print::plain, 2));
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  cv::Mat3f holed;
  image.convertTo(holed, CV_32F, 1.0 / 255);
  holed(3, 3)[2] = NAN;
  for (const auto& [view, cause] : {std::pair{grey, "grey"},
                                    {image + cv::Scalar{0, 0, 90}, "clipped"},
                                    {image({0, 0, 12, 12}), "too small"},
                                    {holed, "NaN"}}) {
    const Report report = inspector.inspect(view);
    CHECK(report.verdict == Verdict::uninspectable);
    CHECK_THAT(report.reason, mentions(cause));
  }
  CHECK_THROWS_WITH(teach_tiles({tile_sample(grey)}), mentions("grey"));
  CHECK_THAT(Inspector{start_for(Method::shade)}.inspect(image).reason,
             mentions("not been taught"));
}

TEST_CASE("12-bit and float pixels, and any number of threads, give the same shade") {
  const cv::Mat master = photograph(face_of(Print::veins, 1), {.on_conveyor = true});
  const cv::Mat image =
      photograph(face_of(Print::veins, 2) + cv::Scalar{0, 1, 0}, {.seed = 2, .on_conveyor = true});
  const auto d = [&](int depth, double scale) {
    std::array<cv::Mat, 2> pair;
    master.convertTo(pair[0], depth, scale);
    image.convertTo(pair[1], depth, scale);
    return difference_of(Inspector{teach_tiles({tile_sample(pair[0])})}, pair[1]).d();
  };
  const double expected = d(CV_8U, 1);
  CHECK(expected == Approx(0.62).margin(0.1));
  CHECK(d(CV_16U, 4095.0 / 255) == Approx(expected).margin(0.01));
  CHECK(d(CV_32F, 1.0 / 255) == Approx(expected).margin(0.01));
  const int threads = cv::getNumThreads();
  cv::setNumThreads(1);
  CHECK(d(CV_8U, 1) == expected);
  cv::setNumThreads(threads);
}

TEST_CASE("a reference patch corrects the lamp, and not the tile") {
  const bool on_conveyor = GENERATE(true, false);
  const cv::Rect patch{4, 4, 36, 36};
  const auto picture = [&](double lighter, const Rgb& gains, double patch_lightness = 55) {
    cv::Mat3f scene = face_of(Print::plain, 1) + cv::Scalar{lighter};
    if (on_conveyor)
      cv::copyMakeBorder(scene.clone(), scene, 50, 10, 50, 10, cv::BORDER_CONSTANT, {10, 0, 0});
    scene(grown(patch, on_conveyor ? 3 : 0)).setTo(cv::Scalar{patch_lightness, 0, 0});
    return photograph(to_lab(from_lab(scene, CV_32F), with_gains({}, gains)));
  };
  const Rgb steady{1, 1, 1};
  const Rgb drifted{1.03, 1, 0.97};
  const Recipe recipe =
      teach_tiles({tile_sample(picture(0, steady))}, {{"shade.patch", "4,4,36,36"}});
  CHECK((recipe.options.part.background == Background::conveyor) == on_conveyor);
  const Inspector inspector{recipe};
  CHECK(difference_of(inspector, picture(0, drifted)).dc < 0.1);
  const ShadeDifference lighter = difference_of(inspector, picture(1.5, drifted));
  CHECK(lighter.color.l - lighter.master.l == Approx(1.5).margin(0.1));
  for (const double covered_or_clipped : {30, 101}) {
    CHECK_THAT(inspector.inspect(picture(0, steady, covered_or_clipped)).reason, mentions("patch"));
  }

  Recipe uncorrected = recipe;
  uncorrected.set("shade.patch", "none");
  CHECK(difference_of(Inspector{uncorrected}, picture(0, drifted)).dc > 1);
}

}  // namespace
}  // namespace blemish
