#include "blemish/detect/texture/mark_model.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace blemish::texture {
namespace {

constexpr float edge_reach = 8;  ///< In cells.

/// The windows, in cells, against whose mean a cell's shade is taken.
const std::array<cv::Size, 4> surrounds{{{9, 9}, {33, 33}, {33, 1}, {1, 33}}};

/// For each cell, the root of how far the surface goes on along its row, up to `edge_reach`. Where
/// the window reaches past the columns of its `core`, its own border is no edge.
cv::Mat1f room_along_rows(const cv::Mat1f& cover, const cv::Range& core) {
  cv::Mat1f room(cover.size());
  for (int y = 0; y < cover.rows; ++y) {
    float run = core.start > 0 ? edge_reach : 0;
    for (int x = 0; x < cover.cols; ++x) room(y, x) = run = cover(y, x) > 0 ? run + cover(y, x) : 0;
    run = core.end < cover.cols ? edge_reach : 0;
    for (int x = cover.cols - 1; x >= 0; --x) {
      run = cover(y, x) > 0 ? run + cover(y, x) : 0;
      room(y, x) = std::sqrt(std::min({room(y, x), run, edge_reach}));
    }
  }
  return room;
}

cv::Mat1f mean_around(const cv::Mat1f& values, const cv::Mat1f& cover, cv::Size window) {
  cv::Mat1f sums;
  cv::Mat1f weights;
  cv::boxFilter(values.mul(cover), sums, -1, window, {-1, -1}, false, cv::BORDER_CONSTANT);
  cv::boxFilter(cover, weights, -1, window, {-1, -1}, false, cv::BORDER_CONSTANT);
  return sums / (weights + 1e-3);
}

/// The greatest of some cues in units of their noise, under asinh, so that a flaw stronger than any
/// that was taught stays in range.
cv::Mat1f squashed_peak(const Cues& cues, const std::vector<int>& group, const cv::Mat1f& noise) {
  cv::Mat1f peak(cues.cover.size(), -1e9F);
  for (const int cue : group) {
    std::transform(peak[0], peak[0] + peak.total(), cues.values[cue], peak[0],
                   [gain = 0.5F / noise(cue)](float most, float value) {
                     return std::max(most, gain * value);
                   });
  }
  cv::Mat1f size = cv::abs(peak);
  cv::Mat1f root;
  cv::magnitude(size, cv::Mat1f::ones(size.size()), root);
  cv::log(size + root, size);
  std::transform(size[0], size[0] + size.total(), peak[0], peak[0],
                 [](float length, float sign) { return std::copysign(length, sign); });
  return peak;
}

}  // namespace

int feature_count(Speed speed) {
  return static_cast<int>(cue_groups(speed).size() + surrounds.size() + 2);
}

cv::Mat1f describe_cells(const Cues& cues, const cv::Mat1f& noise, const Window& window,
                         Speed speed) {
  const cv::Rect area = window.scored_cells();
  cv::Mat1f columns(feature_count(speed), area.area());
  auto put = [&, next = 0](const cv::Mat1f& image) mutable {
    image(area).copyTo(columns.row(next++).reshape(1, area.height));
  };
  for (const std::vector<int>& group : cue_groups(speed)) put(squashed_peak(cues, group, noise));
  for (const cv::Size surround : surrounds) {
    put(cues.shade - mean_around(cues.shade, cues.cover, surround));
  }
  const cv::Rect core = window.core_cells();
  put(room_along_rows(cues.cover, {core.x, core.br().x}));
  put(room_along_rows(cues.cover.t(), {core.y, core.br().y}).t());
  return columns.t();
}

Opinion consult(std::span<const Perceptron> voters, const cv::Mat1f& rows) {
  cv::Mat1f logits = voters.front().logits(rows);
  for (const Perceptron& voter : voters.subspan(1)) logits += voter.logits(rows);
  logits /= static_cast<double>(voters.size());
  Opinion opinion{cv::Mat1f(rows.rows, 1), cv::Mat1i(rows.rows, 1)};
  for (int row = 0; row < rows.rows; ++row) {
    const std::span defects(logits[row] + 1, logits.cols - 1);
    const auto best = std::ranges::max_element(defects);
    float total = 0;
    for (const float logit : defects) total += std::exp(logit - *best);
    opinion.log_odds(row) = *best + std::log(total) - logits(row, 0);
    opinion.classes(row) = static_cast<int>(best - defects.begin());
  }
  return opinion;
}

void MarkModel::save(Arrays& arrays) const {
  if (voters.empty()) return;
  for (std::size_t index = 0; index < voters.size(); ++index) {
    voters[index].save(arrays, text("voter", index));
  }
  arrays["marks"] = cv::Mat1f(
      cv::Matx14f(static_cast<float>(voters.size()), usual_log_odds, limit_log_odds, sound_limit));
  std::vector<std::uint8_t> names;
  for (const std::string& name : classes) {
    names.insert(names.end(), name.begin(), name.end());
    names.push_back(0);
  }
  arrays["classes"] = cv::Mat(names, true);
}

MarkModel MarkModel::load(const Arrays& arrays) {
  if (!arrays.contains("marks")) return {};
  const cv::Mat1f numbers = load_array(arrays, "marks", 1, 4);
  const auto names = arrays.find("classes");
  require(names != arrays.end() && names->second.type() == CV_8UC1 && numbers(0) >= 1 &&
              numbers(1) < numbers(2) && numbers(3) > 0,
          "the taught marks are damaged");
  MarkModel model{
      .usual_log_odds = numbers(1), .limit_log_odds = numbers(2), .sound_limit = numbers(3)};
  std::string name;
  for (const std::uint8_t letter : cv::Mat1b{names->second}) {
    if (letter != 0) name += static_cast<char>(letter);
    if (letter == 0) model.classes.push_back(std::exchange(name, {}));
  }
  for (int index = 0; static_cast<float>(index) < numbers(0); ++index) {
    model.voters.push_back(Perceptron::load(arrays, text("voter", index)));
    require(model.voters.back().classes() == std::ssize(model.classes) + 1,
            "the taught marks are damaged");
  }
  return model;
}

}  // namespace blemish::texture
