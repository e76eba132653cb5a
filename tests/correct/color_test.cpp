#include <opencv2/imgproc.hpp>
#if __has_include(<opencv2/geometry.hpp>)
#include <opencv2/geometry.hpp>
#endif

#include "blemish/color/statistics.hpp"
#include "blemish/correct/drift.hpp"
#include "support/catch.hpp"
#include "support/colors.hpp"

using namespace blemish;

namespace {

const cv::Rect patch_place{4, 8, 48, 48};
const cv::Rect tile_place{60, 0, 100, 100};
constexpr Lab tile_color{58, 6, 14};

/// A grey patch beside a tile, under a lamp with the given gains.
cv::Mat scene_light(const Lab& tile, const Rgb& lamp = {1, 1, 1}) {
  cv::Mat light = plain_light({160, 100}, {0.5, 0.5, 0.5});
  plain_light(tile_place.size(), to_rgb(tile)).copyTo(light(tile_place));
  cv::multiply(light, cv::Scalar{lamp.b, lamp.g, lamp.r}, light);
  return light;
}

}  // namespace

TEST_CASE("A reference patch corrects the lamp, and not the tile") {
  const ColorSpace space{.encoding = GENERATE(Encoding::srgb, Encoding::linear)};
  const PatchReading taught =
      read_patch(photograph(scene_light(tile_color), CV_8U, space, 0.005), patch_place, space);
  const auto color_in = [&](const cv::Mat& light, bool corrected) {
    const cv::Mat image = photograph(light, CV_8U, space, 0.005, 1);
    return robust_color(image, Region{tile_place},
                        corrected ? correct_drift(taught, image, patch_place, space) : space)
        .color;
  };
  const Rgb lamp{1.03, 1, 0.97};
  CHECK(delta_e_2000(tile_color, color_in(scene_light(tile_color, lamp), false)) > 0.7);
  CHECK(delta_e_2000(tile_color, color_in(scene_light(tile_color, lamp), true)) < 0.1);
  CHECK(color_in(scene_light({59.5, 6, 14}), true).l == Approx(59.5).margin(0.05));

  const cv::Mat dusty = scene_light(tile_color, {0.9, 0.9, 0.88});
  dusty({20, 22, 3, 3}) *= 0.2;
  CHECK(delta_e_2000(tile_color, color_in(dusty, true)) < 0.1);
}

TEST_CASE("A patch that is covered or clipped allows no verdict") {
  const cv::Mat image = photograph(scene_light(tile_color), CV_8U, {}, 0.005);
  const PatchReading taught = read_patch(image, patch_place);
  const auto refuses = [&](const cv::Rect& cover, const Rgb& color, const char* cause,
                           double noise = 0.005) {
    const cv::Mat covered = image.clone();
    photograph(plain_light(cover.size(), color), CV_8U, {}, noise).copyTo(covered(cover));
    CHECK_THROWS_AS(correct_drift(taught, covered, patch_place), Uninspectable);
    CHECK_THROWS_WITH(correct_drift(taught, covered, patch_place), mentions(cause));
  };
  refuses(patch_place, to_rgb(tile_color), "covered");
  refuses(patch_place, {0.56, 0.5, 0.43}, "covered");
  refuses(patch_place, {0, 0, 0}, "covered");
  refuses(patch_place, {0.52, 0.52, 0.52}, "covered", 0.05);  // Of the right colour, but grained.
  refuses(patch_place, {0.5, 1.2, 0.5}, "clipped");
  for (const int width : {5, 12, 24, 30, 43}) {
    refuses({4, 8, width, 48}, to_rgb(tile_color), "covered");
    refuses({4, 8, width, 48}, {0.55, 0.55, 0.55}, "covered");
  }
  CHECK_THROWS_AS(correct_drift(taught, image.rowRange(0, 50), patch_place), Uninspectable);
  CHECK_THROWS_WITH(correct_drift({}, image, patch_place), mentions("not a reading"));
  CHECK_THROWS_WITH(read_patch(image, {0, 0, 8, 40}), mentions("16x16"));
}

TEST_CASE("A chart in perspective gives the camera's matrix") {
  const ColorSpace plain{.encoding = GENERATE(Encoding::srgb, Encoding::linear)};
  const ColorSpace camera = muddy_camera(plain.encoding);
  const Chart chart = made_up_chart();
  const cv::Mat light = chart_light(chart, camera);
  light({30, 0, 30, 30}) *= 30;
  const ChartCorners corners{{{280, 190}, {30, 170}, {50, 20}, {260, 10}}};  // Upside down.
  const std::vector<cv::Point2f> from{{0, 0}, {180, 0}, {180, 120}, {0, 120}};
  cv::Mat seen;
  cv::warpPerspective(
      light, seen,
      cv::getPerspectiveTransform(from, std::vector<cv::Point2f>{corners.begin(), corners.end()}),
      {300, 200});
  const cv::Mat image = photograph(seen, CV_8U, plain, 0.003);

  const ColorFit fit = fit_chart(image, chart, corners, plain);
  CHECK(fit.clipped == std::vector<std::string>{"patch 2"});
  CHECK(fit.mean_left_out_error < 0.1);
  CHECK(delta_e_2000(tile_color, to_lab(to_rgb(tile_color, camera), plain)) > 2);
  CHECK(delta_e_2000(tile_color, to_lab(to_rgb(tile_color, camera), fit.space)) < 0.1);

  CHECK_THROWS_WITH(fit_chart(image, chart, {{corners[0], corners[2], corners[1], corners[3]}}),
                    mentions("in order"));
  CHECK_THROWS_WITH(fit_chart(image.rowRange(0, 99), chart, corners), mentions("outside"));
  CHECK_THROWS_WITH(fit_chart(image, {chart.patches, {5, 4}}), mentions("24 patches"));
  CHECK_THROWS_WITH(fit_chart(cv::Mat3b(99, 99, {90, 90, 99}), chart), mentions("too few hues"));
}

TEST_CASE("A patch's left-out error comes from a matrix that never saw it") {
  std::vector<ChartPatch> patches = made_up_chart().patches;
  patches.resize(8);
  std::vector<Rgb> seen(8);
  for (int i = 0; i < 8; ++i) seen[i] = to_rgb(patches[i].color, muddy_camera(Encoding::srgb));
  const Lab truth = patches[3].color;
  patches[3].color.l += 5;
  const ColorFit fit = fit_color_matrix(seen, patches, d65);
  CHECK(fit.patches[3].left_out_error ==
        Approx(delta_e_2000(patches[3].color, truth)).margin(1e-3));
  CHECK(fit.patches[3].error < 0.9 * fit.patches[3].left_out_error);
}
