#pragma once

// The arguments that several verbs take.

#include <CLI/CLI.hpp>
#include <string>
#include <utility>
#include <vector>

#include "blemish/dataset/sample.hpp"
#include "blemish/inspect/recipe.hpp"

namespace blemish::cli {

/// Adds an option whose value may not be empty, as an unset shell variable would leave it.
CLI::Option* add_text(CLI::App& app, const char* flags, std::string& value, const char* kind,
                      const char* help);

/// `--pitch` and `--set`.
class SettingArguments {
 public:
  void declare(CLI::App& app);

  /// Names and values, in the order in which they apply.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> changes() const;
  [[nodiscard]] Recipe applied_to(Recipe recipe) const;

 private:
  std::string pitch_;
  std::vector<std::string> assignments_;
};

/// The arguments of the verbs that run a recipe: `-r`, settings, `--threads`, `--json` and `--out`.
struct RunArguments {
  void declare(CLI::App& app);

  [[nodiscard]] Recipe recipe() const;

  std::string recipe_path{};
  SettingArguments settings{};
  bool json = false;
  std::string out{};
};

/// Adds `--threads`, which takes effect as it is parsed.
void add_threads(CLI::App& app);

/// `DIR` and `--truth`.
struct SampleArguments {
  void declare(CLI::App& app);

  /// The samples, without the overlays of earlier runs.
  [[nodiscard]] std::vector<Sample> load() const;

  std::string dir{};
  std::string truth{};
};

}  // namespace blemish::cli
