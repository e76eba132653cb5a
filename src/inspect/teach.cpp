#include "blemish/inspect/teach.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/prepare.hpp"
#include "inspect/lesson.hpp"

namespace blemish {
namespace {

/// How the good parts lie and are lit.
struct Scenes {
  std::vector<double> grey_levels;
  std::vector<double> whole_areas_px;  ///< Of the parts that are in full view.
  std::size_t on_conveyor = 0;
  double full_scale = 0;

  void add(const Frame& frame, const ExposureOptions& options) {
    const Exposure exposure = measure_exposure(frame, options);
    grey_levels.push_back(exposure.brightness * exposure.full_scale);
    full_scale = std::max(full_scale, exposure.full_scale);
    on_conveyor += frame.part.on_conveyor ? 1 : 0;
    if (const Region& part = frame.part.region; lies_within(part, grown(bounds(frame.grey), -1))) {
      whole_areas_px.push_back(static_cast<double>(part.area_px()));
    }
  }
};

/// Sorts the samples into the lesson. A good image that is there twice counts once, or it would be
/// scored by a model that was fitted to its twin.
Scenes read_samples(const std::vector<Sample>& samples, Lesson& lesson) {
  Scenes scenes;
  std::set<std::uint64_t> seen;
  std::vector<std::string> left_out;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    report_progress(lesson.progress, "reading", index, samples.size());
    const Sample& sample = samples[index];
    const cv::Mat image = sample.load().image;
    const bool is_new = seen.insert(fingerprint(image)).second;
    if (!sample.good()) {
      lesson.defective.push_back(&sample);
      continue;
    }
    try {
      require<Uninspectable>(is_new, "it repeats an earlier image");
      scenes.add(prepare_frame(image, lesson.recipe.options), lesson.recipe.options.exposure);
      lesson.good.push_back(&sample);
    } catch (const Uninspectable& cause) {
      left_out.push_back(fmt::format("{} was left out: {}.", sample.name, cause.what()));
    }
  }
  require(lesson.good.size() >= 2, "teaching needs at least 2 good images, but has ",
          lesson.good.size(), left_out.empty() ? "" : ". " + left_out.front());
  lesson.recipe.teaching = {.notes = left_out, .fingerprints = {seen.begin(), seen.end()}};
  return scenes;
}

/// Makes a missing, cut or badly lit part uninspectable, where the user has not set otherwise.
void expect_scenes(const Scenes& scenes, Lesson& lesson) {
  InspectOptions& options = lesson.recipe.options;
  const std::size_t count = lesson.good.size();
  if (options.part.background == Background::automatic && scenes.on_conveyor % count == 0) {
    options.part.background = scenes.on_conveyor > 0 ? Background::conveyor : Background::none;
    lesson.note(scenes.on_conveyor > 0 ? "Every frame must show a part on its conveyor."
                                       : "The surface fills the frame.");
  }
  if (!options.part_area_px && scenes.whole_areas_px.size() == count) {
    const auto [least, most] = std::ranges::minmax(scenes.whole_areas_px);
    if (most <= least * (1 + options.part_area_tolerance / 2)) {
      options.part_area_px = median(scenes.whole_areas_px);
      lesson.note(fmt::format("A part must cover {} px, within {:g}%.", *options.part_area_px,
                              100 * options.part_area_tolerance));
    }
  }
  lesson.grey_level = median(scenes.grey_levels);
  if (options.exposure.min_brightness == ExposureOptions{}.min_brightness) {
    options.exposure.min_brightness = std::ranges::min(scenes.grey_levels) / scenes.full_scale / 2;
  }
}

/// Says how the recipe does on the defective samples.
void try_defective(Lesson& lesson) {
  const Inspector inspector{lesson.recipe};
  std::size_t passed = 0;
  for (std::size_t index = 0; index < lesson.defective.size(); ++index) {
    report_progress(lesson.progress, "trying defects", index, lesson.defective.size());
    const Report report = inspector.inspect(lesson.defective[index]->load().image);
    passed += report.verdict == Verdict::pass ? 1 : 0;
  }
  lesson.note(
      fmt::format("{} of the {} defective images would pass.", passed, lesson.defective.size()));
}

}  // namespace

Recipe start_for(Method method, Recipe start) {
  if (method == Method::texture && start.detectors.size() == 1 &&
      start.detectors[0].type == "surface") {
    start.detectors = {Step{.type = "texture"}};
  }
  return start;
}

Recipe teach(const std::vector<Sample>& samples, const TeachOptions& options,
             const Progress& progress) {
  TeachOptions checked = options;
  OptionTable{checked}.validate();
  Lesson lesson{.good = {},
                .defective = {},
                .recipe = Inspector{start_for(options.method, options.start)}.recipe(),
                .false_reject_rate = options.false_reject_rate,
                .progress = progress};
  expect_scenes(read_samples(samples, lesson), lesson);
  const bool texture = options.method == Method::texture;
  lesson.note(
      fmt::format("Taught the {} detector from {} good images{}.", texture ? "texture" : "surface",
                  lesson.good.size(),
                  options.method == Method::automatic ? ", because it is the default" : ""));
  (texture ? teach_texture : teach_surface)(lesson);
  if (!lesson.defective.empty()) try_defective(lesson);
  return lesson.recipe;
}

}  // namespace blemish
