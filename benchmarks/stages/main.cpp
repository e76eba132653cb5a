// Times every stage beside its peer, on the same pixels, and checks that both give one answer.
//
//     benchmarks [--benchmark_filter=REGEX] [PHOTOGRAPH]...

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>

#include "harness.hpp"

namespace bench {

std::vector<Stage>& stages() {
  static std::vector<Stage> all;
  return all;
}

namespace {

/// One stage on one input.
struct Row {
  const Stage* stage;
  const Input* input;
  double pixels = 0;
  bool agreed = false;
  std::map<std::string, double> seconds{};

  [[nodiscard]] std::string name() const { return stage->name + "/" + input->name; }
};

/// Keeps the inputs, but only the latest contest, whose results may be large.
class Arena {
 public:
  const Contest& contest_for(Row& row) {
    if (current_ != &row) {
      cv::Mat& image = images_[row.input];
      if (image.empty()) image = row.input->make();
      contest_ = row.stage->prepare(image);
      contest_.ours();
      contest_.peer();
      row.agreed = contest_.agree();
      row.pixels = static_cast<double>(image.total());
      current_ = &row;
    }
    return contest_;
  }

 private:
  std::map<const Input*, cv::Mat> images_;
  const Row* current_ = nullptr;
  Contest contest_;
};

/// Prints a row once its three medians are known.
class RatioReporter : public benchmark::BenchmarkReporter {
 public:
  explicit RatioReporter(std::vector<Row>& rows) : rows_(rows) {}

  bool ReportContext(const Context&) override {
    fmt::print("OpenCV {}. Medians; one thread but for the last ratio.\n", CV_VERSION);
    fmt::print("{:<34}{:>10}{:>10}{:>9}{:>11}  peer\n", "stage/input", "Mpx/s", "peer's", "ratio",
               "2 threads");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    const auto median = std::ranges::find(runs, "median", &Run::aggregate_name);
    if (median == runs.end()) return;
    const std::string& name = median->run_name.function_name;
    Row& row = *std::ranges::find(rows_, name.substr(0, name.rfind('/')), &Row::name);
    row.seconds[name.substr(name.rfind('/') + 1)] = median->GetAdjustedRealTime() * 1e-9;
    if (row.seconds.size() < 3) return;
    const double ours = row.seconds["ours"];
    const double peer = row.seconds["peer"];
    fmt::print("{:<34}{:>10.1f}{:>10.1f}{:>8.2f}x{:>10.2f}x  {}{}\n", row.name(),
               row.pixels / ours / 1e6, row.pixels / peer / 1e6, peer / ours,
               ours / row.seconds["two"], row.stage->peer, row.agreed ? "" : "  DISAGREES");
  }

 private:
  std::vector<Row>& rows_;
};

void register_row(Row& row, Arena& arena) {
  for (const std::string side : {"peer", "ours", "two"}) {
    const auto time = [&row, &arena, side](benchmark::State& state) {
      const Contest& contest = arena.contest_for(row);
      const auto& work = side == "peer" ? contest.peer : contest.ours;
      cv::setNumThreads(side == "two" ? 2 : 1);
      for ([[maybe_unused]] const auto iteration : state) work();
    };
    benchmark::RegisterBenchmark((row.name() + "/" + side).c_str(), time)
        ->UseRealTime()
        ->MinTime(0.01)
        ->Repetitions(9);
  }
}

bool run(const std::vector<std::string>& photographs) {
  const std::vector<Input> all = inputs(photographs);
  std::vector<Row> rows;
  for (const Stage& stage : stages()) {
    for (const Input& input : all) {
      if (stage.inputs.empty() || std::ranges::count(stage.inputs, input.name) > 0) {
        rows.push_back({&stage, &input});
      }
    }
  }
  Arena arena;
  for (Row& row : rows) register_row(row, arena);
  RatioReporter reporter{rows};
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return std::ranges::all_of(rows,
                             [](const Row& row) { return row.seconds.empty() || row.agreed; });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  return bench::run({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
