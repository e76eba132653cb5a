#include "blemish/detect/texture/mark_model.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace blemish::texture {
namespace {

constexpr float edge_reach = 8;  ///< In cells.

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

/// Takes means over the surface in a window of cells.
class Surround {
 public:
  Surround(const cv::Mat1f& cover, cv::Size window) : cover_(cover), window_(window) {
    weights_ = sums(cover) + 1e-3;
  }

  [[nodiscard]] cv::Mat1f mean(const cv::Mat1f& values) const {
    return sums(values.mul(cover_)) / weights_;
  }

  /// How much the means differ on the two long sides of each cell: the border of an area.
  [[nodiscard]] cv::Mat1f step(const cv::Mat1f& values) const {
    constexpr int apart = 4;
    const cv::Point shift =
        window_.width > window_.height ? cv::Point{0, apart} : cv::Point{apart, 0};
    cv::Mat1f wide;
    cv::copyMakeBorder(mean(values), wide, shift.y, shift.y, shift.x, shift.x,
                       cv::BORDER_REPLICATE);
    return cv::abs(wide({{}, values.size()}) - wide({2 * shift, values.size()}));
  }

 private:
  [[nodiscard]] cv::Mat1f sums(const cv::Mat1f& values) const {
    cv::Mat1f totals;
    cv::boxFilter(values, totals, -1, window_, {-1, -1}, false, cv::BORDER_CONSTANT);
    return totals;
  }

  cv::Mat1f cover_;
  cv::Size window_;
  cv::Mat1f weights_;
};

/// Cues are relative to their window, so they say little inside a flaw that fills much of it.
/// These describe areas and their borders: six of the shade, and four of each roughness.
std::vector<cv::Mat1f> describe_areas(const Cues& cues) {
  const auto around = [&](int width, int height) { return Surround{cues.cover, {width, height}}; };
  const Surround flat = around(25, 5);
  const Surround upright = around(5, 25);
  std::vector<cv::Mat1f> images{flat.step(cues.shade), upright.step(cues.shade)};
  for (const Surround& surround : {around(9, 9), around(33, 33), around(33, 1), around(1, 33)}) {
    images.emplace_back(cues.shade - surround.mean(cues.shade));
  }
  const Surround close = around(3, 3);
  const Surround small = around(5, 5);
  const Surround large = around(21, 21);
  for (const cv::Mat1f& roughness : cues.roughness) {
    cv::Mat1f level;
    cv::log(cv::abs(close.mean(roughness)) + 1e-4, level);
    images.insert(images.end(),
                  {small.mean(level), large.mean(level), flat.step(level), upright.step(level)});
  }
  return images;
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
  return static_cast<int>(cue_groups(speed).size()) + 6 + 4 * roughness_count(speed) + 2;
}

cv::Mat1f describe_cells(const Cues& cues, const cv::Mat1f& noise, const Window& window,
                         Speed speed) {
  require(std::ssize(cues.roughness) == roughness_count(speed), "the cues lack their roughness");
  const cv::Rect area = window.scored_cells();
  cv::Mat1f columns(feature_count(speed), area.area());
  auto put = [&, next = 0](const cv::Mat1f& image) mutable {
    image(area).copyTo(columns.row(next++).reshape(1, area.height));
  };
  for (const std::vector<int>& group : cue_groups(speed)) put(squashed_peak(cues, group, noise));
  for (const cv::Mat1f& image : describe_areas(cues)) put(image);
  const cv::Rect core = window.core_cells();
  put(room_along_rows(cues.cover, {core.x, core.br().x}));
  put(room_along_rows(cues.cover.t(), {core.y, core.br().y}).t());
  return columns.t();
}

cv::Mat1f mean_logits(std::span<const Perceptron> voters, const cv::Mat1f& rows) {
  cv::Mat1f logits = voters.front().logits(rows);
  for (const Perceptron& voter : voters.subspan(1)) logits += voter.logits(rows);
  return logits / static_cast<double>(voters.size());
}

Opinion opinion_of(const cv::Mat1f& logits) {
  Opinion opinion{cv::Mat1f(logits.rows, 1), cv::Mat1i(logits.rows, 1)};
  for (int row = 0; row < logits.rows; ++row) {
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
  save_names(arrays, "classes", classes);
}

MarkModel MarkModel::load(const Arrays& arrays) {
  if (!arrays.contains("marks")) return {};
  const cv::Mat1f numbers = load_array(arrays, "marks", 1, 4);
  require(numbers(0) >= 1 && numbers(1) < numbers(2) && numbers(3) > 0,
          "the taught marks are damaged");
  MarkModel model{
      .usual_log_odds = numbers(1), .limit_log_odds = numbers(2), .sound_limit = numbers(3)};
  model.classes = load_names(arrays, "classes");
  for (int index = 0; static_cast<float>(index) < numbers(0); ++index) {
    model.voters.push_back(Perceptron::load(arrays, text("voter", index)));
    require(model.voters.back().classes() == std::ssize(model.classes) + 1,
            "the taught marks are damaged");
  }
  return model;
}

}  // namespace blemish::texture
