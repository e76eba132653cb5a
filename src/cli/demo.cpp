#include <fmt/format.h>

#include "blemish/io/image.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/synth/board.hpp"
#include "cli/eval.hpp"
#include "cli/teach.hpp"
#include "cli/terminal.hpp"

namespace blemish::cli {
namespace {

namespace fs = std::filesystem;

void write_png(const fs::path& dir, const std::string& stem, const cv::Mat& image) {
  fs::create_directories(dir);
  write_image(dir / (stem + ".png"), image);
}

/// Lays out train/, test/ and truth/ as a user would. A folder names one class, so each test board
/// has defects of one kind.
void write_demo_boards(const fs::path& dir) {
  constexpr int training_boards = 20;
  constexpr int all_boards = training_boards + 18;
  const std::vector<std::vector<Flaw>> test_kinds{{}, {Flaw::chip}, {Flaw::scratch},
                                                  {}, {Flaw::spot}, {Flaw::stain}};
  for (int index = 0; index < all_boards; ++index) {
    report_progress(show_progress, "drawing boards", index, all_boards);
    const bool training = index < training_boards;
    BoardOptions options{.seed = index + 1U, .defects = 0};
    if (const std::vector<Flaw>& kinds = test_kinds[index % test_kinds.size()];
        !training && !kinds.empty()) {
      options.kinds = kinds;
      options.defects.reset();
    }
    const MarkedImage board = generate_board(options);
    const std::string label{board.marks.empty() ? good_label : board.marks.front().class_name};
    const std::string name = fmt::format("board_{:02}", options.seed);
    write_png(dir / (training ? "train" : "test") / label, name, board.image);
    if (board.marks.empty()) continue;
    cv::Mat mask = cv::Mat::zeros(board.image.size(), CV_8U);
    for (const Mark& mark : board.marks) mask |= to_mask(mark.region, mask.size());
    write_png(dir / "truth" / label, name + "_mask", mask);
  }
}

struct DemoCommand {
  std::string out = "blemish-demo";

  void declare(CLI::App& app) {
    add_text(app, "--out", out, "DIR", "Where everything goes; by default, blemish-demo");
  }

  [[nodiscard]] Status run() const {
    const fs::path boards = fs::path{out} / "boards";
    const std::string recipe = (fs::path{out} / "boards.blemish").string();
    print_line("1. Generating boards with known defects in " + boards.string());
    write_demo_boards(boards);

    print_line();
    print_line("2. Teaching a recipe on the good boards of train/");
    TeachOptions options;
    options.start.options.pitch = Pitch{0.2, 0.2};
    run_teaching({.dir = (boards / "train").string()}, options, recipe);

    print_line();
    print_line("3. Inspecting test/, and comparing with the masks of truth/");
    return run_evaluation(
        {.recipe_path = recipe, .out = out},
        {.dir = (boards / "test").string(), .truth = (boards / "truth").string()});
  }
};

}  // namespace

Verb add_demo(CLI::App& app) {
  return add_verb<DemoCommand>(app, "demo", "Generates boards, teaches a recipe and tests it");
}

}  // namespace blemish::cli
