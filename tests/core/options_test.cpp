#include "blemish/core/options.hpp"

#include "support/catch.hpp"

namespace blemish {
namespace {

enum class Side { left, right };

struct Knobs {
  bool on = false;
  int count = 3;
  double gain = 0.1;
  std::optional<double> level;
  cv::Size window{7, 7};
  std::optional<Pitch> pitch;
  Side side = Side::left;
  std::optional<std::string> name{};
  std::optional<cv::Rect> box{};
};

void declare(OptionTable& table, Knobs& knobs) {
  table.add("on", knobs.on, "");
  table.add("count", knobs.count, {1, 9}, "");
  table.add("gain", knobs.gain, {}, "");
  table.add("level", knobs.level, {}, "");
  table.add("window", knobs.window, "");
  table.add("pitch", knobs.pitch, "");
  table.add("side", knobs.side, {"left", "right"}, "");
  table.add("name", knobs.name, "");
  table.add("box", knobs.box, "");
}

TEST_CASE("options survive the trip through text exactly") {
  Knobs from{
      true, 9, 1.0 / 3, 1e-7, {31, 15}, Pitch{1, 2}, Side::right, "Öl A", cv::Rect{0, 2, 3, 4}};
  Knobs to;
  OptionTable{to}.set(OptionTable{from}.values());
  CHECK(to.on);
  CHECK(to.count == 9);
  CHECK(to.gain == 1.0 / 3);
  CHECK(to.level == 1e-7);
  CHECK(to.window == cv::Size{31, 15});
  CHECK(to.pitch == Pitch{1, 2});
  CHECK(to.side == Side::right);
  CHECK(to.name == "Öl A");
  CHECK(to.box == cv::Rect{0, 2, 3, 4});
  for (const char* box : {"1,2,3", "1,2,0,4", "1,2,3,4,5", "-1,2,3,4", ""}) {
    CHECK_THROWS_WITH(OptionTable{to}.set("box", box), mentions("x,y,width,height"));
  }
}

TEST_CASE("options take text as people type it") {
  Knobs knobs;
  OptionTable table{knobs};
  table.set({{" Side", "RIGHT "}, {"window", "31"}, {"pitch", "0.2, 0.14"}, {"level", "Auto"}});
  CHECK(knobs.side == Side::right);
  CHECK(knobs.window == cv::Size{31, 31});
  CHECK(knobs.pitch == Pitch{0.2, 0.14});
  CHECK_FALSE(knobs.level);
}

TEST_CASE("a bad setting is named and changes nothing") {
  Knobs knobs;
  OptionTable table{knobs, "knobs."};
  const Settings before = table.values();
  CHECK_THROWS_WITH(table.set("windwo", "3"), mentions("did you mean 'knobs.window'"));
  for (const auto& [name, value] : std::multimap<std::string, std::string>{{"count", "10"},
                                                                           {"count", "2.5"},
                                                                           {"gain", "nan"},
                                                                           {"gain", "0,5"},
                                                                           {"gain", ""},
                                                                           {"window", "3x4"},
                                                                           {"pitch", "1,5"},
                                                                           {"pitch", "0.2,0"},
                                                                           {"side", "up"}}) {
    CHECK_THROWS_WITH(table.set(name, value), mentions(name) && mentions("'" + value + "'"));
  }
  CHECK(table.values() == before);
}

TEST_CASE("validation covers fields that were set in code") {
  Knobs knobs;
  knobs.count = 0;
  CHECK_THROWS_WITH(OptionTable{knobs}.validate(), mentions("count must be"));
}

}  // namespace
}  // namespace blemish
