#include <fmt/format.h>

#include <algorithm>

#include "blemish/dataset/metrics.hpp"
#include "blemish/detect/surface.hpp"
#include "inspect/lesson.hpp"

namespace blemish {
namespace {

/// A way to draw defects, and how well it has matched the masks.
struct Drawing {
  SurfaceOptions options;
  SegmentationAreas areas{};

  [[nodiscard]] std::int64_t wrong_px() const { return areas.extra_px + areas.missed_px; }
};

/// The given options, then a grid of factors and offsets, the latter from 0.5% to 45% of the grey.
std::vector<Drawing> drawings_to_try(SurfaceOptions options, double grey_level) {
  std::vector<Drawing> drawings{{options}};
  if (options.thresholds != SurfaceOptions::Thresholds::fixed) {
    options.outlines = SurfaceOptions::Thresholds::fixed;
  }
  for (const double factor : {0.0, 0.3, 0.6, 1.0, 2.0}) {
    for (int step = 0; step < 14; ++step) {
      options.emphasis.factor = factor;
      options.offset = 0.005 * grey_level * std::pow(2.0, step / 2.0);
      drawings.push_back({options});
    }
  }
  return drawings;
}

/// Searches the factor and the offset that draw the masks with the fewest wrong pixels.
SurfaceOptions fit_masks(const SurfaceDetector& detector, const Search& search, Lesson& lesson) {
  std::vector<const Sample*> marked;
  std::ranges::copy_if(lesson.defective, std::back_inserter(marked), &Sample::marked);
  const std::size_t stride = stride_for(marked, 48);
  std::erase_if(marked,
                [index = std::size_t{}, stride](auto) mutable { return index++ % stride != 0; });

  std::vector<Drawing> drawings = drawings_to_try(detector.options(), lesson.grey_level);
  const bool fixed = detector.options().thresholds == SurfaceOptions::Thresholds::fixed;
  constexpr std::string_view stage = "fitting masks";
  lesson.for_each(stage, marked, [&](std::size_t index, const Frame& frame, const auto& marks) {
    if (std::ranges::any_of(marks, &Mark::is_box)) return;
    Region truth;
    for (const Mark& mark : marks) truth = truth | mark.region;
    const Region region = surface::surface_of(frame, detector.options());
    std::vector<Candidate> candidates = detector.detect(frame, search).candidates;
    for (Drawing& drawing : drawings) {
      report_progress(lesson.progress, stage, index, marked.size());
      if (fixed) candidates = SurfaceDetector{drawing.options}.detect(frame, search).candidates;
      std::vector<Region> found(candidates.size());
      std::ranges::transform(candidates, found.begin(), [&](const Candidate& candidate) {
        return surface::redraw(frame, region, drawing.options, candidate);
      });
      drawing.areas.add(unite(found), truth);
    }
  });

  const Drawing& given = drawings.front();
  if (given.areas.true_px == 0) return given.options;
  const Drawing& best =
      *std::ranges::min_element(drawings.begin() + 1, drawings.end(), {}, &Drawing::wrong_px);
  const bool better = best.wrong_px() < given.wrong_px();
  lesson.note(fmt::format(
      "Factor {:g} and offset {:.3g} draw the masks best, with {} wrong pixels against {} before, "
      "so they are {}.",
      best.options.emphasis.factor, best.options.offset, best.wrong_px(), given.wrong_px(),
      better ? "used" : "not used"));
  return better ? best.options : given.options;
}

}  // namespace

void teach_surface(Lesson& lesson) {
  require(lesson.recipe.detectors.size() == 1 &&
              lesson.recipe.detectors.front().type == SurfaceDetector::type,
          "the recipe to start from must have the surface detector and no other");
  Step& step = lesson.recipe.detectors.front();
  SurfaceOptions options = SurfaceDetector::load(step).options();

  if (options.thresholds == SurfaceOptions::Thresholds::fixed) {
    step = SurfaceDetector{fit_masks(SurfaceDetector{options}, {}, lesson)}.save();
    return lesson.note("The thresholds are fixed, so the good images set no limit.");
  }

  // The noise comes from a bounded number of cells, whatever the number of images.
  constexpr std::size_t most_images = 256;
  constexpr std::size_t most_cells = 4096;
  const std::size_t stride = stride_for(lesson.good, most_images) | 1;  // Odd, to meet every fold.
  std::vector<const Sample*> chosen;
  for (std::size_t index = 0; index < lesson.good.size(); index += stride) {
    chosen.push_back(lesson.good[index]);
  }
  std::vector<surface::NoiseSample> noise;
  lesson.for_each("measuring noise", chosen, [&](std::size_t, const Frame& frame, const auto&) {
    const Region region = surface::surface_of(frame, options);
    noise.push_back(surface::sample_noise(surface::survey_frame(frame, region),
                                          static_cast<int>(most_cells / chosen.size())));
  });
  const auto units_without = [&](std::optional<std::size_t> fold) {
    std::vector<const surface::NoiseSample*> others;
    for (std::size_t index = 0; index < noise.size(); ++index) {
      if (index * stride % lesson.folds() != fold) others.push_back(&noise[index]);
    }
    return surface::teach_units(others);
  };
  lesson.set_limit([&](std::size_t fold) {
    return std::make_unique<SurfaceDetector>(options, units_without(fold));
  });

  const cv::Mat1f units = units_without(std::nullopt);
  options =
      fit_masks(SurfaceDetector{options, units}, {.limit = lesson.recipe.options.limit}, lesson);
  step = SurfaceDetector{options, units}.save();
}

}  // namespace blemish
