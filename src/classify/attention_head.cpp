#include "blemish/classify/attention_head.hpp"

#include "blemish/core/image.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/mask.hpp"
#include "classify/pools.hpp"
#include "learn/validation.hpp"

namespace blemish {
namespace {

/// What some attention models make of an image together.
struct Vote {
  cv::Mat1f logits;
  cv::Mat1f evidence;  ///< For the likely defects, against the good class or else against all.
  cv::Point peak;

  Vote(std::span<const Attention> voters, const Cells& cells, const cv::Mat1f& good)
      : logits(cv::Mat1f::zeros(good.size())), evidence(cv::Mat1f::zeros(cells.rows.rows, 1)) {
    for (const Attention& voter : voters) logits += voter.logits(cells) / std::ssize(voters);
    const cv::Mat1f against =
        cv::countNonZero(good) > 0 ? good : cv::Mat1f(good.size(), 1.0F / good.cols);
    const cv::Mat1f lead = softmax(logits - 1e6 * good) - against;
    for (const Attention& voter : voters) evidence += voter.evidence(cells, lead);
    peak = cells.places[std::max_element(evidence.begin(), evidence.end()) - evidence.begin()];
  }
};

/// The evidence on a grid of cells, as a share of its peak; 0 where it is negative or not known.
cv::Mat1f evidence_map(const Vote& vote, const Cells& cells, cv::Size grid) {
  cv::Mat1f map = cv::Mat1f::zeros(grid);
  for (int cell = 0; cell < cells.rows.rows; ++cell) {
    float& value = map(std::min(cells.places[cell].y, grid.height - 1),
                       std::min(cells.places[cell].x, grid.width - 1));
    value = std::max(value, vote.evidence(cell));
  }
  cv::normalize(map, map, 1, 0, cv::NORM_INF);
  return map;
}

cv::Mat1f joint_logits(const cv::Mat1f& voted, const cv::Mat1f& close,
                       const cv::Mat1f& temperatures) {
  return voted / temperatures(0) + close / temperatures(1);
}

}  // namespace

FittedAttentionHead AttentionHead::fit(const Backbone& backbone, const Frames& frames,
                                       const std::vector<int>& classes, std::optional<int> good,
                                       const AttentionOptions& options, const Progress& progress) {
  constexpr int fold_count = 5;
  Examples examples = learn::balanced({cv::Mat1f::zeros(frames.count, 1), classes});
  const std::vector<int> folds = deal_folds(examples, fold_count);
  learn::require_two_groups(examples);
  const int class_count = examples.class_count();
  AttentionHead head{backbone};
  head.good_ = cv::Mat1f::zeros(1, class_count);
  if (good) {
    require(*good >= 0 && *good < class_count, "good is ", *good, ", which is no class");
    head.good_(*good) = 1;
  }

  head.picker_ = CellPicker::fit(backbone, frames, progress);
  std::vector<Cells> images(frames.count);
  std::vector<cv::Mat> means(frames.count);
  frames.for_each("describing", progress, [&](int index, const Frame& frame, const auto& inner) {
    PickedCells picked = head.picker_.pick(backbone, frame, frame.part.region, inner);
    images[index] = std::move(picked.cells);
    means[index] = picked.means;
  });

  std::vector<cv::Point> peaks(frames.count);
  const cv::Mat1f voted = learn::hold_out(
      folds, class_count, learn::untaught_logit, [&](const auto& fitting, const auto& held) {
        AttentionOptions own = options;
        own.seed += head.voters_.size();
        head.voters_.push_back(Attention::fit(
            images, classes, fitting, own,
            held_at(progress, "learning attention", head.voters_.size(), fold_count)));
        cv::Mat1f logits;
        for (const int index : held) {
          const Vote vote{std::span{head.voters_}.last(1), images[index], head.good_};
          logits.push_back(vote.logits);
          peaks[index] = vote.peak;
        }
        return logits;
      });

  std::vector<cv::Mat> close_ups(frames.count);
  frames.for_each("looking closely", progress, [&](int index, const Frame& frame, const auto&) {
    close_ups[index] = head.close_up(frame, frame.part.region, peaks[index]);
  });
  cv::vconcat(close_ups, examples.rows);
  const Progress fitting_close = held_at(progress, "cross-validating", 0, 1);
  const auto fit_close = [&](const Examples& some) {
    return Perceptron::fit(some, {.hidden = 0, .strength = 0.3}, fitting_close);
  };
  const cv::Mat1f close = learn::hold_out(
      folds, class_count, learn::untaught_logit, [&](const auto& fitting, const auto& held) {
        return fit_close(examples.pick(fitting)).logits(pick_rows(examples.rows, held));
      });
  head.close_model_ = fit_close(examples);

  head.temperatures_ = cv::Mat1f(
      {1, 2}, {learn::fit_temperature(voted, examples), learn::fit_temperature(close, examples)});
  cv::Mat1f all_means;
  cv::vconcat(means, all_means);
  examples.rows = classify::side_by_side({all_means, examples.rows});
  FittedConfidence fitted =
      Confidence::fit(examples, folds, joint_logits(voted, close, head.temperatures_), progress);
  head.confidence_ = std::move(fitted.confidence);
  return {std::move(head), std::move(fitted.held_out)};
}

cv::Mat1f AttentionHead::close_up(const Frame& frame, const Region& region, cv::Point place) const {
  const int side = CellPicker::cell_px(backbone_);
  const cv::Rect cell{region.box().tl() + side * place, cv::Size{side, side}};
  return classify::pool_close_ups(backbone_, frame, region, {&cell, 1});
}

Classification AttentionHead::classify(const Frame& frame, const Region& region) const {
  const PickedCells picked = picker_.pick(backbone_, frame, region);
  const Vote vote{voters_, picked.cells, good_};
  const cv::Mat1f close = close_up(frame, region, vote.peak);
  Classification result{
      confidence_.predict(joint_logits(vote.logits, close_model_.logits(close), temperatures_),
                          classify::side_by_side({picked.means, close}))[0]};

  const int side = CellPicker::cell_px(backbone_);
  const cv::Rect box = region.box();
  result.map =
      evidence_map(vote, picked.cells, {(box.width - 1) / side + 1, (box.height - 1) / side + 1});
  const Region strong =
      components_touching(from_mask(result.map >= 0.5), from_mask(result.map >= 0.999));
  if (!strong.empty()) result.box = (enlarge(strong, side).box() + box.tl()) & box;
  return result;
}

void AttentionHead::save(Arrays& arrays, const std::string& name) const {
  backbone_.save(arrays, name + ".backbone");
  picker_.save(arrays, name + ".picker");
  for (std::size_t index = 0; index < voters_.size(); ++index) {
    voters_[index].save(arrays, text(name, ".voter", index));
  }
  arrays[name + ".good"] = good_;
  close_model_.save(arrays, name + ".close");
  arrays[name + ".temperatures"] = temperatures_;
  confidence_.save(arrays, name);
}

AttentionHead AttentionHead::load(const Arrays& arrays, const std::string& name,
                                  const Engines& engines) {
  AttentionHead head{Backbone::load(arrays, name + ".backbone", engines)};
  head.picker_ = CellPicker::load(arrays, name + ".picker");
  head.close_model_ = Perceptron::load(arrays, name + ".close");
  const int classes = head.close_model_.classes();
  do {
    head.voters_.push_back(Attention::load(arrays, text(name, ".voter", head.voters_.size())));
    require(head.voters_.back().shape().classes == classes, "the arrays of '", name,
            "' do not belong to one head");
  } while (arrays.contains(text(name, ".voter", head.voters_.size(), ".maps")));
  head.good_ = load_array(arrays, name + ".good", 1, classes);
  head.temperatures_ = load_array(arrays, name + ".temperatures", 1, 2);
  head.confidence_ = Confidence::load(arrays, name, classes);
  return head;
}

}  // namespace blemish
