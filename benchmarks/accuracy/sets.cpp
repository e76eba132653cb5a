#include <ctime>
#include <filesystem>
#include <memory>

#include "blemish/backends/engines.hpp"
#include "blemish/inspect/evaluate.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/io/samples.hpp"
#include "commands.hpp"

namespace accuracy {
namespace {

struct SetArguments {
  std::vector<std::filesystem::path> folders;
  std::string method = "auto";
  std::filesystem::path backbone;
  int threads = cv::getNumThreads();
  bool masks = false;
  std::vector<std::pair<std::string, std::string>> settings;
};

blemish::Recipe teach_set(const std::filesystem::path& folder, const SetArguments& arguments,
                          const blemish::Factories& factories) {
  std::vector<blemish::Sample> samples =
      blemish::load_samples(folder / "train", arguments.masks ? folder / "ground_truth" : "");
  if (!arguments.masks) std::erase_if(samples, [](const auto& sample) { return !sample.good(); });
  blemish::TeachOptions options{.factories = factories};
  if (!arguments.backbone.empty()) options.backbone = blemish::ModelFile::read(arguments.backbone);
  blemish::OptionTable{options}.set("method", arguments.method);
  options.start = blemish::start_for(options.method);
  for (const auto& [name, value] : arguments.settings) options.start.set(name, value);
  return blemish::teach(samples, options);
}

void run_sets(const SetArguments& arguments) {
  cv::setNumThreads(arguments.threads);
  blemish::Factories factories;
  factories.engines = blemish::Engines{blemish::built_engines()};
  blemish::Rate false_rejects;
  blemish::Rate escapes;
  blemish::Rate on_mask;
  double auroc_sum = 0;
  const auto pool = [](blemish::Rate& total, const blemish::Rate& more) {
    total = {total.count + more.count, total.total + more.total};
  };
  for (const std::filesystem::path& folder : arguments.folders) {
    const std::clock_t start = std::clock();
    const blemish::Inspector inspector{teach_set(folder, arguments, factories), factories};
    const std::clock_t taught = std::clock();
    const auto tests = blemish::load_samples(folder / "test", folder / "ground_truth");
    const blemish::Evaluation result = blemish::evaluate(inspector, tests);
    const double teaching_s = static_cast<double>(taught - start) / CLOCKS_PER_SEC;
    const double testing_s = static_cast<double>(std::clock() - taught) / CLOCKS_PER_SEC;
    const blemish::Estimate auroc = result.auroc.value_or(blemish::Estimate{});
    fmt::print(
        "{:<14} AUROC {:.3f} ({:.3f}-{:.3f})  AP {:.3f}  rejected {}/{}  escaped {}/{}  "
        "uninspectable {}  CPU time: teaching {:.1f} s, inspecting {:.1f} ms\n",
        folder.filename().string(), auroc.value, auroc.low, auroc.high,
        result.average_precision.value_or(0), result.false_rejects.count,
        result.false_rejects.total, result.escapes.count, result.escapes.total,
        result.uninspectable.size(), teaching_s, 1000 * testing_s / std::ssize(tests));
    auroc_sum += auroc.value;
    pool(false_rejects, result.false_rejects);
    pool(escapes, result.escapes);
    pool(on_mask, result.all_classes.precision);
  }
  fmt::print("mean AUROC {:.4f}\nfalse rejects {}\nescapes {}\nreported defects on a mask {}\n",
             auroc_sum / std::ssize(arguments.folders), show(false_rejects), show(escapes),
             show(on_mask));
}

}  // namespace

void add_sets(CLI::App& app) {
  const auto arguments = std::make_shared<SetArguments>();
  CLI::App* const command =
      app.add_subcommand("sets", "Teaches on each SET/train, and evaluates on SET/test");
  command->add_option("SET", arguments->folders, "Holds train, test and ground_truth")->required();
  command->add_option("--method", arguments->method);
  command->add_option("--backbone", arguments->backbone, "An ONNX file of feature maps");
  command->add_option("--threads", arguments->threads);
  command->add_flag("--masks", arguments->masks, "Teach from marked defects too");
  command->add_option("--set", arguments->settings, "KEY=VALUE")
      ->delimiter('=')
      ->allow_extra_args(false);
  command->callback([arguments] { run_sets(*arguments); });
}

}  // namespace accuracy
