#include <filesystem>
#include <map>
#include <memory>

#include "blemish/backends/engines.hpp"
#include "blemish/core/stopwatch.hpp"
#include "blemish/inspect/evaluate.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/io/samples.hpp"
#include "commands.hpp"

namespace accuracy {
namespace {

struct ClassArguments {
  std::filesystem::path folder;
  std::filesystem::path backbone;
  std::vector<std::pair<std::string, std::string>> settings;
  std::size_t each = 10;
  int draws = 10;
  bool skip_all = false;
  bool strangers = false;
};

blemish::TeachOptions options_for_classes(const ClassArguments& arguments) {
  blemish::TeachOptions options{.method = blemish::Method::classify};
  for (const auto& [name, value] : arguments.settings)
    blemish::OptionTable{options}.set(name, value);
  if (!arguments.backbone.empty()) {
    options.factories.engines = blemish::Engines{blemish::built_engines()};
    options.backbone = blemish::ModelFile::read(arguments.backbone);
  }
  return options;
}

std::vector<blemish::Sample> draw_samples(std::vector<blemish::Sample> samples, std::size_t each,
                                          cv::RNG& random) {
  std::map<std::string, std::size_t> taken;
  std::vector<blemish::Sample> drawn;
  for (int left = static_cast<int>(samples.size()); left > 0; --left) {
    blemish::Sample& sample = samples[random.uniform(0, left)];
    if (taken[sample.label]++ < each) drawn.push_back(sample);
    std::swap(sample, samples[left - 1]);
  }
  return drawn;
}

/// Prints how a classifier that is taught from `train` does, and returns its accuracy.
double try_classes(std::string_view title, const blemish::TeachOptions& options,
                   const std::vector<blemish::Sample>& train,
                   const std::vector<blemish::Sample>& test) {
  blemish::Stopwatch stopwatch;
  const blemish::Inspector inspector{blemish::teach(train, options), options.factories};
  const double teaching_s = stopwatch.lap_ms() / 1000;
  const blemish::Evaluation result = blemish::evaluate(inspector, test);
  fmt::print("{:<8} {}  unknown {}  uninspectable {}  taught in {:.1f} s\n", title,
             show(result.accuracy),
             std::ranges::count(result.outcomes, blemish::unknown_label, &blemish::Outcome::named),
             result.uninspectable.size(), teaching_s);
  if (result.auroc) {
    fmt::print("         AUROC {:.3f}  rejected {}  escaped {}\n", result.auroc->value,
               show(result.false_rejects), show(result.escapes));
  }
  return result.accuracy.estimate().value_or(blemish::Estimate{}).value;
}

/// Leaves each class out of teaching in turn, and counts its test images that are called unknown.
void try_strangers(const blemish::TeachOptions& options, const std::vector<blemish::Sample>& train,
                   const std::vector<blemish::Sample>& test) {
  std::map<std::string, std::vector<blemish::Sample>> by_class;
  for (const blemish::Sample& sample : test) by_class[sample.label].push_back(sample);
  blemish::Rate unknown;
  for (const auto& untaught : by_class) {
    std::vector<blemish::Sample> others = train;
    std::erase_if(others, [&](const auto& sample) { return sample.label == untaught.first; });
    const blemish::Inspector inspector{blemish::teach(others, options), options.factories};
    for (const blemish::Outcome& outcome : blemish::evaluate(inspector, untaught.second).outcomes) {
      unknown.add(outcome.named == blemish::unknown_label);
    }
  }
  fmt::print("images of an untaught class called unknown: {}\n", show(unknown));
}

void run_classes(const ClassArguments& arguments) {
  const std::vector<blemish::Sample> train = blemish::load_samples(arguments.folder / "train");
  const std::vector<blemish::Sample> test = blemish::load_samples(arguments.folder / "test");
  const blemish::TeachOptions options = options_for_classes(arguments);
  if (arguments.strangers) return try_strangers(options, train, test);
  if (!arguments.skip_all) try_classes("all", options, train, test);
  cv::RNG random{1};
  std::vector<double> accuracies;
  while (std::ssize(accuracies) < arguments.draws) {
    accuracies.push_back(100 * try_classes(fmt::format("draw {}", accuracies.size() + 1), options,
                                           draw_samples(train, arguments.each, random), test));
  }
  if (accuracies.empty()) return;
  const auto [least, most] = std::ranges::minmax(accuracies);
  fmt::print("from {} images a class: mean {:.2f}%, draws from {:.1f}% to {:.1f}%\n",
             arguments.each, cv::mean(accuracies)[0], least, most);
}

}  // namespace

void add_classes(CLI::App& app) {
  const auto arguments = std::make_shared<ClassArguments>();
  CLI::App* const command = app.add_subcommand(
      "classes", "Names SET/test, taught from all of SET/train and from a few images a class");
  command->add_option("SET", arguments->folder, "Holds train and test")->required();
  command->add_option("--backbone", arguments->backbone, "An ONNX file");
  command->add_option("--set", arguments->settings, "An option of teaching, such as head=plain")
      ->delimiter('=')
      ->allow_extra_args(false);
  command->add_flag("--only-draws", arguments->skip_all, "Do not teach from all images");
  command->add_option("--each", arguments->each, "Images of each class in a draw");
  command->add_option("--draws", arguments->draws);
  command->add_flag("--strangers", arguments->strangers, "Instead leave out each class in turn");
  command->callback([arguments] { run_classes(*arguments); });
}

}  // namespace accuracy
