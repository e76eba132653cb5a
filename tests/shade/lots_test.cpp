#include "blemish/shade/lots.hpp"

#include <map>

#include "blemish/color/delta_e.hpp"
#include "blemish/core/files.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

Shade tile_at(const Lab& color, float texture = 0, const char* product = "a") {
  return {.product = product, .difference = {.color = color, .texture = {texture}}};
}

TEST_CASE("two tiles that are each near the first of a lot need not share it") {
  ShadeLots lots;
  CHECK(lots.assign(tile_at({50, 0, 0})) == 1);
  CHECK(lots.assign(tile_at({50.8, 0, 0})) == 1);
  CHECK(lots.assign(tile_at({49.2, 0, 0})) == 2);
  CHECK(lots.assign(tile_at({50.4, 0, 0}, 2)) == 3);
  CHECK(lots.assign(tile_at({50.4, 0, 0}, 0, "b")) == 4);
  CHECK_THROWS_WITH(lots.assign(tile_at({NAN, 0, 0})), mentions("not finite"));

  lots.set_options({.max_lots = 4});
  CHECK(!lots.assign(tile_at({60, 0, 0})));
  CHECK(lots.assign(tile_at({50.4, 0, 0})) == 1);
  CHECK_THROWS_WITH(lots.set_options({.tolerance = 0.5}), mentions("sorted to 1"));
}

TEST_CASE("any two tiles of a lot are within the tolerance, and a restart changes nothing") {
  const ScratchFolder folder;
  ShadeLots steady;
  ShadeLots restarted;
  std::map<int, std::vector<Lab>> members;
  cv::RNG random{1};
  for (int index = 0; index < 2000; ++index) {
    const Lab color{60 + random.gaussian(0.2), 2 + random.gaussian(0.15), 8 + random.gaussian(0.2)};
    if (index % 700 == 0) {
      restarted.save(folder / "lots.json");
      restarted = ShadeLots::load(folder / "lots.json");
    }
    const std::optional<int> lot = steady.assign(tile_at(color));
    REQUIRE(restarted.assign(tile_at(color)) == lot);
    members[lot.value_or(0)].push_back(color);
  }
  CHECK(steady.count() < 20);
  CHECK(members[1].size() > 400);  // More than it remembers.
  double widest = 0;
  for (const auto& [lot, colors] : members) {
    for (const Lab& a : colors) {
      for (const Lab& b : std::span{colors.data(), &a})
        widest = std::max(widest, delta_e_2000(a, b));
    }
  }
  CHECK((widest > 0.9 && widest <= 1));
}

TEST_CASE("a file that holds no lots is refused") {
  const ScratchFolder folder;
  ShadeLots lots;
  REQUIRE(lots.assign(tile_at({50, 0, 0})) == 1);
  lots.save(folder / "lots.json");
  const std::string whole = read_file(folder / "lots.json", 1 << 20);
  for (const std::string& bytes : {whole.substr(0, whole.size() - 2), std::string{},
                                   std::string{"{}"}, std::string(99'999, '[')}) {
    replace_file(folder / "lots.json", bytes);
    CHECK_THROWS_AS(ShadeLots::load(folder / "lots.json"), FileError);
  }
}

}  // namespace
}  // namespace blemish
