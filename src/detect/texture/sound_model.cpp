#include "blemish/detect/texture/sound_model.hpp"

#include <algorithm>
#include <opencv2/core/hal/hal.hpp>
#include <opencv2/imgproc.hpp>

#include "blemish/core/statistics.hpp"
#include "blemish/detect/texture/kernels.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/region/morphology.hpp"
#include "learn/blocks.hpp"

namespace blemish::texture {
namespace {

constexpr float least_spread = 1e-3F;  ///< Of a noiseless image, as a share of its brightness.
constexpr float least_unit = 3;
constexpr float odd_score = 1.9F;  ///< A cell of a good image above this is remembered.
constexpr int oddities_a_window = 48;
constexpr int most_oddities = 512;

cv::Mat1f column_quantiles(const cv::Mat1f& rows, double q) {
  cv::Mat1f quantiles(1, rows.cols);
  for (int column = 0; column < rows.cols; ++column) {
    std::vector<float> values = rows.col(column);
    quantiles(column) = quantile(values, q);
  }
  return quantiles;
}

/// All that describes a window as a whole.
cv::Mat1f traits_of(const cv::Mat1f& spreads, const Look& look) {
  cv::Mat1f traits;
  cv::log(spreads + 2 * least_spread, traits);
  cv::hconcat(traits, cv::Mat1f(look), traits);
  return traits;
}

/// For each cell, the mean of its three highest cues: a flaw raises several, and chance only one.
struct Evidence {
  cv::Mat1f compact;  ///< Among the compact cues.
  cv::Mat1f all;
};

Evidence weigh(const Cues& cues, const cv::Mat1f& gains) {
  cv::Mat1f top = cv::Mat1f::zeros(3, cues.values.cols);
  const auto add = [&](bool compact) {
    for (int cue = 0; cue < cues.values.rows; ++cue) {
      if (cues.compact[cue] != compact) continue;
      kernels::keep_highest({cues.values[cue], cues.cover.total()}, gains(cue), top);
    }
    return cv::Mat1f{(top.row(0) + top.row(1) + top.row(2)) / 3}.reshape(1, cues.cover.rows);
  };
  return {add(true), add(false)};
}

/// The indices of the cells of `area` that score above `least`.
std::vector<int> cells_above(const cv::Mat1f& scores, const cv::Rect& area, float least) {
  std::vector<int> cells;
  for (int y = area.y; y < area.br().y; ++y) {
    for (int x = area.x; x < area.br().x; ++x) {
      if (scores(y, x) > least) cells.push_back(y * scores.cols + x);
    }
  }
  return cells;
}

cv::Mat1f rows_of_cells(const Cues& cues, const std::vector<int>& cells) {
  cv::Mat1f rows(static_cast<int>(cells.size()), cues.values.rows);
  for (int cue = 0; cue < rows.cols; ++cue) {
    for (int row = 0; row < rows.rows; ++row) rows(row, cue) = cues.values(cue, cells[row]);
  }
  return rows;
}

/// The logarithm of each cue in units, or zero where that is negative.
cv::Mat1f excesses(const cv::Mat1f& rows, const cv::Mat1f& gains) {
  cv::Mat1f logs(rows.size());
  for (int row = 0; row < rows.rows; ++row) {
    std::transform(
        rows[row], rows[row] + rows.cols, gains[0], logs[row],
        [](float value, float gain) { return value * gain > 1 ? std::log(value * gain) : 0.0F; });
  }
  return logs;
}

/// What is left of a cell's logarithmic `peak` beside an oddity at a squared `distance` from it.
/// `norm` is the cell's own squared length.
float unexplained(float peak, float norm, float distance) {
  const float share = distance / norm;
  return peak * std::min(2 * share * share, 1.0F);
}

/// Picks up to `count` rows of excesses, each time the one that those before it explain least.
std::vector<int> pick_unlike(const cv::Mat1f& logs, int count) {
  std::vector<float> peaks(logs.rows);
  std::vector<float> norms(logs.rows);
  for (int row = 0; row < logs.rows; ++row) {
    peaks[row] = *std::max_element(logs[row], logs[row] + logs.cols);
    norms[row] = static_cast<float>(logs.row(row).dot(logs.row(row)));
  }
  constexpr float explained = 0.1F;
  std::vector<int> picked;
  for (std::vector<float> left = peaks; !left.empty() && std::ssize(picked) < count;) {
    const auto worst = std::ranges::max_element(left);
    if (*worst < explained) break;
    picked.push_back(static_cast<int>(worst - left.begin()));
    for (int row = 0; row < logs.rows; ++row) {
      if (left[row] < explained) continue;
      const float distance = cv::hal::normL2Sqr_(logs[row], logs[picked.back()], logs.cols);
      left[row] = std::min(left[row], unexplained(peaks[row], norms[row], distance));
    }
  }
  return picked;
}

cv::Mat1f peaks_nearby(const cv::Mat1f& scores) {
  constexpr int reach_cells = 20;  // That of the longest filter.
  cv::Mat1f peaks;
  cv::dilate(scores, peaks, cv::Mat1b::ones(2 * reach_cells + 1, 2 * reach_cells + 1));
  return peaks;
}

/// A score that is well below a peak which may have caused it fades quickly.
float dimmed(float score, float peak) {
  const float share = std::min(score / (0.7F * peak + 1e-6F), 1.0F);
  return score * share * share;
}

/// Long and wide filters answer far around a flaw. This keeps each peak, and fits the scores around
/// it to the flaw: where the compact cues see it clearly, they draw it.
void trim_halos(cv::Mat1f& scores, const cv::Mat1f& compact) {
  constexpr float clear = 2;
  cv::Mat1f shape;
  cv::min(static_cast<const cv::Mat&>(compact), scores, shape);
  const cv::Mat1f peaks = peaks_nearby(scores);
  const cv::Mat1f shape_peaks = peaks_nearby(shape);
  for (std::size_t cell = 0; cell < scores.total(); ++cell) {
    float& score = scores[0][cell];
    const float peak = peaks[0][cell];
    if (const float top = shape_peaks[0][cell]; top > std::max(clear, peak / 4) && score < peak) {
      const float share = std::max(shape[0][cell] - 1, 0.0F) / (top - 1);
      score = shape[0][cell] + (peak - top) * share * share;
    }
    score = dimmed(score, peak);
  }
}

}  // namespace

cv::Mat1f lift_peaks(const cv::Mat1f& sharp, const cv::Mat1f& blurred, const cv::Rect& core) {
  const cv::Mat1f clear = cv::max(sharp, 1);
  const cv::Mat1f salience = clear.mul(clear).mul(blurred);
  cv::Mat1f share = salience / (peaks_nearby(salience) + 1e-9);
  for (float& part : share) part = part > 0.1F ? std::pow(part, 8.0F) : 0;
  cv::Mat1f lifted = sharp + share.mul(peaks_nearby(blurred) - sharp);
  double peak = 0;
  double kept = 0;
  cv::Point place;
  cv::minMaxLoc(blurred(core), nullptr, &peak, nullptr, &place);
  cv::minMaxLoc(lifted(core), nullptr, &kept);
  if (kept < 0.999 * peak) lifted(core.tl() + place) = static_cast<float>(peak);
  return lifted;
}

WindowRecord WindowRecord::of(const Cues& cues, const Window& window) {
  WindowRecord record{cues.spreads, cv::Mat1f(cues.spreads.size()), cues.look};
  for (int cue = 0; cue < record.peaks.cols; ++cue) {
    double peak = 0;
    cv::minMaxIdx(cues.image(cue)(window.core_cells()), nullptr, &peak);
    record.peaks(cue) = static_cast<float>(peak);
  }
  return record;
}

SoundModel SoundModel::fit(std::span<const WindowRecord* const> records) {
  require(!records.empty(), "there are no windows to learn a texture from");
  SoundModel model;
  cv::Mat1f spreads;
  cv::Mat1f traits;
  for (const WindowRecord* record : records) {
    spreads.push_back(record->spreads);
    traits.push_back(traits_of(record->spreads, record->look));
  }
  model.spreads_ = cv::max(column_quantiles(spreads, 0.5), least_spread);
  cv::vconcat(column_quantiles(traits, 0), column_quantiles(traits, 1), model.range_);

  cv::Mat1f peaks;
  for (const WindowRecord* record : records) {
    peaks.push_back(cv::Mat1f{record->peaks / model.noise(record->spreads)});
  }
  model.units_ = cv::max(column_quantiles(peaks, 0.8), least_unit);

  // The windows that have oddities share a bounded pool.
  const auto odd =
      std::ranges::count_if(records, [](const auto* record) { return !record->oddities.empty(); });
  const auto share = static_cast<int>(16 * most_oddities / (odd + 1) + 1);
  cv::Mat1f logs;
  for (const WindowRecord* record : records) {
    if (record->oddities.empty()) continue;
    const cv::Mat1f first = record->oddities.rowRange(0, std::min(record->oddities.rows, share));
    logs.push_back(excesses(first, model.gains(record->spreads)));
  }
  if (const std::vector<int> kept = pick_unlike(logs, most_oddities); !kept.empty()) {
    model.memory_ = pick_rows(logs, kept).t();
  }
  return model;
}

cv::Mat1f SoundModel::noise(const cv::Mat1f& spreads) const {
  return cv::max(static_cast<const cv::Mat&>(spreads), spreads_);
}

cv::Mat1f SoundModel::gains(const cv::Mat1f& spreads) const {
  return 1 / noise(spreads).mul(units_);
}

float SoundModel::peak(const WindowRecord& record) const {
  double peak = 0;
  cv::minMaxIdx(record.peaks.mul(gains(record.spreads)), nullptr, &peak);
  return static_cast<float>(peak);
}

cv::Mat1f SoundModel::oddities(const Cues& cues, const Window& window) const {
  const cv::Mat1f scale = gains(cues.spreads);
  const cv::Mat1f rows =
      rows_of_cells(cues, cells_above(weigh(cues, scale).all, window.core_cells(), odd_score));
  return pick_rows(rows, pick_unlike(excesses(rows, scale), oddities_a_window));
}

float SoundModel::novelty(const Cues& cues) const {
  const cv::Mat1f traits = traits_of(cues.spreads, cues.look);
  float most = 0;
  for (int index = 0; index < traits.cols; ++index) {
    // The spread of a wide cue rests on few independent values.
    if (index < cues.values.rows && !cues.compact[index]) continue;
    const float low = range_(0, index);
    const float high = range_(1, index);
    const float outside = std::max(low - traits(index), traits(index) - high);
    most = std::max(most, outside / (0.2F + (high - low) / 4));
  }
  // The traits of a sliver of the part are uncertain.
  constexpr double enough_cells = 1024;
  return most * static_cast<float>(std::sqrt(std::min(cv::sum(cues.cover)[0] / enough_cells, 1.0)));
}

void SoundModel::excuse(const Cues& cues, const Window& window, cv::Mat1f& scores) const {
  const std::vector<int> cells = cells_above(scores, window.scored_cells(), 1);
  if (cells.empty() || memory_.empty()) return;
  const cv::Mat1f logs = excesses(rows_of_cells(cues, cells), gains(cues.spreads));
  const cv::Mat1f dots = learn::product(learn::as_is(logs), memory_);
  cv::Mat1f norms;
  cv::Mat1f peaks;
  cv::reduce(memory_.mul(memory_), norms, 0, cv::REDUCE_SUM);
  cv::reduce(memory_, peaks, 0, cv::REDUCE_MAX);
  for (int row = 0; row < logs.rows; ++row) {
    float& score = scores[0][cells[row]];
    const float peak = std::log(score);
    const auto norm = static_cast<float>(logs.row(row).dot(logs.row(row))) + 1e-9F;
    float left = peak;
    for (int known = 0; known < memory_.cols; ++known) {
      const float distance = norm + norms(known) - 2 * dots(row, known);
      // No oddity excuses more than its own strength.
      left = std::min(left, std::max(unexplained(peak, norm, distance), peak - peaks(known)));
    }
    score = std::exp(left);
  }
}

/// A large flaw raises the window's own spreads, and hides behind them. The taught ones show it.
Region SoundModel::suspect_cells(const Cues& cues) const {
  cv::Mat1f evidence = weigh(cues, gains(spreads_)).compact + 0.5;
  cv::log(evidence, evidence);
  cv::blur(evidence, evidence, {3, 3});
  cv::Mat1b high;
  cv::normalize(evidence, high, 0, 255, cv::NORM_MINMAX, CV_8U);
  cv::threshold(high, high, 0, 255, cv::THRESH_OTSU);
  return fill_holes(closing(opening(from_mask(high), disc(1)), disc(3))) & bounds(high);
}

cv::Mat1f SoundModel::score(const Cues& cues, const Window& window,
                            const Remeasure& without) const {
  auto [compact, scores] = weigh(cues, gains(cues.spreads));
  excuse(cues, window, scores);
  trim_halos(scores, compact);
  // One strong flaw also changes the traits of its window.
  const auto peak = static_cast<float>(cv::norm(scores, cv::NORM_INF));
  const float unlike = dimmed(novelty(cues), peak);
  cv::Mat1f floors(scores.size(), unlike);
  if (without && unlike > 1) {
    const Region flaw = suspect_cells(cues) & from_mask(cues.cover > 0);
    const Region around = dilate(flaw, disc(2));
    const cv::Mat elsewhere = to_mask(around, scores.size()) == 0;
    if (!(flaw & window.core_cells()).empty() &&
        2 * cv::countNonZero(elsewhere & (cues.cover > 0)) >= cv::countNonZero(cues.cover)) {
      floors.setTo(std::min(unlike, dimmed(novelty(without(around)), peak)),
                   to_mask(flaw, scores.size()) == 0);
    }
  }
  return cv::max(static_cast<const cv::Mat&>(scores), floors);
}

void SoundModel::save(Arrays& arrays) const {
  arrays["spreads"] = spreads_;
  arrays["units"] = units_;
  arrays["range"] = range_;
  if (!memory_.empty()) arrays["memory"] = memory_;
}

SoundModel SoundModel::load(const Arrays& arrays) {
  SoundModel model;
  model.spreads_ = load_array(arrays, "spreads", 1);
  const int cues = model.spreads_.cols;
  model.units_ = load_array(arrays, "units", 1, cues);
  model.range_ = load_array(arrays, "range", 2, cues + Look::cols);
  if (arrays.contains("memory")) model.memory_ = load_array(arrays, "memory", cues);
  require(cv::checkRange(model.spreads_, true, nullptr, least_spread) &&
              cv::checkRange(model.units_, true, nullptr, least_unit) &&
              cv::checkRange(model.range_.row(1) - model.range_.row(0), true, nullptr, 0),
          "the taught texture is damaged");
  return model;
}

}  // namespace blemish::texture
