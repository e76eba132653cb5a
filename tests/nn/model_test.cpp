#include "blemish/nn/model.hpp"

#include <limits>

#include "blemish/core/files.hpp"
#include "blemish/nn/xtensor.hpp"
#include "support/catch.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

Settings facts_with(Settings changes) {
  changes.merge(tiny_facts());
  return changes;
}

ModelFacts facts_of(const Settings& metadata, const Settings& given = {}) {
  const std::string onnx = tiny_backbone_onnx(metadata);
  return read_facts(read_onnx(onnx), given);
}

/// A network that the engine `echo` answers with its input.
ModelFile echoing(const TensorShape& shape, const Settings& facts) {
  OnnxWriter writer;
  writer.input({"in", shape});
  writer.output({"out", shape});
  return ModelFile::from_bytes(writer.bytes(facts));
}

Engines echo() {
  return Engines{{stand_in_engine([](const Onnx&, const Tensor& in) { return std::vector{in}; })}};
}

TEST_CASE("The outline of an ONNX file is read without an engine") {
  OnnxWriter writer = tiny_layers({free_axis, 3, 32, 48});
  writer.input({"kernel0", {12, 3, 3, 3}});
  writer.output({"coarse", {free_axis, 24, 4, 6}});
  const std::string bytes = writer.bytes({{"licence", "Öl"}});
  const Onnx network = read_onnx(bytes);
  REQUIRE(network.inputs.size() == 1);
  CHECK(network.inputs[0].name == "image");
  CHECK(to_string(network.inputs[0].shape) == "?x3x32x48");
  CHECK(to_string(network.outputs.at(0).shape) == "?x24x4x6");
  CHECK(network.metadata == Settings{{"blemish.licence", "Öl"}});
}

TEST_CASE("A file that cannot be used is refused, with its name and the cause") {
  const ScratchFolder folder;
  const auto read = [&](const std::string& bytes) {
    replace_file(folder.path() / "net.onnx", bytes);
    return ModelFile::read(folder.path() / "net.onnx");
  };
  const std::string whole = tiny_backbone_onnx();
  CHECK_THROWS_AS(ModelFile::read(folder.path() / "absent.onnx"), FileError);
  for (const std::string& bytes : {std::string{}, whole.substr(0, whole.size() * 6 / 10),
                                   std::string{"version https://git-lfs.github.com/spec/v1\n"}}) {
    CHECK_THROWS_WITH(read(bytes), mentions("net.onnx") && mentions("no ONNX"));
  }
  OnnxWriter split;
  split.weights("kernel", tiny_kernel(0), true);
  CHECK_THROWS_WITH(read(split.bytes()), mentions("another file"));
  OnnxWriter of_bytes;
  of_bytes.input({"pixels", {1, 3, 8, 8}}, 2);
  CHECK_THROWS_WITH(read(of_bytes.bytes()), mentions("'pixels' is not float32"));
}

TEST_CASE("A damaged outline is read or refused, and nothing else") {
  OnnxWriter writer;
  writer.input({"in", {free_axis, 3, 32, 32}});
  writer.output({"out", {free_axis, 2}});
  cv::RNG random(3);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bytes = writer.bytes(tiny_facts());
    bytes[random(bytes.size())] = static_cast<char>(random(256));
    try {
      const Model model{ModelFile::from_bytes(bytes), Engines::reading_only()};
    } catch (const InvalidArgument&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

TEST_CASE("What a stranger's file does not say is asked for, all at once") {
  CHECK_THROWS_WITH(facts_of({}), mentions("size=") && mentions("resize=") &&
                                      mentions("channels=") && mentions("mean=") &&
                                      mentions("std="));
  const ModelFacts facts = facts_of({{"size", "8"}}, {{"Size", "64 x 48"},
                                                      {"resize", "Pad"},
                                                      {"channels", " BGR"},
                                                      {"mean", "[0.1, 0.2, 0.3]"},
                                                      {"std", "0.5"},
                                                      {"classes", "good, deep chip"}});
  CHECK(facts.input.size == cv::Size{64, 48});
  CHECK(facts.input.resize == Resize::pad);
  CHECK(facts.input.channels == Channels::bgr);
  CHECK(facts.input.mean == cv::Scalar{0.1, 0.2, 0.3});
  CHECK(facts.input.deviation == cv::Scalar{0.5, 0.5, 0.5});
  CHECK(facts.classes == std::vector<std::string>{"good", "deep chip"});
  CHECK(facts_of(facts_with({{"classes", R"(["a,b", "c"])"}})).classes.at(0) == "a,b");
}

TEST_CASE("A fact that cannot be right is refused") {
  const auto [key, value, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"mean", "123.7,116.3,103.5", "from 0 to 1"},
      {"mean", "0.5,0.5", "M[,M,M]"},
      {"mean", "nan", "from 0 to 1"},
      {"std", "0", "std must be from"},
      {"size", "1000000", "size must be from"},
      {"channels", "grey", "does not fit"},
      {"resize", "crop", "stretch|pad"},
      {"classes", "a,b,a", "two classes named 'a'"},
      {"classes", "a,,b", "no name"},
      {"classes", "[1, 2]", "NAME,NAME"},
      {"crop_margin_px", "8", "crop_min_side_px="},
      {"maen", "0.5", "did you mean 'mean'"},
  }));
  CHECK_THROWS_WITH(facts_of(tiny_facts(), {{key, value}}), mentions(cause));
}

TEST_CASE("Pixels reach the network in its order, scale and layout") {
  const std::vector<cv::Mat> pixel{cv::Mat3b(1, 1, cv::Vec3b{51, 102, 255})};  // 0.2, 0.4, 1
  const auto seen = [&](const TensorShape& shape, const Settings& changes) {
    Settings facts = facts_with(changes);
    facts.erase("size");
    return Model{echoing(shape, facts), echo()}.run(pixel).at(0).at(0);
  };
  Tensor planes = seen({1, 3, 4, 5}, {});
  Tensor packed = seen({1, 4, 5, 3}, {{"channels", "bgr"}});
  const std::array rgb{(1 - 0.5) / 0.25, (0.4 - 0.45) / 0.2, (0.2 - 0.4) / 0.3};
  const std::array bgr{(0.2 - 0.5) / 0.25, (0.4 - 0.45) / 0.2, (1 - 0.4) / 0.3};
  for (int channel = 0; channel < 3; ++channel) {
    CHECK(as_xtensor(planes)(channel, 3, 4) == Approx(rgb[channel]));
    CHECK(as_xtensor(packed)(3, 4, channel) == Approx(bgr[channel]));
  }
  const Tensor grey = seen({1, 1, 4, 5}, {{"channels", "gray"}, {"mean", "0"}, {"std", "1"}});
  CHECK(grey.values.back() == Approx(0.299 * 1 + 0.587 * 0.4 + 0.114 * 0.2));
}

TEST_CASE("A stored sample is checked at load") {
  const auto with_sample = [](const std::string& values, const Settings& given = {}) {
    ModelFile file = echoing(
        {1, 3, 32, 32},
        facts_with({{"sample", R"({"side":1,"rgb":[255,102,51],"outputs":)" + values + "}"}}));
    file.given = given;
    return Model{file, echo()};
  };
  const std::string right = R"({"out":[2, -0.25, -0.66667]})";
  CHECK_NOTHROW(with_sample(right));
  CHECK_THROWS_WITH(with_sample(R"({"out":[2, -0.26, -0.66667]})"), mentions("is off by 0.01"));
  CHECK_THROWS_WITH(with_sample(right, {{"channels", "bgr"}}), mentions("stated fact is wrong"));
  CHECK_THROWS_WITH(with_sample(R"({"other":[2]})"), mentions("no output 'out'"));
  CHECK_THROWS_WITH(with_sample("["), mentions("sample is damaged"));
}

TEST_CASE("Whatever goes wrong in an engine makes the images uninspectable") {
  using Fault = std::function<void(std::vector<Tensor>&)>;
  Fault fault = [](auto&) {};
  const Engines engines{{stand_in_engine([&](const Onnx&, const Tensor& in) {
    std::vector outputs{Tensor{{in.shape[0], 2}, std::vector<float>(2 * in.shape[0])}};
    fault(outputs);
    return outputs;
  })}};
  const Model model{echoing({2, 3, 32, 32}, tiny_facts()), engines};
  const std::vector<cv::Mat> images(2, cv::Mat1b(4, 4, 9));
  CHECK(model.run(images).size() == 2);
  const std::vector<Fault> faults{
      [](auto& out) { out[0].values[3] = std::numeric_limits<float>::quiet_NaN(); },
      [](auto& out) { out[0].values[0] = -std::numeric_limits<float>::infinity(); },
      [](auto& out) { out[0].values.pop_back(); },
      [](auto& out) {
        out[0].shape = {1, 4};
      },
      [](auto& out) {
        out[0] = {{2, 3}, std::vector<float>(6)};
      },
      [](auto& out) { out[0] = {}; },
      [](auto& out) { out.clear(); },
      [](auto&) { throw std::runtime_error("out of memory"); }};
  for (const Fault& one : faults) {
    fault = one;
    CHECK_THROWS_AS(model.run(images), Uninspectable);
  }
  CHECK_THROWS_AS(Model(echoing({2, 3, 32, 32}, tiny_facts()), engines), InvalidArgument);
}

TEST_CASE("Engines are chosen by name, and load a network once") {
  int loads = 0;
  const Engine counting{"counting", [&](const Onnx& network, const BackendOptions& options) {
                          ++loads;
                          return reference_engine().load(network, options);
                        }};
  const std::vector table{reference_engine(), counting};
  CHECK(Engines{table}.description() == "stand-in cpu float32");
  CHECK_THROWS_WITH(Engines(table, {.engine = "tensorrt"}), mentions("stand-in, counting"));
  CHECK_THROWS_WITH(Engines(table, {.threads = 0}), mentions("threads"));

  const Engines engines{table, {.engine = "Counting"}};
  const Model model{ModelFile::from_bytes(tiny_backbone_onnx({}), tiny_facts()), engines};
  Arrays arrays;
  model.file().save(arrays, "net");
  const Model again{ModelFile::load(arrays, "net"), Engines{engines}};
  CHECK(again.file().given == tiny_facts());
  CHECK(loads == 1);

  CHECK_THROWS_WITH(Model(model.file(), Engines{}), mentions("needs an inference engine"));
  const Model read{model.file(), Engines::reading_only()};
  CHECK(read.facts().input.size == cv::Size{32, 32});
  CHECK_THROWS_WITH(read.run({}), mentions("only read"));
}

}  // namespace
}  // namespace blemish
