#include "cli/lots.hpp"

#include "cli/arguments.hpp"

namespace blemish::cli {

void LotArguments::declare(CLI::App& app) {
  CLI::Option* const file =
      add_text(app, "--lots", path, "FILE", "Sorts tiles that pass into shade lots, kept there");
  app.add_option("--lot-tolerance", tolerance, "In delta E00 between any two of a lot; at first 1")
      ->needs(file);
  app.add_option("--max-lots", max_lots, "Past so many, a tile may fit no lot")->needs(file);
}

LotFile::LotFile(const LotArguments& arguments, const Recipe& recipe) : path_(arguments.path) {
  if (path_.empty()) return;
  require(recipe.shade.has_value(), "--lots needs a recipe that was taught with --method shade");
  if (std::filesystem::exists(path_)) lots_ = ShadeLots::load(path_);
  lots_.set_options({.tolerance = arguments.tolerance.value_or(lots_.options().tolerance),
                     .max_lots = arguments.max_lots.value_or(lots_.options().max_lots)});
  lots_.save(path_);
}

void LotFile::sort(Report& report) {
  if (path_.empty() || !report.shade) return;
  if (report.verdict != Verdict::pass) {
    report.shade->lot = {.reason = "no lot, as it did not pass"};
  } else if (const std::optional<int> number = lots_.assign(*report.shade)) {
    lots_.save(path_);
    report.shade->lot = {.number = number};
  } else {
    report.shade->lot = {.reason = "no lot fits"};
  }
}

}  // namespace blemish::cli
