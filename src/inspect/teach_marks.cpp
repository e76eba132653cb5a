// Learns marked defects. A mark says only that some of its cells show the defect, and an image
// fails on its one worst cell, so this is multiple-instance learning: each round fits to the cells
// of each mark, and of each good image, that the last round found most like a defect.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "blemish/region/morphology.hpp"
#include "inspect/texture_lesson.hpp"

namespace blemish {
namespace {

constexpr std::size_t most_voters = 4;

/// The indices of the `count` highest priorities.
std::vector<int> highest_of(std::span<const float> priorities, int count) {
  std::vector<int> order(priorities.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + std::min<std::ptrdiff_t>(count, std::ssize(order));
  std::partial_sort(order.begin(), end, order.end(), [&](int a, int b) {
    return priorities[a] != priorities[b] ? priorities[a] > priorities[b] : a < b;
  });
  return {order.begin(), end};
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

/// The indices among the window's `scored_cells` of those in its core that hold some of `region`.
std::vector<int> cells_under(const Region& region, const View& view) {
  const cv::Rect area = view.window.scored_cells();
  const Region cells =
      shrink(translate(region & view.window.core, -view.window.box.tl()), texture::cell_px);
  std::vector<int> indices;
  for (const Run& run : cells.runs()) {
    for (int x = run.begin; x < run.end; ++x) {
      if (view.cues.cover(run.y, x) > 0)
        indices.push_back((run.y - area.y) * area.width + x - area.x);
    }
  }
  return indices;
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
void gather(const TextureLesson& teaching, const std::vector<const Sample*>& samples,
            std::span<const Perceptron> voters, Bags& bags) {
  const int size = std::clamp(static_cast<int>(20'000 / samples.size()), 32, 512);
  cv::RNG random{1};
  teaching.for_each_view("learning marks", samples, [&](const View& view) {
    const texture::SoundModel& sound = teaching.model.sound;
    cv::Mat1f rows;
    cv::Mat1f suspicion;
    for (const auto& [name, place] : places_of(view, samples[view.sample]->good())) {
      const std::vector<int> cells = cells_under(place, view);
      if (cells.empty()) continue;
      if (rows.empty()) {
        rows = describe_cells(view.cues, sound.noise(view.cues.spreads), view.window,
                              teaching.options.speed);
        suspicion =
            voters.empty()
                ? sound.score(view.cues, view.window)(view.window.scored_cells()).clone()
                : texture::consult(voters.subspan(view.sample % voters.size(), 1), rows).log_odds;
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
  });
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
  const cv::Mat1f log_odds = texture::consult({voter, 1}, rows).log_odds;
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

}  // namespace

texture::MarkModel learn_marks(const TextureLesson& teaching) {
  Lesson& lesson = teaching.lesson;
  std::vector<const Sample*> marked;
  std::ranges::copy_if(lesson.defective, std::back_inserter(marked), &Sample::marked);
  if (const std::size_t bare = lesson.defective.size() - marked.size(); bare > 0) {
    lesson.note(
        fmt::format("{} defective images have no mask or box, so they taught nothing.", bare));
  }
  if (marked.empty()) return {};

  // Each label keeps its share of a bounded number of images, and a rare one all of its own.
  std::map<std::string, std::vector<const Sample*>> by_label;
  for (const Sample* sample : marked) by_label[sample->label].push_back(sample);
  marked.clear();
  for (const auto& [label, samples] : by_label) {
    const std::size_t most = std::max<std::size_t>(512 / by_label.size(), 1);
    std::ranges::copy(samples_at(samples, spread_over(samples.size(), most)),
                      std::back_inserter(marked));
  }
  const std::vector<std::size_t> chosen = spread_over(lesson.good.size(), 512);
  const std::vector<const Sample*> good = samples_at(lesson.good, chosen);

  texture::MarkModel model;
  Bags sound;
  Bags defects;
  const std::size_t folds = std::min(most_voters, lesson.good.size());
  for (int pass = 0; pass < 2; ++pass) {
    gather(teaching, marked, model.voters, defects);
    if (defects.empty()) {
      lesson.note("No mark lies on a part that can be inspected, so the marks taught nothing.");
      return {};
    }
    gather(teaching, good, model.voters, sound);
    model.voters.clear();
    for (std::size_t fold = 0; fold < folds; ++fold) {
      std::vector<const Bag*> others;
      for (const auto& [sample, bag] : sound[""]) {
        if (fold_of(chosen[sample], lesson.good.size(), folds) != fold) others.push_back(&bag);
      }
      model.voters.push_back(fit_voter(others, defects, fold + 1, lesson.progress));
    }
  }
  for (const auto& [name, of_class] : defects) model.classes.push_back(name);
  lesson.note(
      fmt::format("Learned {} from {} marked images. They will fare better than new defects: judge "
                  "the recipe on others.",
                  fmt::join(model.classes, ", "), marked.size()));
  return model;
}

}  // namespace blemish
