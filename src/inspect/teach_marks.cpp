// Learns marked defects. A mark says only that some of its cells show the defect, and an image
// fails on its one worst cell, so this is multiple-instance learning: each round fits to the cells
// of each mark, and of each good image, that the last round found most like a defect.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "blemish/region/morphology.hpp"
#include "inspect/texture_lesson.hpp"
#include "learn/blocks.hpp"

namespace blemish {
namespace {

using learn::highest_of;

/// What a set of voters judges: cells by their cues, or blocks by their patches.
enum class Unit { cell, block };

cv::Mat1f log_odds_of(const Perceptron& voter, const cv::Mat1f& rows) {
  return texture::opinion_of(voter.logits(rows)).log_odds;
}

/// The rows of highest priority among all that it has been offered.
struct Shortlist {
  cv::Mat1f rows{};
  std::vector<float> priorities{};

  void offer(const cv::Mat1f& all, const std::vector<int>& cells, std::vector<float> ranks,
             int size) {
    for (const int at : highest_of(ranks, size)) {
      rows.push_back(all.row(cells[at]));
      priorities.push_back(ranks[at]);
    }
    const std::vector<int> kept = highest_of(priorities, size);
    rows = pick_rows(rows, kept);
    ranks.resize(kept.size());
    std::ranges::transform(kept, ranks.begin(), [&](int at) { return priorities[at]; });
    priorities = std::move(ranks);
  }
};

/// Some cells of one good image, or of the marks of one class in one image.
struct Bag {
  Shortlist random{};
  Shortlist suspect{};  ///< Of the pass that is under way.
  cv::Mat1f suspects{};
  std::int64_t cells = 0;
};

/// By class, which is empty for the sound surface, and then by sample.
using Bags = std::map<std::string, std::map<std::size_t, Bag>>;

/// The indices, among the window's `scored_cells` or its blocks, of those in its core that hold
/// some of `region` and of the surface.
std::vector<int> units_under(const Region& region, const View& view, Unit unit) {
  const int side = unit == Unit::cell ? 1 : texture::block_px / texture::cell_px;
  const cv::Rect area =
      unit == Unit::cell ? view.window.scored_cells() : cv::Rect{{}, blocks_of(view.window).size};
  const Region cells =
      shrink(translate(region & view.window.core, -view.window.box.tl()), texture::cell_px);
  std::vector<int> indices;
  for (const Run& run : cells.runs()) {
    for (int x = run.begin; x < run.end; ++x) {
      if (view.cues.cover(run.y, x) > 0)
        indices.push_back((run.y / side - area.y) * area.width + x / side - area.x);
    }
  }
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

cv::Mat1f describe_units(const TextureLesson& teaching, const View& view, Unit unit) {
  if (unit == Unit::block) return describe_blocks(view.patches, view.window);
  return describe_cells(view.cues, teaching.model.sound.noise(view.cues.spreads), view.window,
                        teaching.options.speed);
}

cv::Mat1f sound_scores(const TextureLesson& teaching, const View& view, Unit unit) {
  cv::Mat1f scores = teaching.model.sound.score(view.cues, view.window);
  if (unit == Unit::cell) return scores(view.window.scored_cells()).clone();
  cv::resize(scores, scores, blocks_of(view.window).size, 0, 0, cv::INTER_AREA);
  return scores;
}

/// For each class, where the window may show it. The edge of a flaw often says most.
std::map<std::string, Region> places_of(const View& view, bool good) {
  if (good) return {{"", Region{view.window.core}}};
  std::map<std::string, Region> places;
  for (const Mark& mark : view.marks) {
    const Region near = mark.region & grown(view.window.core, texture::cell_px);
    places[mark.class_name] = places[mark.class_name] | dilate(near, disc(texture::cell_px));
  }
  return places;
}

/// Adds the cells that look most like defects to the bags: to the voters, or without any, to the
/// sound model. The first pass also draws cells at random.
void gather(const TextureLesson& teaching, const std::vector<const Sample*>& samples, Unit unit,
            std::span<const Perceptron> voters, Bags& bags) {
  const int size =
      std::clamp(static_cast<int>(20'000 / samples.size()), 32, 512) / (unit == Unit::cell ? 1 : 3);
  cv::RNG random{1};
  const auto offer = [&](const View& view) {
    cv::Mat1f rows;
    cv::Mat1f suspicion;
    for (const auto& [name, place] : places_of(view, samples[view.sample]->good())) {
      const std::vector<int> cells = units_under(place, view, unit);
      if (cells.empty()) continue;
      if (rows.empty()) {
        rows = describe_units(teaching, view, unit);
        suspicion = voters.empty() ? sound_scores(teaching, view, unit)
                                   : log_odds_of(voters[view.sample % voters.size()], rows);
      }
      Bag& bag = bags[name][view.sample];
      std::vector<float> ranks(cells.size());
      std::ranges::transform(cells, ranks.begin(), [&](int cell) { return suspicion[0][cell]; });
      bag.suspect.offer(rows, cells, ranks, size);
      if (!voters.empty()) continue;
      random.fill(ranks, cv::RNG::UNIFORM, 0, 1);
      bag.random.offer(rows, cells, ranks, size);
      bag.cells += std::ssize(cells);
    }
  };
  teaching.for_each_view("learning marks", samples, offer, {.patches = unit == Unit::block});
  for (auto& [name, of_class] : bags) {
    for (auto& [sample, bag] : of_class) {
      if (!bag.suspect.rows.empty()) bag.suspects.push_back(std::exchange(bag.suspect, {}).rows);
    }
  }
}

/// The `count` rows of a bag that look most like a defect to `voter`, or without one, random rows.
cv::Mat1f draw(const Bag& bag, const Perceptron* voter, int count) {
  if (voter == nullptr) return bag.random.rows.rowRange(0, std::min(count, bag.random.rows.rows));
  cv::Mat1f rows;
  cv::vconcat(bag.random.rows, bag.suspects, rows);
  const cv::Mat1f log_odds = log_odds_of(*voter, rows);
  return pick_rows(rows, highest_of({log_odds[0], log_odds.total()}, count));
}

void add_examples(const cv::Mat1f& rows, int label, double total_weight, Examples& examples) {
  examples.rows.push_back(rows);
  examples.classes.resize(examples.rows.rows, label);
  examples.weights.resize(examples.rows.rows, static_cast<float>(total_weight / rows.rows));
}

Perceptron fit_voter(const std::vector<const Bag*>& sound, const Bags& defects, std::uint64_t seed,
                     const Progress& progress) {
  constexpr int rounds = 4;
  constexpr double defect_weight = 0.25;  ///< Against 1 for the sound surface.
  std::size_t defect_bags = 0;
  for (const auto& [name, of_class] : defects) defect_bags += of_class.size();
  const int sound_count = std::max(static_cast<int>(2000 / sound.size()), 4);
  const int defect_count = std::clamp(static_cast<int>(2000 / defect_bags), 4, 64);

  Perceptron voter;
  cv::Mat1f sound_rows;
  for (int round = 0; round < rounds; ++round) {
    const Perceptron* const last = round == 0 ? nullptr : &voter;
    for (const Bag* bag : sound) sound_rows.push_back(draw(*bag, last, sound_count));
    Examples examples;
    add_examples(sound_rows, 0, 1, examples);
    for (int label = 1; const auto& [name, of_class] : defects) {
      for (const auto& [sample, bag] : of_class) {
        const auto share =
            static_cast<int>(std::min<std::int64_t>(bag.cells / 4 + 1, defect_count));
        add_examples(draw(bag, last, round == 0 ? 2 * defect_count : share), label,
                     defect_weight / static_cast<double>(defect_bags), examples);
      }
      ++label;
    }
    voter = Perceptron::fit(
        examples,
        {.hidden = 32, .strength = 0.015, .iterations = round + 1 < rounds ? 20 : 50, .seed = seed},
        progress);
  }
  return voter;
}

/// Without classes or voters if no mark lies on a surface.
texture::MarkModel fit_voters(const TextureLesson& teaching,
                              const std::vector<const Sample*>& marked, Unit unit) {
  const Lesson& lesson = teaching.lesson;
  const std::vector<std::size_t> chosen = spread_over(lesson.good.size(), 512);
  const std::vector<const Sample*> good = samples_at(lesson.good, chosen);
  texture::MarkModel model;
  Bags sound;
  Bags defects;
  for (int pass = 0; pass < 2; ++pass) {
    gather(teaching, marked, unit, model.voters, defects);
    if (defects.empty()) return {};
    gather(teaching, good, unit, model.voters, sound);
    model.voters.clear();
    for (std::size_t fold = 0; fold < teaching.quarters(); ++fold) {
      std::vector<const Bag*> others;
      for (const auto& [sample, bag] : sound[""]) {
        if (teaching.quarter_of(chosen[sample]) != fold) others.push_back(&bag);
      }
      model.voters.push_back(fit_voter(others, defects, fold + 1, lesson.progress));
    }
  }
  for (const auto& [name, of_class] : defects) model.classes.push_back(name);
  return model;
}

}  // namespace

void learn_marks(TextureLesson& teaching) {
  Lesson& lesson = teaching.lesson;
  std::vector<const Sample*> marked;
  std::ranges::copy_if(lesson.defective, std::back_inserter(marked), &Sample::marked);
  if (const std::size_t bare = lesson.defective.size() - marked.size(); bare > 0) {
    lesson.note(
        fmt::format("{} defective images have no mask or box, so they taught nothing.", bare));
  }
  if (marked.empty()) return;

  // Each label keeps its share of a bounded number of images, and a rare one all of its own.
  std::map<std::string, std::vector<const Sample*>> by_label;
  for (const Sample* sample : marked) by_label[sample->label].push_back(sample);
  marked.clear();
  for (const auto& [label, samples] : by_label) {
    const std::size_t most = std::max<std::size_t>(512 / by_label.size(), 1);
    std::ranges::copy(samples_at(samples, spread_over(samples.size(), most)),
                      std::back_inserter(marked));
  }
  TextureModel& model = teaching.model;
  model.marks = fit_voters(teaching, marked, Unit::cell);
  if (model.marks.voters.empty()) {
    return lesson.note(
        "No mark lies on a part that can be inspected, so the marks taught nothing.");
  }
  if (model.patches) model.patches->voters = fit_voters(teaching, marked, Unit::block).voters;
  lesson.note(
      fmt::format("Learned {} from {} marked images. They will fare better than new defects: judge "
                  "the recipe on others.",
                  fmt::join(model.marks.classes, ", "), marked.size()));
}

}  // namespace blemish
