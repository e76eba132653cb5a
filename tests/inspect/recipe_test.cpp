#include "blemish/inspect/recipe.hpp"

#include <boost/crc.hpp>
#include <cstring>

#include "blemish/core/files.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

/// A user's detector with one setting, whose default can be changed as a later version might.
struct Probe : Detector {
  double gain = 0;

  friend void declare(OptionTable& table, Probe& probe) {
    table.add("gain", probe.gain, {}, "Help");
  }
  [[nodiscard]] Detection detect(const Frame&, const Search&) const override { return {}; }
  [[nodiscard]] std::vector<std::string> classes() const override {
    return {"spot", "Öl 1.5", "<b>&\""};
  }
  [[nodiscard]] std::vector<Setting> settings() const override {
    Probe copy = *this;
    return OptionTable{copy}.describe();
  }
};

Factories with_probe(double default_gain = 1) {
  Factories factories;
  factories.detectors["probe"] = [default_gain](const Step& step, const Engines&) {
    auto probe = std::make_unique<Probe>();
    probe->gain = default_gain;
    OptionTable{*probe, "probe."}.set(step.settings);
    return probe;
  };
  return factories;
}

Recipe probe_recipe() { return {.detectors = {Step{.type = "probe"}}}; }

Settings values_of(const Recipe& recipe, const Factories& factories = with_probe()) {
  Settings values;
  for (const Setting& setting : recipe.settings(factories)) values[setting.name] = setting.value;
  return values;
}

/// A file with a sound frame around any document, built from the layout in the docs.
std::string framed(const std::string& cbor, int version = 1) {
  std::string file = "BLEMISH\n";
  const auto put = [&](std::uint64_t number, int bits) {
    while (bits > 0) file += static_cast<char>(number >> (bits -= 8));
  };
  put(version, 32);
  put(cbor.size(), 64);
  file += cbor;
  boost::crc_32_type crc;
  crc.process_bytes(file.data(), file.size());
  put(crc.checksum(), 32);
  return file;
}

TEST_CASE("set reaches options, steps and rules, however the name is typed") {
  Recipe recipe = probe_recipe();
  recipe.set(" Limit ", "2.5", with_probe());
  recipe.set("probe.gain", "7", with_probe());
  recipe.set("rules.Öl 1.5.max_count", "3", with_probe());
  recipe.set("RULES.Spot.ignore", "True", with_probe());
  CHECK(recipe.options.limit == 2.5);
  CHECK(values_of(recipe).at("probe.gain") == "7");
  CHECK(recipe.rules.at("Öl 1.5").max_count == 3);
  CHECK(recipe.rules.at("spot").ignore);
}

TEST_CASE("set names what is wrong, and changes nothing") {
  const auto [name, value, message] = GENERATE(table<const char*, const char*, const char*>({
      {"limt", "2", "did you mean 'limit'"},
      {"gain", "2", "did you mean 'probe.gain'"},
      {"rules.spots.ignore", "true", "did you mean 'rules.spot.ignore'"},
      {"limit", "nan", "limit must be"},
      {"probe.gain", "-1", "probe.gain must be"},
      {"rules.spot.max_count", "1.5", "rules.spot.max_count must be"},
  }));
  Recipe recipe = probe_recipe();
  CHECK_THROWS_WITH(recipe.set(name, value, with_probe()), mentions(message));
  CHECK(values_of(recipe) == values_of(probe_recipe()));
  CHECK(recipe.rules.empty());
}

TEST_CASE("the built-in recipe takes back every setting that it shows") {
  Recipe recipe;
  const Settings before = values_of(recipe);
  for (const auto& [name, value] : before) recipe.set(name, value);
  CHECK(values_of(recipe) == before);
}

TEST_CASE("a saved recipe comes back exactly, whatever the defaults have become") {
  Recipe recipe = probe_recipe();
  recipe.options.limit = 1.0 / 3;
  recipe.options.pitch = Pitch{0.1 + 0.2, 2};
  recipe.rules["<b>&\""].min_area_mm2 = 1e-7;
  recipe.teaching = {{"瓷砖", "\xff"}, {0, ~std::uint64_t{0}}};
  std::map<std::string, cv::Mat>& arrays = recipe.detectors[0].arrays;
  for (int depth = CV_8U; depth <= CV_16F; ++depth) {
    cv::Mat noise(5, 9 * CV_ELEM_SIZE1(depth) * 3, CV_8U);
    cv::RNG{1}.fill(noise, cv::RNG::UNIFORM, 0, 256);  // NaNs among them.
    arrays[text(depth)] = cv::Mat(5, 9, CV_MAKETYPE(depth, 3), noise.data).clone().colRange(1, 8);
  }
  arrays["cube"] = cv::Mat{std::vector{2, 3, 4}, CV_32F, cv::Scalar{1.5}};
  arrays["empty"] = cv::Mat{};

  const ScratchFolder folder;
  recipe.save(folder / u8"瓷砖", with_probe(1));
  const Recipe loaded = Recipe::load(folder / u8"瓷砖");
  CHECK(values_of(loaded, with_probe(5)) == values_of(recipe, with_probe(1)));
  CHECK(loaded.options.limit == recipe.options.limit);
  CHECK(loaded.options.pitch == recipe.options.pitch);
  CHECK(loaded.teaching.notes == recipe.teaching.notes);
  CHECK(loaded.teaching.fingerprints == recipe.teaching.fingerprints);
  CHECK(loaded.detectors.at(0).arrays.at("empty").empty());
  arrays.erase("empty");
  for (const auto& [name, array] : arrays) {
    const cv::Mat& back = loaded.detectors.at(0).arrays.at(name);
    REQUIRE((back.type() == array.type() && back.size == array.size));
    CHECK(std::memcmp(back.data, array.clone().data, back.total() * back.elemSize()) == 0);
  }
}

TEST_CASE("every changed byte and every truncation of a recipe is noticed") {
  const ScratchFolder folder;
  const auto load = [&](const std::string& bytes) {
    std::filesystem::remove(folder / "damaged");  // Replacing would flush the disk each time.
    replace_file(folder / "damaged", bytes);
    return Recipe::load(folder / "damaged");
  };
  probe_recipe().save(folder / "sound", with_probe());
  const std::string sound = read_file(folder / "sound", 10'000);
  REQUIRE_NOTHROW(load(sound));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string flipped = sound;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    CHECK_THROWS_AS(load(flipped), FileError);
    CHECK_THROWS_WITH(load(sound.substr(0, at)), mentions(at == 0 ? "empty" : "cut off"));
  }
  CHECK_THROWS_WITH(load(sound + "\n"), mentions("damaged:"));
  CHECK_THROWS_WITH(load("\x89PNG\r\n\x1a\n"), mentions("not a Blemish recipe"));

  const std::string document = sound.substr(20, sound.size() - 24);
  CHECK(framed(document) == sound);
  CHECK_THROWS_WITH(load(framed(document, 2)), mentions("format 2"));
  CHECK_THROWS_WITH(load(framed(std::string(1 << 20, '\x81'))), mentions("nests deeper"));
  CHECK_THROWS_WITH(load(framed(std::string(1 << 20, '\x7f'))), mentions("indefinite"));
  CHECK_THROWS_WITH(load(framed("\x9a\xff\xff\xff\xff")), mentions("values"));
  CHECK_THROWS_WITH(load(framed("\xa0")), mentions("options"));
}

TEST_CASE("an array whose shape overstates its data is refused") {
  Recipe recipe = probe_recipe();
  recipe.detectors[0].arrays["a"] = cv::Mat::zeros(2, 3, CV_8U);
  const ScratchFolder folder;
  recipe.save(folder / "file", with_probe());
  std::string file = read_file(folder / "file", 10'000);
  file.at(file.find("shape\x82\x02\x03") + 6) = 9;
  replace_file(folder / "file", framed(file.substr(20, file.size() - 24)));
  CHECK_THROWS_WITH(Recipe::load(folder / "file"), mentions("does not fit"));
}

TEST_CASE("a recipe that could not be loaded again is not saved") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(probe_recipe().save(folder / "file"), mentions("probe"));
  CHECK_THROWS_WITH(Recipe{.options = InspectOptions{.limit = -1}}.save(folder / "file"),
                    mentions("limit"));
  CHECK(std::filesystem::is_empty(folder.path()));
}

}  // namespace
}  // namespace blemish
