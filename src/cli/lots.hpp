#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "blemish/inspect/recipe.hpp"
#include "blemish/inspect/report.hpp"
#include "blemish/shade/lots.hpp"

namespace blemish::cli {

/// `--lots`, `--lot-tolerance` and `--max-lots`.
struct LotArguments {
  void declare(CLI::App& app);

  std::string path{};
  std::optional<double> tolerance{};
  std::optional<int> max_lots{};
};

/// The lots of a file, which is made if it is not there. Without a file, it does nothing.
class LotFile {
 public:
  LotFile(const LotArguments& arguments, const Recipe& recipe);

  /// Gives a tile that passes its lot. The file is saved first, so no number is ever given twice.
  void sort(Report& report);

 private:
  std::string path_;
  ShadeLots lots_;
};

}  // namespace blemish::cli
