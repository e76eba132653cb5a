#include <memory>

#include "blemish/inspect/evaluate.hpp"
#include "blemish/synth/board.hpp"
#include "commands.hpp"

namespace accuracy {

void add_boards(CLI::App& app) {
  struct Arguments {
    int count = 200;
    blemish::BoardOptions board{.seed = 3'000'000};  // Lower seeds are for development.
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* const command = app.add_subcommand("boards", "The untaught recipe on generated boards");
  command->add_option("--count", arguments->count);
  command->add_option("--seed", arguments->board.seed);
  command->callback([arguments] {
    const blemish::Evaluation result = blemish::evaluate(
        blemish::Inspector{}, blemish::generate_boards(arguments->count, arguments->board));
    for (const auto& [name, scores] : result.classes) {
      fmt::print("{:<8} precision {:<32} recall {}\n", name, show(scores.precision),
                 show(scores.recall));
    }
    fmt::print("false rejects {}, escapes {}, uninspectable {}\n", show(result.false_rejects),
               show(result.escapes), result.uninspectable.size());
  });
}

}  // namespace accuracy
