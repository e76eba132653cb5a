#include <fmt/format.h>

#include <array>

#include "blemish/io/image.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/synth/board.hpp"
#include "blemish/synth/tile.hpp"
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

/// Two products. Their production tiles lie loose in train/, and are filed by grade in test/.
void write_demo_tiles(const fs::path& dir) {
  const std::vector<std::pair<std::string, FaceOptions>> products{
      {"marble", {.size = {320, 320}}},
      {"terracotta", {.size = {320, 320}, .print = Print::plain, .ground = {55, 22, 24}}}};
  constexpr std::array delta_e{0.15, 1.25, 3.5};  // By grade.
  constexpr int masters = 3;
  constexpr int training = masters + 12;
  constexpr int each = training + 9;
  for (int index = 0; index < 2 * each; ++index) {
    report_progress(show_progress, "drawing tiles", index, std::size_t{2} * each);
    auto [product, options] = products[index / each];
    const int place = index % each;
    const auto grade = static_cast<Grade>(place < masters ? 0 : place % 3);
    options.seed = index + 1U;
    options.cover = cv::RNG{options.seed << 20}.uniform(0.1, 0.3);
    const double off = delta_e.at(static_cast<std::size_t>(grade)) * (0.9 + 0.05 * (place % 5));
    const cv::Mat3f face = generate_face(options) + random_shade(options.ground, off, options.seed);
    const fs::path folder = place >= training
                                ? dir / "test" / product / to_string(grade)
                                : dir / "train" / product / (place < masters ? good_label : "");
    write_png(folder, fmt::format("tile_{:02}", options.seed),
              photograph(face, {.seed = options.seed, .on_conveyor = true}));
  }
}

struct DemoCommand {
  std::string out = "blemish-demo";

  void declare(CLI::App& app) {
    add_text(app, "--out", out, "DIR", "Where everything goes; by default, blemish-demo");
  }

  [[nodiscard]] Status run() const {
    const Status boards = inspect_boards();
    print_line();
    return std::max(boards, grade_tiles());
  }

  [[nodiscard]] Status grade_tiles() const {
    const fs::path tiles = fs::path{out} / "tiles";
    const std::string recipe = (fs::path{out} / "tiles.blemish").string();
    print_line("4. Generating tiles of known shades in " + tiles.string());
    write_demo_tiles(tiles);

    print_line();
    print_line("5. Teaching their masters, and fitting limits to the other tiles of train/");
    run_teaching({.dir = (tiles / "train").string()}, {.method = Method::shade}, recipe);

    print_line();
    print_line("6. Grading test/");
    return run_evaluation({.recipe_path = recipe, .out = (fs::path{out} / "shades").string()},
                          {.dir = (tiles / "test").string()});
  }

  [[nodiscard]] Status inspect_boards() const {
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
  return add_verb<DemoCommand>(app, "demo",
                               "Generates boards and tiles, teaches recipes and tests them");
}

}  // namespace blemish::cli
