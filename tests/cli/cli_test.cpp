#include <set>

#include "cli/shell.hpp"
#include "support/catch.hpp"
#include "support/weaves.hpp"

namespace blemish {
namespace {

using nlohmann::json;

TEST_CASE("inspect tells the worst verdict by its exit status") {
  const Shell shell;
  shell.board("sound.png", 0);
  shell.board("chipped.png", 1);
  write_image(shell / "dark.png", cv::Mat::zeros(300, 400, CV_8U));
  CHECK(shell.blemish("inspect sound.png").status == 0);
  CHECK(shell.blemish("inspect --set rules.chip.ignore=true chipped.png sound.png").status == 0);
  CHECK(shell.blemish("inspect dark.png chipped.png").status == 2);
  CHECK(shell.blemish("inspect sound.png >&-").status == 2);
  const Output table = shell.blemish("inspect chipped.png sound.png");
  CHECK(table.status == 1);
  CHECK_THAT(table.out, mentions("chipped.png  found 1 x chip") && mentions("1 pass, 1 fail"));
  CHECK_THAT(table.out + table.err, !mentions("\x1b"));
}

TEST_CASE("each path gets its line in order, and a bad one gets a reason") {
  const Shell shell;
  shell.board("b.png", 1);
  shell.board("a.png", 0);
  replace_file(shell / "cut.png", read_file(shell / "a.png", 1 << 20).substr(0, 999));
  create_directory(shell / "empty");
  const std::string threads = GENERATE("1", "3");
  const Output output = shell.blemish(
      "inspect b.png cut.png absent empty a.png --json --pitch 0.5 --threads " + threads);
  CHECK(output.status == 2);
  std::string summary;
  for (const json& line : output.json_lines()) {
    summary += text(line["image"], line["verdict"], line.contains("reason"));
  }
  CHECK(summary == R"("b.png""fail"1"cut.png""uninspectable"1"absent""uninspectable"1)"
                   R"("empty""uninspectable"1"a.png""pass"0)");
  const json chip = output.json_lines().at(0)["defects"].at(0);
  CHECK(chip["area_mm2"] == chip["area_px"].get<int>() / 4.0);
}

TEST_CASE("a wrong command is refused with its cause") {
  const auto [arguments, cause] = GENERATE(table<const char*, const char*>({
      {"", "inspect"},
      {"inspekt", "inspekt"},
      {"inspect", "PATH"},
      {"inspect a.png --jsno", "--jsno"},
      {"inspect a.png -r ''", "empty"},
      {"inspect a.png -r a.png", "not a Blemish recipe"},
      {"inspect a.png --threads 0", "--threads"},
      {"inspect a.png --set limit", "KEY=VALUE"},
      {"inspect a.png --set limt=2", "did you mean 'limit'"},
      {"inspect a.png --set rules.spot.min_area_mm2=1", "pitch"},
      {"inspect a.png --pitch 0,2", "decimal point"},
      {"inspect a.png --out a.png", "cannot create"},
      {"teach . -o r --set false_reject=0.1", "did you mean 'false_reject_rate'"},
      {"teach . -o r --method magic", "method must be"},
      {"teach . -o absent/r", "no folder"},
      {"eval absent", "absent"},
  }));
  const Shell shell;
  replace_file(shell / "a.png", "text");
  const Output output = shell.blemish(arguments);
  CHECK(output.status == 2);
  CHECK(output.out.empty());
  CHECK_THAT(output.err, mentions(cause));
}

TEST_CASE("overlays neither replace their input nor each other, and are not inspected") {
  const Shell shell;
  for (const char* name : {"a.jpg", "a.png", "a-2.png", "overlays/a.jpg", "瓷砖/Öl 1/A.png"}) {
    shell.board(name, 1);
  }
  const std::string original = read_file(shell / "overlays/a.jpg", 1 << 20);
  for (int run = 0; run < 2; ++run) {
    const std::vector<json> lines = shell.blemish("inspect . --out . --json").json_lines();
    std::set<std::string> overlays;
    for (const json& line : lines) {
      overlays.insert(line.at("overlay").get<std::string>());
      CHECK(read_image(shell / line["overlay"].get<std::string>()).channels() == 3);
    }
    CHECK(lines.size() == 5);
    CHECK(overlays.size() == 5);
  }
  CHECK(read_file(shell / "overlays/a.jpg", 1 << 20) == original);
  CHECK_THAT(read_file(shell / "index.html", 1 << 24), mentions("瓷砖/Öl 1/A.png"));
}

TEST_CASE("a file's name cannot steer the terminal or break the JSON") {
  const Shell shell;
  shell.board("in/\x1b[2J\xc2\x9b\n\xff.png", 0);
  CHECK_THAT(shell.blemish("inspect in").out, mentions(R"(\x1b[2J\x9b\x0a)"));
  const Output output = shell.blemish("inspect in --json --out out");
  CHECK(output.status == 0);
  CHECK(output.json_lines().size() == 1);
}

TEST_CASE("teach, show and eval work together, under any names") {
  const Shell shell;
  for (int seed = 1; seed <= 4; ++seed) shell.board(text("瓷砖/Öl 1/good/", seed, ".png"), 0, seed);
  shell.board("test/good/copy.png", 0, 1);
  shell.board("test/<b>&\"/chipped.png", 2, 9);
  REQUIRE(shell
              .blemish("teach '瓷砖/Öl 1' -o Öl --method surface --set false_reject_rate=0.2 "
                       "--set max_defects=77")
              .status == 0);
  const std::string taught = read_file(shell / "Öl", 1 << 20);
  CHECK_THAT(shell.blemish("show Öl").out, mentions(" 77 "));
  CHECK_THAT(shell.blemish("show Öl --set limit=9").err, mentions("not saved"));
  CHECK(shell.blemish("show Öl --set rules.chip.min_area_mm2=1 -o Öl").status == 2);
  CHECK(read_file(shell / "Öl", 1 << 20) == taught);

  for (int run = 0; run < 2; ++run) {
    const Output output = shell.blemish("eval -r Öl test --json --out test/report");
    CHECK(output.status == 0);
    const json figures = output.json_lines().at(0);
    CHECK(figures["escapes"]["count"] == 0);
    CHECK(figures["escapes"]["total"] == 1);
    CHECK(figures["images"].at(0)["truth"] == "<b>&\"");
    CHECK(figures["taught"] == json::array({"test/good/copy.png"}));
  }
  CHECK_THAT(read_file(shell / "test/report/index.html", 1 << 24), !mentions("<b>"));

  CHECK(shell.blemish("show Öl --set limit=1000 -o Öl").status == 0);
  CHECK_THAT(shell.blemish("eval -r Öl test").out, mentions("1/1 = 100.0%"));
  replace_file(shell / "test/good/broken.png", "text");
  CHECK(shell.blemish("eval -r Öl test").status == 2);
}

TEST_CASE("class folders teach labels, with a rule for one of the classes") {
  const Shell shell;
  for (const auto& [name, kind] : {std::pair{"<b>", Weave::grain}, {"grade.2", Weave::stripes}}) {
    for (int seed = 0; seed < 9; ++seed) {
      const std::filesystem::path path =
          shell / text(seed < 8 ? "train/" : "test/", name, "/", seed, ".png");
      std::filesystem::create_directories(path.parent_path());
      write_image(path, weave(kind, seed));
    }
  }
  CHECK_THAT(shell.blemish("teach train -o r --set rules.grade2.ignore=true").err,
             mentions("did you mean 'grade.2'"));
  REQUIRE(shell.blemish("teach train -o r --set rules.grade.2.ignore=true").status == 0);

  const Output allowed = shell.blemish("inspect -r r test/grade.2 --json");
  CHECK(allowed.status == 0);
  CHECK(allowed.json_lines().at(0)["label"] == "grade.2");
  CHECK(allowed.json_lines().at(0)["probabilities"]["grade.2"] > 0.5);
  CHECK(shell.blemish("inspect -r r test/grade.2 --set image_classifier.reach=0.1").status == 1);

  const json figures = shell.blemish("eval -r r test --json --out out").json_lines().at(0);
  CHECK(figures["accuracy"]["value"] == 1);
  CHECK(figures["confusion"]["<b>"]["<b>"] == 1);
  CHECK_THAT(read_file(shell / "out/index.html", 1 << 24), !mentions("<b>"));
  CHECK_THAT(shell.blemish("eval -r r test").out, mentions("grade.2           .    1"));
}

TEST_CASE("Ctrl-C leaves whole lines and a page that says it is incomplete") {
  const Shell shell;
  shell.board("a.png", 1);
  // The lines overfill the pipe, so the program cannot finish before the signal is sent.
  const Output output = shell.run(R"(mkfifo pipe
      { read -r first; kill -INT $$; cat; } <pipe &
      exec "$program" inspect --json --out out $(yes a.png | head -n 2000) >pipe)");
  CHECK(output.status == 130);
  CHECK(output.json_lines().size() < 1999);
  CHECK_THAT(read_file(shell / "out/index.html", 1 << 26), mentions("report is incomplete"));
}

TEST_CASE("the demo leaves a report, and a recipe that fails its chipped boards") {
  const Shell shell;
  const Output demo = shell.blemish("demo --out here");
  CHECK(demo.status == 0);
  CHECK_THAT(demo.out + demo.err, mentions("here/index.html"));
  CHECK_THAT(shell.blemish("inspect -r here/boards.blemish here/boards/test/chip").out,
             mentions("0 pass, 3 fail"));
  CHECK_THAT(demo.out + demo.err, mentions("18/18") && mentions("here/shades/index.html"));
}

}  // namespace
}  // namespace blemish
