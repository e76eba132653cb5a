#include "blemish/color/statistics.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/inspect/recipe.hpp"
#include "blemish/io/chart.hpp"
#include "cli/shell.hpp"
#include "support/catch.hpp"
#include "support/colors.hpp"

using namespace blemish;

namespace {

/// Writes what a camera with vignetting and a dead column sees.
void shoot(const Shell& shell, const std::string& name, const cv::Mat& light, int seed) {
  const cv::Mat seen = vignetted(light);
  seen.col(70) = 0;
  create_directories((shell.path() / name).parent_path());
  write_image(shell.path() / name, photograph(seen + cv::Scalar::all(0.02), CV_16U,
                                              {Encoding::linear, 4095}, 0.002, seed));
}

std::vector<ChartPatch> chart_from(const std::string& bytes) {
  const ScratchFolder folder;
  replace_file(folder.path() / "chart.csv", bytes);
  return read_chart(folder.path() / "chart.csv");
}

}  // namespace

TEST_CASE("A calibration carries over into teaching and inspecting") {
  const Shell shell;
  const cv::Size size{180, 120};
  const ColorSpace camera = muddy_camera(Encoding::linear);
  const Chart chart = made_up_chart();
  std::string table = "name,L,a,b\n";
  for (const auto& [name, color] : chart.patches)
    table += text(name, ",", color.l, ",", color.a, ",", color.b, "\n");
  replace_file(shell.path() / "chart.csv", table);
  shoot(shell, "chart.png", chart_light(chart, camera), 0);
  const Lab tile{70, 5, 12};
  const cv::Mat light = plain_light(size, to_rgb(tile, camera));
  for (int i = 0; i < 4; ++i) {
    shoot(shell, text("white/", i, ".png"), plain_light(size, {0.8, 0.7, 0.6}), 10 + i);
    shoot(shell, text("dark/", i, ".png"), plain_light(size, {}), 20 + i);
    shoot(shell, text("tiles/good/", i, ".png"), light, 30 + i);
  }
  shoot(shell, "sound.png", light, 40);
  shoot(shell, "glaring.png", light * 5, 41);
  shoot(shell, "small.png", light.rowRange(0, 100), 42);
  light({20, 50, 6, 6}) *= 0.7;
  shoot(shell, "spotted.png", light, 43);
  shoot(shell, "tiles/spot/0.png", light, 44);

  const std::string calibrate =
      "calibrate --white white --dark dark --chart chart.png --reference chart.csv --set "
      "color.encoding=linear ";
  const Output calibrated =
      shell.blemish(calibrate + "--grid 6x4 --corners 0,0 180,0 180,120 0,120 -o camera");
  INFO(calibrated.err);
  REQUIRE(calibrated.status == 0);
  CHECK_THAT(calibrated.out, mentions("Dead columns: 70.") && mentions("left out of the fit"));
  const Output taught = shell.blemish("teach tiles -r camera -o tiles.blemish");
  REQUIRE(taught.status == 0);
  CHECK_THAT(taught.out, mentions("surface is plain") && mentions("pass 0 of the 1"));
  CHECK_THAT(shell.blemish("show tiles.blemish").out,
             mentions("flat field") && mentions("colour matrix"));

  const auto reports =
      shell.blemish("inspect -r tiles.blemish --json sound.png spotted.png glaring.png small.png")
          .json_lines();
  REQUIRE(reports.size() == 4);
  CHECK(reports[0]["verdict"] == "pass");
  CHECK(reports[1]["defects"].size() == 1);
  CHECK_THAT(reports[2]["reason"].get<std::string>(), mentions("saturated"));
  CHECK_THAT(reports[3]["reason"].get<std::string>(), mentions("flat field is for 180x120"));
  const InspectOptions options = Recipe::load(shell.path() / "tiles.blemish").options;
  const Frame frame = prepare_frame(read_image(shell.path() / "sound.png"), options);
  CHECK(delta_e_2000(
            tile, robust_color(frame.pixels, {}, color_space(options, frame.pixels)).color) < 0.1);

  CHECK_THAT(shell.blemish(calibrate + "--corners 180,120,0,120,0,0,180,0 -o turned").err,
             mentions("check --corners"));
  CHECK_FALSE(exists(shell.path() / "turned"));
  CHECK_THAT(shell.blemish(calibrate + "--set limit=3 -o other").err,
             mentions("give the others to teach"));
  CHECK_THAT(shell.blemish("calibrate -o other").err, mentions("--white"));
  CHECK_THAT(shell.blemish("show camera --set color.encoding=srgb").err,
             mentions("calibrate again"));
}

TEST_CASE("A chart's table is read as spreadsheets save it") {
  const std::string bytes = GENERATE(
      "patch,L,a,b\nskin,37.5,14,-1.25\nsky,49,-3,2\n",
      "\xef\xbb\xbfsep=;\r\nName;L*;a*;b*;\r\nskin;37,5;14;-1,25;\r\n;;;\r\nsky;49;-3;2;\r\n\r\n",
      "# D50\n\"skin\", \"37,5\", +14, \xe2\x88\x92"
      "1.25\n\"sky, blue\",49,-3,2",
      "37.5\t14\t-1.25\n49\t-3\t2\n",
      "#,R,G,B,LAB_L,LAB_A,LAB_B,note\n1,115,82,68,37.5,14,-1.25\n2,98,122,157,49,-3,2,faded\n",
      "b,a,L\n-1.25,14,37.5\n2,-3,49\n");
  const std::vector<ChartPatch> patches = chart_from(bytes);
  REQUIRE(patches.size() == 2);
  CHECK(delta_e_76(patches[0].color, {37.5, 14, -1.25}) == 0);
  CHECK(delta_e_76(patches[1].color, {49, -3, 2}) == 0);
}

TEST_CASE("A chart's table that could mean something else is refused") {
  CHECK_THROWS_WITH(chart_from("patch,L,a,b\nskin,37,5,14,1,2,5\n"), mentions("line 2"));
  CHECK_THROWS_WITH(chart_from("1,skin,37,14,2\n"), mentions("header"));
  CHECK_THROWS_WITH(chart_from("patch,R,G,B\nskin,115,82,68\n"), mentions("must be a number"));
  CHECK_THROWS_WITH(chart_from("skin,215,82,68\n"), mentions("not L*a*b*"));
  CHECK_THROWS_WITH(chart_from("L,a,b,L,a,b\n1,2,3,4,5,6\n"), mentions("two columns"));
  CHECK_THROWS_WITH(chart_from("L,a,b\n"), mentions("no patch"));
  CHECK_THROWS_WITH(chart_from({"L\0,\0a\0", 6}), mentions("UTF-8"));
}
