#include <algorithm>

#include "blemish/core/files.hpp"
#include "blemish/nn/model.hpp"

namespace blemish {
namespace {

constexpr auto onnx_suffix = ".onnx";
constexpr auto given_suffix = ".facts";

}  // namespace

ModelFile ModelFile::read(const std::filesystem::path& path, Settings given) {
  const std::string bytes = read_file(path, max_bytes);
  try {
    return from_bytes(bytes, std::move(given));
  } catch (const InvalidArgument& failure) {
    throw FileError(text("cannot load ", utf8(path), ": ", failure.what()));
  }
}

ModelFile ModelFile::from_bytes(std::string_view bytes, Settings given) {
  require(bytes.size() <= max_bytes, "the network has more than ", max_bytes, " bytes");
  static_cast<void>(read_onnx(bytes));
  ModelFile file{cv::Mat1b(1, static_cast<int>(bytes.size())), std::move(given)};
  std::ranges::copy(bytes, file.onnx.ptr<char>());
  return file;
}

ModelFile ModelFile::load(const Arrays& arrays, const std::string& name) {
  const auto found = arrays.find(name + onnx_suffix);
  require(found != arrays.end() && found->second.type() == CV_8UC1 && found->second.rows == 1,
          "the array '", name, onnx_suffix, "' must be a row of bytes");
  ModelFile file{found->second};
  if (!arrays.contains(name + given_suffix)) return file;
  for (const std::string& fact : load_names(arrays, name + given_suffix)) {
    const std::size_t split = fact.find('=');
    file.given[fact.substr(0, split)] = fact.substr(split + 1);
  }
  return file;
}

void ModelFile::save(Arrays& arrays, const std::string& name) const {
  arrays[name + onnx_suffix] = onnx;
  arrays.erase(name + given_suffix);
  std::vector<std::string> facts;
  facts.reserve(given.size());
  for (const auto& [key, value] : given) facts.push_back(text(key, "=", value));
  if (!facts.empty()) save_names(arrays, name + given_suffix, facts);
}

bool holds_network(const Step& step) {
  return std::ranges::any_of(step.arrays,
                             [](const auto& array) { return array.first.ends_with(onnx_suffix); });
}

}  // namespace blemish
