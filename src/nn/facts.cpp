#include "blemish/nn/facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

namespace blemish {
namespace {

constexpr int longest_input_side = 8192;

/// Each fact of a network, with the form in which it is typed.
const Settings& fact_forms() {
  static const Settings forms{{"size", "WIDTHxHEIGHT"},     {"resize", "stretch|pad"},
                              {"channels", "rgb|bgr|grey"}, {"mean", "M[,M,M]"},
                              {"std", "S[,S,S]"},           {"scores", "logits|probabilities"},
                              {"classes", "NAME,NAME..."},  {"licence", "TEXT"},
                              {"full_scale_16u", "NUMBER"}, {"full_scale_32f", "NUMBER"},
                              {"crop_margin_px", "NUMBER"}, {"crop_min_side_px", "NUMBER"}};
  return forms;
}

/// The facts as text, from wherever they came.
class StatedFacts {
 public:
  StatedFacts(const Settings& metadata, const Settings& given) {
    std::vector<std::string> keys;
    for (const auto& [key, form] : fact_forms()) {
      keys.push_back(key);
      const auto found = metadata.find("blemish." + key);
      if (found != metadata.end()) stated_[key] = found->second;
    }
    for (const auto& [typed, value] : given) {
      const std::string key = boost::to_lower_copy(boost::trim_copy(typed));
      require(fact_forms().contains(key), "a network has no fact '", typed, "'; did you mean '",
              nearest_name(key, keys), "'?");
      stated_[key] = boost::trim_copy(value);
    }
  }

  [[nodiscard]] bool has(const std::string& key) const { return stated_.contains(key); }
  void assume(const std::string& key, const std::string& value) { stated_.emplace(key, value); }
  [[nodiscard]] const std::string& operator[](const std::string& key) const {
    return stated_.at(key);
  }

  void need(const std::vector<std::string>& keys) const {
    std::vector<std::string> missing;
    for (const std::string& key : keys) {
      if (!has(key)) missing.push_back(key + "=" + fact_forms().at(key));
    }
    require(missing.empty(), "the network's metadata does not say how it was trained; state ",
            fmt::to_string(fmt::join(missing, " ")));
  }

  /// An enumeration, whose values count from zero in the order of its form.
  template <class Enum>
  [[nodiscard]] Enum choice(const std::string& key) const {
    const std::vector<std::string> words = split(fact_forms().at(key), "|");
    const std::string typed = boost::to_lower_copy((*this)[key]);
    const auto word = std::ranges::find(words, typed == "gray" ? "grey" : typed);
    check(word != words.end(), key);
    return static_cast<Enum>(word - words.begin());
  }

  /// So many numbers, or one that stands for all. They may be in brackets, as Python prints them.
  [[nodiscard]] cv::Scalar numbers(const std::string& key, int count, Bounds bounds) const {
    const auto items = split(boost::trim_copy_if((*this)[key], boost::is_any_of("[]()")), ",xX");
    check(items.size() == 1 || std::ssize(items) == count, key);
    cv::Scalar values;
    for (int index = 0; index < count; ++index) {
      const std::string& item = items[index % items.size()];
      const char* const end = item.data() + item.size();
      const auto [stop, error] = std::from_chars(item.data(), end, values[index]);
      check(error == std::errc{} && stop == end, key);
      require(values[index] >= bounds.min && values[index] <= bounds.max, "the network's ", key,
              " must be from ", bounds.min, " to ", bounds.max, ", but is '", (*this)[key], "'");
    }
    return values;
  }

  /// A JSON list, or names between commas.
  [[nodiscard]] std::vector<std::string> names(const std::string& key) const {
    if (!(*this)[key].starts_with('[')) return split((*this)[key], ",");
    const auto list = nlohmann::json::parse((*this)[key], nullptr, false);
    check(list.is_array() && std::all_of(list.begin(), list.end(),
                                         [](const auto& item) { return item.is_string(); }),
          key);
    return list.get<std::vector<std::string>>();
  }

 private:
  static std::vector<std::string> split(const std::string& list, const char* separators) {
    std::vector<std::string> items;
    boost::split(items, list, boost::is_any_of(separators));
    for (std::string& item : items) boost::trim(item);
    return items;
  }

  void check(bool valid, const std::string& key) const {
    require(valid, "the network's ", key, " must be ", fact_forms().at(key), ", but is '",
            (*this)[key].substr(0, 200), "'");
  }

  Settings stated_;
};

InputFacts read_input_facts(const TensorShape& shape, StatedFacts& stated) {
  const auto holds_colors = [](std::int64_t length) { return length == 1 || length == 3; };
  require(shape.size() == 4 && (holds_colors(shape[1]) || holds_colors(shape[3])),
          "the network's input has shape ", to_string(shape),
          ", which is no batch of images with 1 or 3 channels");
  InputFacts input{.channels_last = !holds_colors(shape[1])};
  const std::int64_t channels = shape[input.channels_last ? 3 : 1];
  const std::int64_t height = shape[input.channels_last ? 1 : 2];
  const std::int64_t width = shape[input.channels_last ? 2 : 3];
  if (channels == 1) stated.assume("channels", "grey");
  if (width != free_axis && height != free_axis) stated.assume("size", text(width, "x", height));
  stated.need({"size", "resize", "channels", "mean", "std"});

  const cv::Scalar size = stated.numbers("size", 2, {1, longest_input_side});
  input.size = {cvRound(size[0]), cvRound(size[1])};
  input.resize = stated.choice<Resize>("resize");
  input.channels = stated.choice<Channels>("channels");
  require(channels == input.channel_count() && (width == free_axis || width == size[0]) &&
              (height == free_axis || height == size[1]),
          "the network's input has shape ", to_string(shape),
          ", which does not fit size=", stated["size"], " and channels=", stated["channels"]);
  // Both are shares of full scale. Values that were meant for 0 to 255 would blind the network.
  input.mean = stated.numbers("mean", input.channel_count(), {0, 1});
  input.deviation = stated.numbers("std", input.channel_count(), {1e-6, 1});
  if (stated.has("full_scale_16u")) {
    input.full_scale_16u = stated.numbers("full_scale_16u", 1, {1, 65535})[0];
  }
  if (stated.has("full_scale_32f")) {
    input.full_scale_32f = stated.numbers("full_scale_32f", 1, {1e-6, 1e12})[0];
  }
  return input;
}

}  // namespace

ModelFacts read_facts(const Onnx& network, const Settings& given) {
  require(network.inputs.size() == 1, "the network has ", network.inputs.size(),
          " inputs, but must take images alone");
  StatedFacts stated{network.metadata, given};
  ModelFacts facts{.input = read_input_facts(network.inputs.front().shape, stated)};
  if (stated.has("licence")) facts.licence = stated["licence"];
  if (stated.has("scores")) facts.scores = stated.choice<ScoreKind>("scores");
  if (stated.has("classes")) facts.classes = stated.names("classes");
  if (stated.has("crop_margin_px") || stated.has("crop_min_side_px")) {
    stated.need({"crop_margin_px", "crop_min_side_px"});
    facts.crop = {cvRound(stated.numbers("crop_margin_px", 1, {0, longest_input_side})[0]),
                  cvRound(stated.numbers("crop_min_side_px", 1, {1, longest_input_side})[0])};
  }
  std::set<std::string> seen;
  for (const std::string& name : facts.classes) {
    require(!name.empty(), "one of the network's classes has no name");
    require(seen.insert(name).second, "the network has two classes named '", name, "'");
  }
  return facts;
}

}  // namespace blemish
