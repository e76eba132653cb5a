#include "blemish/inspect/inspector.hpp"
#include "cli/arguments.hpp"
#include "cli/terminal.hpp"
#include "cli/verb.hpp"

namespace blemish::cli {
namespace {

void print_recipe(const Recipe& recipe) {
  for (const std::string& note : recipe.teaching.notes) print_line(note);
  if (!recipe.teaching.notes.empty()) print_line();
  if (recipe.options.flat_field) print_line("Images are corrected by a flat field.");
  if (recipe.options.color.fitted) print_line("Colours are read through a fitted colour matrix.");
  std::vector<std::vector<std::string>> rows;
  for (const Setting& setting : recipe.settings()) {
    rows.push_back({setting.name, setting.value, setting.help});
  }
  print_table(rows);
}

struct ShowCommand {
  std::string input;
  std::string output;
  SettingArguments settings;

  void declare(CLI::App& app) {
    add_text(app, "RECIPE", input, "", "The file to read")->required();
    settings.declare(app);
    add_text(app, "-o,--output", output, "RECIPE", "Saves the result; it may be the same file");
  }

  [[nodiscard]] Status run() const {
    const Inspector checked{settings.applied_to(input), Factories{}.reading_only()};
    if (!output.empty()) checked.recipe().save(output);
    print_recipe(checked.recipe());
    if (output.empty() && !settings.changes().empty()) {
      print_note("the changes are not saved; add -o RECIPE for that");
    }
    return Status::ok;
  }
};

}  // namespace

Verb add_show(CLI::App& app) {
  return add_verb<ShowCommand>(app, "show", "Prints or changes the settings of a recipe");
}

}  // namespace blemish::cli
