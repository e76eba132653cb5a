#include "blemish/synth/tile.hpp"
#include "cli/shell.hpp"
#include "support/catch.hpp"

namespace blemish {
namespace {

void write_tile(const Shell& shell, const std::string& name, Print print, double redder) {
  const std::uint64_t seed = std::hash<std::string>{}(name);
  const cv::Mat3f face = generate_face({.seed = seed, .size = {128, 128}, .print = print});
  create_directories((shell / name).parent_path());
  write_image(shell / name, photograph(face + cv::Scalar{0, redder, 0}, {.seed = seed}));
}

TEST_CASE("shade is taught from any folders beside good/, and lots outlive a run") {
  const Shell shell;
  write_tile(shell, "train/<b>&/OK/a.png", Print::veins, 0);
  write_tile(shell, "train/<b>&/test/monday/b.png", Print::veins, 1);
  write_tile(shell, "train/plain/good/c.png", Print::plain, 0);
  write_tile(shell, "train/loose.png", Print::plain, 0.1);
  CHECK_THAT(shell.blemish("teach train -o r").err, mentions("shade"));
  REQUIRE(shell.blemish("teach train -o r --method shade --set shade.large_limit=1.5").status == 0);

  write_tile(shell, "line/None/1.png", Print::veins, 0);
  write_tile(shell, "line/slight/2.png", Print::veins, 1.2);
  write_tile(shell, "line/large/3.png", Print::plain, 4);
  write_tile(shell, "line/slight/4.png", Print::plain, 1);
  const Output first =
      shell.blemish("inspect -r r line/None line/large --json --lots l --max-lots 2");
  CHECK(first.status == 1);
  const nlohmann::json shade = first.json_lines().at(0)["shade"];
  CHECK(shade["product"] == "<b>&");
  CHECK(shade["large_limit"] == 1.5);
  CHECK(shade["lot"] == 1);
  CHECK(first.json_lines().at(1)["label"] == "large");
  CHECK(first.json_lines().at(1)["shade"]["lot"].is_null());

  const Output second = shell.blemish("inspect -r r line/slight line/None --lots l --out page");
  CHECK(second.status == 0);
  CHECK_THAT(second.out, mentions("lot 2") && mentions("no lot fits") && mentions("lot 1"));
  CHECK_THAT(read_file(shell / "page/index.html", 1 << 24),
             mentions("\"lot\":2") && !mentions("<b>&"));
  CHECK(shell.blemish("eval -r r line --json").json_lines().at(0)["accuracy"]["count"] == 4);
  CHECK_THAT(shell.blemish("inspect line --lots l").err, mentions("--method shade"));
  CHECK_THAT(shell.blemish("inspect -r r line --lots r").err, mentions("cannot load r"));
}

}  // namespace
}  // namespace blemish
