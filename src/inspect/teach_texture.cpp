#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "blemish/core/tiles.hpp"
#include "blemish/detect/surface/edge.hpp"
#include "blemish/inspect/calibration.hpp"
#include "inspect/texture_lesson.hpp"

namespace blemish {
namespace {

using texture::SoundModel;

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
  Survey survey;
  const auto record = [&](const View& view) {
    survey.records.push_back(texture::WindowRecord::of(view.cues, view.window));
    survey.owners.push_back(chosen[view.sample]);
  };
  teaching.for_each_view("measuring the texture", samples, record, most_windows / chosen.size());

  const SoundModel usual = survey.fit([](std::size_t) { return true; });
  std::size_t next = 0;
  const auto remember = [&](const View& view) {
    survey.records.at(next++).oddities = usual.oddities(view.cues, view.window);
  };
  teaching.for_each_view("finding oddities", samples, remember, most_windows / chosen.size());
  return survey;
}

/// The peaks of each good image, under models that were taught without it.
struct HeldOutPeaks {
  std::vector<double> sound;
  std::vector<double> log_odds;
  std::vector<double> chips;
};

HeldOutPeaks score_held_out(const TextureLesson& teaching, const Survey& survey) {
  const Lesson& lesson = teaching.lesson;
  const std::size_t count = lesson.good.size();
  std::vector<SoundModel> without;
  for (std::size_t fold = 0; fold < lesson.folds(); ++fold) {
    report_progress(lesson.progress, "fitting", fold, lesson.folds());
    without.push_back(survey.fit(
        [&](std::size_t owner) { return fold_of(owner, count, lesson.folds()) != fold; }));
  }
  HeldOutPeaks peaks{std::vector(count, 0.0), std::vector(count, -1e9), std::vector(count, 0.0)};
  const auto raise = [](double& peak, const cv::Mat1f& scores, const cv::Mat1f& cover) {
    double highest = 0;
    cv::minMaxIdx(scores, nullptr, &highest, nullptr, nullptr, cover > 0);
    peak = std::max(peak, highest);
  };
  const std::span<const Perceptron> voters = teaching.model.marks.voters;
  teaching.for_each_view("setting the limit", lesson.good, [&](const View& view) {
    const cv::Rect area = view.window.scored_cells();
    const cv::Mat1f cover = view.cues.cover(area);
    const SoundModel& model = without[fold_of(view.sample, count, lesson.folds())];
    raise(peaks.sound[view.sample], model.score(view.cues, view.window)(area), cover);
    for (const auto& notch :
         surface::score_notches(view.frame.part, teaching.options.min_chip_depth_px)) {
      peaks.chips[view.sample] = std::max(peaks.chips[view.sample], notch.score);
    }
    if (voters.empty()) return;
    const texture::Opinion opinion =
        texture::consult(voters.subspan(fold_of(view.sample, count, voters.size()), 1),
                         describe_cells(view.cues, teaching.model.sound.noise(view.cues.spreads),
                                        view.window, teaching.options.speed));
    raise(peaks.log_odds[view.sample], opinion.log_odds.reshape(1, area.height), cover);
  });
  return peaks;
}

/// Leaves out each image that scores far above the rest for something that no other image explains,
/// or its flaw would be learned as sound. Says which oddities are learned.
SoundModel fit_believable(const Survey& survey, const std::vector<double>& scores,
                          const SoundModel& usual, Lesson& lesson) {
  std::vector<double> raw(scores.size());
  for (std::size_t index = 0; index < survey.records.size(); ++index) {
    double& peak = raw[survey.owners[index]];
    peak = std::max<double>(peak, usual.peak(survey.records[index]));
  }
  std::set<std::size_t> flawed;
  for (const std::size_t index : calibrate_limit(scores, lesson.false_reject_rate).outliers) {
    if (scores[index] > 0.4 * raw[index]) flawed.insert(index);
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
  return survey.fit([&](std::size_t owner) { return !flawed.contains(owner); });
}

/// Gives the marks and the sound model half of the false rejects each, and returns joint scores.
std::vector<double> join_scales(const HeldOutPeaks& peaks, double false_reject_rate,
                                texture::MarkModel& marks) {
  // Log-odds have no natural zero, so they are calibrated as if they were scores that are near 1.
  const double usual = median(peaks.log_odds);
  const double unit = 8 * std::max(robust_sigma(peaks.log_odds), 0.25);
  std::vector<double> scores = peaks.log_odds;
  for (double& score : scores) score = 1 + (score - usual) / unit;
  const double limit = calibrate_limit(scores, false_reject_rate / 2).limit;
  marks.usual_log_odds = static_cast<float>(usual);
  marks.limit_log_odds = static_cast<float>(usual + unit * std::max(limit - 1, 0.1));
  marks.sound_limit =
      static_cast<float>(std::max(calibrate_limit(peaks.sound, false_reject_rate / 2).limit, 1.0));
  for (std::size_t index = 0; index < scores.size(); ++index) {
    scores[index] = std::max(marks.score(static_cast<float>(peaks.log_odds[index])),
                             marks.unmarked_score(static_cast<float>(peaks.sound[index])));
  }
  return scores;
}

}  // namespace

void TextureLesson::for_each_view(std::string_view stage, const std::vector<const Sample*>& samples,
                                  const std::function<void(const View&)>& work,
                                  std::size_t most) const {
  lesson.for_each(stage, samples, [&](std::size_t sample, const Frame& frame, const auto& marks) {
    const Region region = surface::surface_of(frame, options.edge_margin_px);
    require<Uninspectable>(!region.empty(), "the part is narrower than its edge margins");
    const std::vector<texture::Window> windows = texture::windows_over(region, frame.origin);
    const std::vector<std::size_t> chosen = spread_over(windows.size(), most);
    constexpr std::size_t batch_size = 4;
    for (std::size_t first = 0; first < chosen.size(); first += batch_size) {
      report_progress(lesson.progress, stage, sample, samples.size());
      std::vector<texture::Cues> batch(std::min(batch_size, chosen.size() - first));
      parallel_for(static_cast<int>(batch.size()), [&](int at) {
        batch[at] = measure_cues(frame, region, windows[chosen[first + at]],
                                 {options.speed, model.grey_level, !lesson.defective.empty()});
      });
      for (std::size_t at = 0; at < batch.size(); ++at) {
        work({sample, frame, marks, windows[chosen[first + at]], batch[at]});
      }
    }
  });
}

void teach_texture(Lesson& lesson) {
  require(lesson.recipe.detectors.size() == 1 &&
              lesson.recipe.detectors.front().type == TextureDetector::type,
          "the recipe to start from must have the texture detector and no other");
  Step& step = lesson.recipe.detectors.front();
  // The model holds floats, as its file will, so that reloading changes no score.
  TextureLesson teaching{lesson,
                         TextureDetector::load(step).options(),
                         {.grey_level = static_cast<float>(std::max(lesson.grey_level, 1e-6))}};
  TextureModel& model = teaching.model;

  const Survey survey = survey_good(teaching);
  model.sound = survey.fit([](std::size_t) { return true; });
  model.marks = learn_marks(teaching);
  const HeldOutPeaks peaks = score_held_out(teaching, survey);
  model.sound = fit_believable(survey, peaks.sound, model.sound, lesson);

  std::vector<double> scores = model.marks.voters.empty()
                                   ? peaks.sound
                                   : join_scales(peaks, lesson.false_reject_rate, model.marks);
  std::ranges::transform(scores, peaks.chips, scores.begin(), std::ranges::max);
  lesson.set_limit(scores);
  if (lesson.good.size() < 10) {
    lesson.note(
        "Fewer than 10 good images show little of how a texture varies: expect false rejects.");
  }
  step = TextureDetector{teaching.options, model}.save();
}

}  // namespace blemish
