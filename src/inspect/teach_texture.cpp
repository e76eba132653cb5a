#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "blemish/detect/surface/edge.hpp"
#include "blemish/inspect/calibration.hpp"
#include "inspect/retakes.hpp"
#include "inspect/texture_lesson.hpp"

namespace blemish {
namespace {

using texture::SoundModel;

/// The peaks of a few good images can agree by chance. They are taken to vary by at least these.
constexpr double least_score_sigma = 0.08;
constexpr double least_log_odds_sigma = 0.25;

/// A bounded number of windows of the good images.
struct Survey {
  std::vector<texture::WindowRecord> records;
  std::vector<std::size_t> owners;  ///< The index of each record's good sample.

  [[nodiscard]] SoundModel fit(const std::function<bool(std::size_t owner)>& keep) const {
    std::vector<const texture::WindowRecord*> kept;
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (keep(owners[index])) kept.push_back(&records[index]);
    }
    return SoundModel::fit(kept);
  }
};

/// Reads the windows twice, since what is odd in one depends on what is usual in all.
Survey survey_good(const TextureLesson& teaching) {
  constexpr std::size_t most_images = 256;
  constexpr std::size_t most_windows = 768;
  const std::vector<std::size_t> chosen = spread_over(teaching.lesson.good.size(), most_images);
  const std::vector<const Sample*> samples = samples_at(teaching.lesson.good, chosen);
  const Wanted wanted{.most_windows = most_windows / chosen.size()};
  Survey survey;
  const auto record = [&](const View& view) {
    survey.records.push_back(texture::WindowRecord::of(view.cues, view.window));
    survey.owners.push_back(chosen[view.sample]);
  };
  teaching.for_each_view("measuring the texture", samples, record, wanted);

  const SoundModel usual = survey.fit([](std::size_t) { return true; });
  std::size_t next = 0;
  const auto remember = [&](const View& view) {
    survey.records.at(next++).oddities = usual.oddities(view.cues, view.window);
  };
  teaching.for_each_view("finding oddities", samples, remember, wanted);
  return survey;
}

/// The peaks of each good image, under models that were taught without it.
struct HeldOut {
  std::vector<PeakFront> sound;
  std::vector<PeakFront> log_odds;
  std::vector<double> chips;
};

HeldOut score_held_out(const TextureLesson& teaching, const Survey& survey,
                       const std::optional<PatchPool>& pool) {
  const Lesson& lesson = teaching.lesson;
  const std::size_t count = lesson.good.size();
  std::vector<SoundModel> without;
  for (std::size_t fold = 0; fold < lesson.folds(); ++fold) {
    report_progress(lesson.progress, "fitting", fold, lesson.folds());
    without.push_back(survey.fit(
        [&](std::size_t owner) { return fold_of(owner, count, lesson.folds()) != fold; }));
  }
  std::vector<texture::PatchMemory> memories;
  for (std::size_t quarter = 0; pool && quarter < teaching.quarters(); ++quarter) {
    memories.push_back(
        pool->fit([&](std::size_t owner) { return teaching.quarter_of(owner) != quarter; }));
  }
  HeldOut held{std::vector<PeakFront>(count), std::vector<PeakFront>(count),
               std::vector(count, 0.0)};
  const auto score = [&](const View& view) {
    const cv::Rect area = view.window.scored_cells();
    const cv::Mat1f cover = view.cues.cover(area);
    const std::size_t quarter = teaching.quarter_of(view.sample);
    const cv::Mat1f strange = pool ? strangeness(memories[quarter], view.patches, view.window)
                                   : cv::Mat1f(area.size(), 0.0F);
    const SoundModel& model = without[fold_of(view.sample, count, lesson.folds())];
    held.sound[view.sample].add(model.score(view.cues, view.window)(area), strange, cover);
    for (const auto& notch :
         surface::score_notches(view.frame.part, teaching.options.min_chip_depth_px)) {
      held.chips[view.sample] = std::max(held.chips[view.sample], notch.score);
    }
    if (teaching.model.marks.voters.empty()) return;
    const texture::Opinion opinion = teaching.model.consult(view.cues, view.patches, view.window,
                                                            teaching.options.speed, quarter);
    held.log_odds[view.sample].add(opinion.log_odds.reshape(1, area.height), strange, cover);
  };
  teaching.for_each_view("setting the limit", lesson.good, score, {.patches = true});
  return held;
}

/// By default, those of the score alone.
std::vector<double> peaks_of(
    const std::vector<PeakFront>& fronts,
    const std::function<float(float, float)>& of = [](float score, float) { return score; }) {
  std::vector<double> peaks(fronts.size());
  std::ranges::transform(fronts, peaks.begin(),
                         [&](const PeakFront& front) { return front.peak(of); });
  return peaks;
}

/// Fits the blend, and returns the peaks under it.
std::vector<double> blend_peaks(const std::vector<PeakFront>& fronts, double least_sigma,
                                texture::Blend& blend) {
  blend = texture::Blend::fit(peaks_of(fronts), least_sigma,
                              peaks_of(fronts, [](float, float strange) { return strange; }));
  return peaks_of(fronts, blend);
}

/// The images that score far above the rest for something that no other image explains, and whose
/// flaws must not be learned as sound. `plain` are the scores without a backbone. Says which
/// oddities are learned.
std::set<std::size_t> find_flawed(const Survey& survey, const std::vector<double>& scores,
                                  const std::vector<double>& plain, const SoundModel& usual,
                                  Lesson& lesson) {
  std::vector<double> raw(scores.size());
  for (std::size_t index = 0; index < survey.records.size(); ++index) {
    double& peak = raw[survey.owners[index]];
    peak = std::max<double>(peak, usual.peak(survey.records[index]));
  }
  std::set<std::size_t> flawed;
  for (const std::size_t index : calibrate_limit(scores, lesson.false_reject_rate).outliers) {
    if (plain[index] > 0.4 * raw[index]) flawed.insert(index);
  }
  std::vector<std::string> recurring;
  for (std::size_t index = 0; index < raw.size(); ++index) {
    if (raw[index] > 3 * median(raw) && !flawed.contains(index))
      recurring.push_back(lesson.good[index]->name);
  }
  if (const std::size_t count = recurring.size(); count > 0) {
    recurring.resize(std::min<std::size_t>(count, 5));
    lesson.note(fmt::format(
        "{} good images, such as {}, share something that stands far out. It is learned as sound. "
        "If it is a defect, teach again without them.",
        count, fmt::join(recurring, ", ")));
  }
  return flawed;
}

/// Gives the marks and the sound model half of the false rejects each, and returns joint scores.
std::vector<double> join_scales(const std::vector<double>& sound,
                                const std::vector<double>& log_odds, double false_reject_rate,
                                texture::MarkModel& marks) {
  // Log-odds have no natural zero, so they are calibrated as if they were scores that are near 1.
  const double usual = median(log_odds);
  const double unit = 8 * std::max(robust_sigma(log_odds), least_log_odds_sigma);
  std::vector<double> scores = log_odds;
  for (double& score : scores) score = 1 + (score - usual) / unit;
  const double limit = calibrate_limit(scores, false_reject_rate / 2).limit;
  marks.usual_log_odds = static_cast<float>(usual);
  marks.limit_log_odds = static_cast<float>(usual + unit * std::max(limit - 1, 0.1));
  marks.sound_limit =
      static_cast<float>(std::max(calibrate_limit(sound, false_reject_rate / 2).limit, 1.0));
  for (std::size_t index = 0; index < scores.size(); ++index) {
    scores[index] = std::max(marks.score(static_cast<float>(log_odds[index])),
                             marks.unmarked_score(static_cast<float>(sound[index])));
  }
  return scores;
}

}  // namespace

void teach_texture(Lesson& lesson) {
  require(lesson.recipe.detectors.size() == 1 &&
              lesson.recipe.detectors.front().type == TextureDetector::type,
          "the recipe to start from must have the texture detector and no other");
  Step& step = lesson.recipe.detectors.front();
  // The model holds floats, as its file will, so that reloading changes no score.
  TextureLesson teaching{lesson,
                         TextureDetector::load(step, Engines::reading_only()).options(),
                         {.grey_level = static_cast<float>(std::max(lesson.grey_level, 1e-6))}};
  TextureModel& model = teaching.model;

  gather_retakes(lesson);
  std::optional<PatchPool> pool;
  if (lesson.backbone && teaching.options.use_backbone) {
    model.patches = texture::PatchModel{make_patch_reader(*lesson.backbone, teaching)};
    pool.emplace(teaching);
  }
  const Survey survey = survey_good(teaching);
  model.sound = survey.fit([](std::size_t) { return true; });
  learn_marks(teaching);

  const HeldOut held = score_held_out(teaching, survey, pool);
  const std::vector<double> plain = peaks_of(held.sound);
  std::vector<double> scores =
      model.patches ? blend_peaks(held.sound, least_score_sigma, model.patches->with_sound) : plain;
  const std::set<std::size_t> flawed = find_flawed(survey, scores, plain, model.sound, lesson);
  const auto believed = [&](std::size_t owner) { return !flawed.contains(owner); };
  model.sound = survey.fit(believed);
  if (model.patches && pool) model.patches->memory = pool->fit(believed);

  if (!model.marks.voters.empty()) {
    const std::vector<double> log_odds =
        model.patches ? blend_peaks(held.log_odds, least_log_odds_sigma, model.patches->with_marks)
                      : peaks_of(held.log_odds);
    scores = join_scales(scores, log_odds, lesson.false_reject_rate, model.marks);
  }
  std::ranges::transform(scores, held.chips, scores.begin(), std::ranges::max);
  lesson.set_limit(scores);
  if (lesson.good.size() < 10) {
    lesson.note(
        "Fewer than 10 good images show little of how a texture varies: expect false rejects.");
  }
  step = TextureDetector{teaching.options, model}.save();
}

}  // namespace blemish
