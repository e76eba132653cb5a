#include "blemish/nn/engines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <mutex>

namespace blemish {

struct Engines::Shared {
  struct Loaded {
    cv::Mat bytes;
    std::unique_ptr<Backend> backend;
  };

  Engine engine;
  std::mutex mutex;
  /// Each keeps its bytes alive, so no other network can have their address while it is in use.
  std::map<const uchar*, std::weak_ptr<const Loaded>> loaded;
};

Engines::Engines() : shared_(std::make_shared<Shared>()) {}

Engines::Engines(const std::vector<Engine>& table, BackendOptions options)
    : shared_(std::make_shared<Shared>()), options_(std::move(options)) {
  OptionTable{options_}.validate();
  boost::to_lower(options_.device, std::locale::classic());
  std::vector<std::string> names;
  for (const Engine& engine : table) {
    if (options_.engine.empty() || boost::iequals(options_.engine, engine.name)) {
      shared_->engine = engine;
      options_.engine = engine.name;
      return;
    }
    names.push_back(engine.name);
  }
  require(options_.engine.empty(), "there is no engine '", options_.engine, "'; this program has ",
          names.empty() ? "none" : fmt::to_string(fmt::join(names, ", ")));
}

Engines Engines::reading_only() {
  Engines engines;
  engines.shared_.reset();
  return engines;
}

std::string Engines::description() const {
  BackendOptions options = options_;
  return text(options.engine, " ", options.device, " ", OptionTable{options}.values()["precision"]);
}

std::shared_ptr<const Backend> Engines::load(const cv::Mat& bytes, const Onnx& network) const {
  require(shared_ && shared_->engine.load,
          "a network needs an inference engine, and this program was given none");
  const std::scoped_lock lock{shared_->mutex};
  std::erase_if(shared_->loaded, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Shared::Loaded> loaded = shared_->loaded[bytes.data].lock();
  if (!loaded) {
    try {
      loaded = std::make_shared<Shared::Loaded>(
          Shared::Loaded{bytes, shared_->engine.load(network, options_)});
    } catch (const std::exception& failure) {
      std::string cause = failure.what();
      std::ranges::replace(cause, '\n', ' ');
      throw InvalidArgument(text(options_.engine, " cannot load the network: ", cause));
    }
    require(loaded->backend != nullptr, options_.engine, " made no backend");
    shared_->loaded[bytes.data] = loaded;
  }
  return {loaded, loaded->backend.get()};
}

}  // namespace blemish
