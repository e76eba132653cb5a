#include "blemish/texture/saliency.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <set>

#include "blemish/core/statistics.hpp"
#include "blemish/core/stopwatch.hpp"
#include "blemish/io/samples.hpp"
#include "commands.hpp"

namespace accuracy {
namespace {

struct SaliencyRun {
  std::filesystem::path folder;
  std::filesystem::path truth;
  std::set<std::string> classes;
  std::optional<double> sigma_px;
};

double pixel_auc(const cv::Mat1f& map, const std::vector<blemish::Mark>& marks) {
  blemish::Region truth;
  for (const blemish::Mark& mark : marks) truth = truth | mark.region;
  std::vector<double> sound;
  std::vector<double> marked;
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) {
      (truth.contains({x, y}) ? marked : sound).push_back(map(y, x));
    }
  }
  return blemish::auroc(sound, marked).value_or(blemish::Estimate{.value = 0.5}).value;
}

/// The median of three runs, in milliseconds.
double median_ms(const std::function<void()>& work) {
  std::vector<double> laps(3);
  for (blemish::Stopwatch watch; double& lap : laps) {
    work();
    lap = watch.lap_ms();
  }
  return blemish::median(laps);
}

template <class Options>
void print_saliency(const char* name,
                    cv::Mat1f (*method)(const cv::Mat&, const Options&, const blemish::Roi&),
                    const std::vector<blemish::MarkedImage>& images, const SaliencyRun& run) {
  Options options;
  options.sigma_px = run.sigma_px.value_or(options.sigma_px);
  std::vector<double> areas;
  std::vector<double> times;
  std::vector<double> ratios;
  for (const blemish::MarkedImage& sample : images) {
    cv::Mat1f map;
    cv::Mat blurred;
    times.push_back(median_ms([&] { map = method(sample.image, options, {}); }));
    ratios.push_back(times.back() / median_ms([&] { cv::blur(sample.image, blurred, {31, 31}); }));
    areas.push_back(pixel_auc(map, sample.marks));
  }
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(areas, mean, deviation);
  fmt::print("{:<18} AUC {:.3f} +- {:.3f}, worst {:.3f}; {:.1f} ms, {:.0f} blurs\n", name, mean[0],
             1.96 * deviation[0] / std::sqrt(areas.size() - 1), std::ranges::min(areas),
             blemish::median(times), blemish::median(ratios));
}

}  // namespace

void add_saliency(CLI::App& app) {
  const auto run = std::make_shared<SaliencyRun>();
  CLI::App* const command =
      app.add_subcommand("saliency", "Mean pixel AUC and cost of each saliency map");
  command->add_option("folder", run->folder, "Class folders of grey images")->required();
  command->add_option("truth", run->truth, "Their masks")->required();
  command->add_option("classes", run->classes)->required();
  command->add_option("--sigma", run->sigma_px, "Smoothing in pixels, in place of the defaults");
  command->callback([run] {
    std::vector<blemish::MarkedImage> images;
    for (const blemish::Sample& sample : blemish::load_samples(run->folder, run->truth)) {
      if (run->classes.contains(sample.label)) images.push_back(sample.load());
    }
    std::erase_if(images, [](const blemish::MarkedImage& image) { return image.marks.empty(); });
    blemish::require(images.size() > 1, "those classes have fewer than two marked images");
    fmt::print("{} marked images\n", images.size());
    cv::setNumThreads(1);
    print_saliency("phase only", blemish::phase_only_saliency, images, *run);
    print_saliency("spectral residual", blemish::spectral_residual_saliency, images, *run);
    print_saliency("Boolean maps", blemish::boolean_map_saliency, images, *run);
    print_saliency("MCue2", blemish::mcue2_saliency, images, *run);
  });
}

}  // namespace accuracy
