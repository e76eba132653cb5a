// Teaches the box detector in three passes. A first model, from a few images, points out the sound
// cells that are hard to tell from defects. A voter for each fold then learns from those too. Last,
// each voter proposes candidates in the images that it never saw, and they set the limit and teach
// the crop classifier.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "blemish/core/nested_progress.hpp"
#include "blemish/dataset/metrics.hpp"
#include "blemish/detect/boxes.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/region/morphology.hpp"
#include "classify/scan.hpp"
#include "inspect/networks.hpp"
#include "inspect/teach_crops.hpp"

namespace blemish {
namespace {

constexpr int box_folds = 3;
constexpr double lowest_box_limit = BoxDetector::outline_score;

/// Where a cell's centre must lie for the cell to show the mark. A box's corners are mostly sound,
/// so it stands for its ellipse.
Region core_of(const Mark& mark, int cell_px) {
  if (!mark.is_box) return dilate(mark.region, disc(0.75 * cell_px));
  const cv::Rect2d box = mark.region.box();
  const double radius_x = std::max(box.width / 2, 0.75 * cell_px);
  const double radius_y = std::max(box.height / 2, 0.75 * cell_px);
  std::vector<cv::Point2d> corners(24);
  for (int corner = 0; corner < 24; ++corner) {
    const double angle = corner * CV_PI / 12;
    corners[corner] = (box.tl() + box.br()) / 2 +
                      cv::Point2d{radius_x * std::cos(angle), radius_y * std::sin(angle)};
  }
  return polygon(corners);
}

/// The rows of highest priority among those offered.
class Foremost {
 public:
  explicit Foremost(std::size_t size) : size_(size) {}

  void offer(const cv::Mat1f& row, double priority) {
    if (rows_.size() == size_) {
      if (priority <= rows_.begin()->first) return;
      rows_.erase(rows_.begin());
    }
    rows_.emplace(priority, row.clone());
  }

  /// Adds them, to count `weight` together.
  void add_to(Examples& examples, int label, double weight, int group) const {
    for (const auto& [priority, row] : rows_) {
      examples.rows.push_back(row);
      examples.classes.push_back(label);
      examples.weights.push_back(static_cast<float>(weight / std::ssize(rows_)));
      examples.groups.push_back(group);
    }
  }

 private:
  std::size_t size_;
  std::multimap<double, cv::Mat1f> rows_;
};

/// What is kept of one image: random cells of each mark and of the sound surface, and the sound
/// ones that a critic most suspects.
class KeptCells {
 public:
  KeptCells(const std::vector<Mark>& marks, int cell_px, std::size_t quota)
      : sound_(quota), hard_(quota) {
    for (const Mark& mark : marks) {
      const double cells = static_cast<double>(mark.region.area_px()) / (cell_px * cell_px);
      marks_.push_back(
          {core_of(mark, cell_px), std::min(cells, 1.0), Foremost{quota / marks.size() + 1}});
      doubtful_ = doubtful_ | mark.region | marks_.back().core;
    }
  }

  void offer(const classify::JoinedCells& cells, const BoxDetector* critic, cv::RNG& random) {
    const auto& [rows, centres] = cells;
    const cv::Mat1f suspicion = critic != nullptr ? critic->log_odds(rows) : cv::Mat1f{};
    for (int row = 0; row < rows.rows; ++row) {
      const double chance = random.uniform(0.0, 1.0);
      if (!doubtful_.contains(centres[row])) {
        sound_.offer(rows.row(row), chance);
        if (critic != nullptr) hard_.offer(rows.row(row), suspicion(row));
        continue;
      }
      for (Marked& mark : marks_) {
        if (mark.core.contains(centres[row])) mark.cells.offer(rows.row(row), chance);
      }
    }
  }

  void add_to(Examples& examples, int image) const {
    sound_.add_to(examples, 0, 2, image);
    hard_.add_to(examples, 0, 1, image);
    for (const Marked& mark : marks_) mark.cells.add_to(examples, 1, mark.weight, image);
  }

 private:
  struct Marked {
    Region core;
    double weight;  ///< The same for each, unless it is smaller than a cell.
    Foremost cells;
  };

  std::vector<Marked> marks_;
  Region doubtful_;
  Foremost sound_;
  Foremost hard_;
};

/// The `KeptCells` of all the samples: at most about 30,000.
Examples gather_cells(const Lesson& lesson, const Backbone& backbone,
                      const std::vector<const Sample*>& samples, const BoxDetector* critic) {
  constexpr auto grid = classify::Grid::fine;
  const std::size_t quota = std::min<std::size_t>(10'000 / samples.size(), 256);
  const std::string_view stage = critic != nullptr ? "finding hard cells" : "learning boxes";
  cv::RNG random{1};
  Examples examples;
  lesson.for_each(stage, samples, [&](std::size_t index, const Frame& frame, const auto& marks) {
    KeptCells kept{marks, classify::cell_px(backbone, grid), quota};
    classify::scan(backbone, frame, frame.part.region,
                   held_at(lesson.progress, stage, index, samples.size()),
                   [&](const classify::Sight& sight) {
                     kept.offer(classify::join_stages(sight, backbone, grid), critic, random);
                   });
    kept.add_to(examples, static_cast<int>(index));
  });
  return examples;
}

/// Defects together weigh a quarter of the sound surface.
Perceptron fit_cell_voter(Examples examples, std::uint64_t seed, const Progress& progress) {
  std::array<double, 2> masses{};
  for (int row = 0; row < examples.rows.rows; ++row) {
    masses.at(examples.classes[row]) += examples.weights[row];
  }
  require(
      masses[0] > 0 && masses[1] > 0,
      "too few of the boxes lie on a part that can be inspected, or they leave no sound surface");
  for (int row = 0; row < examples.rows.rows; ++row) {
    if (examples.classes[row] == 1) examples.weights[row] *= 0.25 * masses[0] / masses[1];
  }
  return Perceptron::fit(examples, {.strength = 0.01, .iterations = 60, .seed = seed}, progress);
}

/// What voters find in images that they never saw.
class HeldOutCandidates {
 public:
  void add(const Sample& sample, Detection detection, const std::vector<Mark>& marks) {
    Image& image = images_[&sample];
    image.candidates = std::move(detection.candidates);
    std::ranges::stable_sort(image.candidates, std::greater{}, &Candidate::score);
    std::ranges::transform(marks, std::back_inserter(image.marks), &Mark::region);
  }

  [[nodiscard]] std::vector<Defect> above(const Sample& sample, double limit) const {
    std::vector<Defect> defects;
    for (const Candidate& candidate : images_.at(&sample).candidates) {
      if (candidate.score > limit) {
        defects.push_back({candidate.class_name, candidate.region, candidate.score});
      }
    }
    return defects;
  }

  struct Outcome {
    Rate found{};                   ///< Of the marks.
    std::int64_t false_alarms = 0;  ///< A second piece of one mark is one too.

    [[nodiscard]] std::int64_t cost() const {
      return 3 * (found.total - found.count) + false_alarms;
    }
  };

  [[nodiscard]] Outcome at(double limit) const {
    Outcome outcome;
    for (const auto& [sample, image] : images_) {
      std::vector<Region> regions;
      std::ranges::transform(above(*sample, limit), std::back_inserter(regions), &Defect::region);
      const Matches matches = match(regions, image.marks);
      for (const bool hit : matches.mark_hit) outcome.found.add(hit);
      outcome.false_alarms += std::ssize(regions) - matches.hits;
    }
    return outcome;
  }

 private:
  struct Image {
    std::vector<Candidate> candidates;
    std::vector<Region> marks;
  };
  std::map<const Sample*, Image> images_;
};

/// The lowest of the limits that cost least.
double cheapest_limit(const HeldOutCandidates& held_out) {
  std::vector<double> limits(16);
  for (int step = 0; step < 16; ++step) limits[step] = lowest_box_limit * std::exp2(step / 4.0);
  return std::ranges::min(limits, {}, [&](double limit) { return held_out.at(limit).cost(); });
}

}  // namespace

void choose_background_for_boxes(const std::vector<Sample>& samples, Lesson& lesson) {
  PartOptions& part = lesson.recipe.options.part;
  if (part.background != Background::automatic) return;
  for (const std::size_t index : spread_over(samples.size(), 100)) {
    report_progress(lesson.progress, "reading", index, samples.size());
    const Frame frame = make_frame(samples[index].load().image);
    try {
      static_cast<void>(locate_part(frame.grey, part));
    } catch (const Uninspectable& cause) {
      part.background = Background::none;
      return lesson.note(fmt::format(
          "Whole frames are inspected, so a missing part may go unnoticed, because in {} {}.",
          samples[index].name, cause.what()));
    }
  }
}

void teach_boxes(Lesson& lesson, std::string_view because) {
  if (!lesson.backbone) throw InvalidArgument("the box detector needs a backbone");
  const Backbone& backbone = *lesson.backbone;
  const std::vector<const Sample*> samples = good_and_marked(lesson);
  std::vector<const Sample*> marked = samples;
  std::erase_if(marked, [](const Sample* sample) { return sample->good(); });
  require(marked.size() >= least_images_to_validate, "the box detector needs boxes or masks on ",
          least_images_to_validate, " defective images, but has ", marked.size());
  lesson.note(fmt::format("Taught the box detector from {} images{}.", samples.size(), because));
  const BoxDetector critic{
      backbone,
      {fit_cell_voter(gather_cells(lesson, backbone, spread_over(marked, 24), nullptr), 1,
                      lesson.progress)}};
  const Examples cells = gather_cells(lesson, backbone, samples, &critic);

  // Neighbours in a folder are often cut from one piece, so they are held out in runs.
  const std::size_t good = samples.size() - marked.size();
  const auto fold_of_image = [&](std::size_t image) {
    return image < good ? image * box_folds / good : (image - good) * box_folds / marked.size();
  };
  std::vector<Perceptron> voters;
  for (std::size_t fold = 0; fold < box_folds; ++fold) {
    std::vector<int> others;
    for (int row = 0; row < cells.rows.rows; ++row) {
      if (fold_of_image(cells.groups[row]) != fold) others.push_back(row);
    }
    voters.push_back(fit_cell_voter(cells.pick(others), fold + 1,
                                    held_at(lesson.progress, "fitting", fold, box_folds)));
  }
  lesson.recipe.detectors = {BoxDetector{backbone, voters}.save()};

  double& limit = lesson.recipe.options.limit;
  const bool limit_was_set = limit != InspectOptions{}.limit;
  HeldOutCandidates held_out;
  constexpr std::string_view stage = "setting the limit";
  lesson.for_each(stage, samples, [&](std::size_t index, const Frame& frame, const auto& marks) {
    const BoxDetector without{backbone, {voters[fold_of_image(index)]}};
    held_out.add(*samples[index],
                 without.detect(frame, {limit_was_set ? limit : lowest_box_limit},
                                held_at(lesson.progress, stage, index, samples.size())),
                 marks);
  });
  if (!limit_was_set) limit = cheapest_limit(held_out);
  const HeldOutCandidates::Outcome outcome = held_out.at(limit);
  lesson.note(fmt::format(
      "The limit is {:.3g}, {}. In cross-validation the detector finds {} of {} marks, with {} "
      "false "
      "alarms in {} images. It finds only the kinds of defect that were marked.",
      limit, limit_was_set ? "as set" : "where a missed mark costs as much as 3 false alarms",
      outcome.found.count, outcome.found.total, outcome.false_alarms, samples.size()));
  if (lesson.model) return add_network_classifier(Subject::crop, *lesson.model, lesson);
  add_crop_classifier(lesson, false, [&](const Sample& sample, const Frame&, double above) {
    return held_out.above(sample, above);
  });
}

}  // namespace blemish
