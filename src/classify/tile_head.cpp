#include "blemish/classify/tile_head.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "blemish/region/mask.hpp"
#include "classify/pools.hpp"
#include "learn/blocks.hpp"
#include "learn/validation.hpp"

namespace blemish {
namespace {

constexpr int fractal_bins = 4;
constexpr int tile_planes = 4 + fractal_bins;
constexpr int color_features = 6;
constexpr Both<const char*> task_names{"texture", "color"};

/// The logarithms of the mean green, of red and blue over green, and of each one's contrast.
cv::Mat1f describe_color(const Frame& frame, const Region& region) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(frame.pixels(region.box()), mean, deviation, to_mask(region, region.box()));
  if (frame.pixels.channels() == 1) {
    mean = cv::Scalar::all(mean[0]);
    deviation = cv::Scalar::all(deviation[0]);
  }
  const auto level = [&](int channel) { return std::max(mean[channel], 1e-6); };
  const auto contrast = [&](int channel) { return deviation[channel] / level(channel) + 1e-3; };
  cv::Mat1f row = cv::Mat1d(
      {1, color_features},
      {level(1), level(2) / level(1), level(0) / level(1), contrast(0), contrast(1), contrast(2)});
  cv::log(row, row);
  return row;
}

cv::Mat1f describe_tile(const Backbone& backbone, const Frame& frame, const Region& region,
                        const Progress& progress) {
  const classify::Pools pools = classify::pool_region(backbone, frame, region, progress);
  const cv::Mat1f means = pools.means();
  std::vector<cv::Mat> parts{means, pools.maxima(1), pools.maxima(2), pools.maxima(4)};
  for (const float dimension : pools.dimensions(fractal_bins)) parts.push_back(dimension * means);
  parts.push_back(describe_color(frame, region));
  return classify::side_by_side(parts);
}

/// The features by which a task knows a stranger. A texture is the same in a new colour, so it
/// takes the means alone. For a colour, the mean colour counts as much as they do.
cv::Mat1f traits_for(int task, const cv::Mat1f& rows) {
  const int channels = (rows.cols - color_features) / tile_planes;
  if (task == 0) return rows.colRange(0, channels).clone();
  const cv::Mat1f colors = rows.colRange(rows.cols - color_features, rows.cols);
  return classify::side_by_side(
      {rows.colRange(0, channels), cv::repeat(colors, 1, channels / color_features + 1)});
}

std::vector<std::string> classes_among(const std::vector<std::string>& labels, const char* task,
                                       int frames) {
  require(std::ssize(labels) == frames, "there are ", frames, " frames, but ", labels.size(), ' ',
          task, " labels");
  const std::set names(labels.begin(), labels.end());
  for (const std::string& name : names) {
    require(!name.empty(), "a ", task, " label is empty");
    require(std::ranges::count(labels, name) >= 2, "the ", task, " class '", name,
            "' has only 1 image, and needs 2");
  }
  return {names.begin(), names.end()};
}

/// The root mean square of the distances between the centres of different classes.
double spacing_of(const Examples& embedded) {
  std::vector<cv::Mat1f> members(embedded.class_count());
  for (int row = 0; row < embedded.rows.rows; ++row) {
    members[embedded.classes[row]].push_back(embedded.rows.row(row));
  }
  cv::Mat1f centres;
  for (const cv::Mat1f& rows : members) centres.push_back(learn::column_means(rows));
  return cv::norm(learn::centred(centres, learn::column_means(centres))) *
         std::sqrt(2.0 / (centres.rows - 1));
}

}  // namespace

FittedTileHead TileHead::fit(const Backbone& backbone, const Frames& frames,
                             const TileLabels& labels, const TwoTaskOptions& options,
                             const Progress& progress) {
  constexpr int fold_count = 5;
  TileHead head{backbone};
  TwoTaskExamples examples;
  for (const int task : {0, 1}) {
    const std::vector<std::string>& own = task == 0 ? labels.textures : labels.colors;
    head.tasks_[task].classes = classes_among(own, task_names[task], frames.count);
    examples.classes[task] = number_classes(own, head.tasks_[task].classes);
  }
  require(!std::ranges::all_of(head.tasks_, &Task::drops_out),
          "the tile head needs 2 texture classes or 2 colour classes");
  examples.rows = frames.rows(progress, [&](const Frame& frame, const Progress& inner) {
    return describe_tile(backbone, frame, frame.part.region, inner);
  });

  const TwoTaskShape shape{(examples.rows.cols - color_features) / tile_planes, tile_planes,
                           color_features};
  std::size_t fits = 0;
  const auto fit_to = [&](const std::vector<int>& used) {
    return TwoTasks::fit(examples, used, shape, options,
                         held_at(progress, "cross-validating", fits++, fold_count + 1));
  };
  const std::vector<int> folds = deal_folds({examples.rows, examples.pairs()}, fold_count);
  const auto textures = static_cast<int>(head.textures().size());
  const cv::Mat1f logits = learn::hold_out(
      folds, textures + static_cast<int>(head.colors().size()), learn::untaught_logit,
      [&](const auto& fitting, const auto& held) {
        const Both<TaskOutput> out = fit_to(fitting).run(pick_rows(examples.rows, held));
        return classify::side_by_side({out[0].logits, out[1].logits});
      });
  std::vector<int> all(frames.count);
  std::iota(all.begin(), all.end(), 0);
  head.network_ = fit_to(all);

  const Both<TaskOutput> outputs = head.network_.run(examples.rows);
  std::vector<TileReading> readings(frames.count);
  for (const int index : {0, 1}) {
    Task& task = head.tasks_[index];
    if (task.drops_out()) continue;
    const cv::Mat1f& embeddings = outputs[index].embeddings;
    const FittedConfidence fitted = Confidence::fit(
        learn::balanced({traits_for(index, examples.rows), examples.classes[index]}), folds,
        index == 0 ? logits.colRange(0, textures) : logits.colRange(textures, logits.cols),
        progress);
    task.confidence = fitted.confidence;
    task.scale = 1 / std::max(spacing_of({embeddings, examples.classes[index]}), 1e-6);
    for (int row = 0; row < frames.count; ++row) {
      (index == 0 ? readings[row].texture : readings[row].color) =
          task.aspect(fitted.held_out[row], embeddings.row(row));
    }
  }
  return {std::move(head), std::move(readings)};
}

TileAspect TileHead::Task::aspect(Prediction prediction, const cv::Mat1f& embedding) const {
  const int likeliest = prediction.likeliest();
  return {classes[likeliest], std::move(prediction), scale * embedding};
}

TileReading TileHead::read(const Frame& frame, const Region& region) const {
  const cv::Mat1f row = describe_tile(backbone_, frame, region, {});
  const Both<TaskOutput> outputs = network_.run(row);
  const auto aspect = [&](int index) -> std::optional<TileAspect> {
    const Task& task = tasks_[index];
    if (task.drops_out()) return {};
    return task.aspect(task.confidence.predict(outputs[index].logits, traits_for(index, row))[0],
                       outputs[index].embeddings);
  };
  return {aspect(0), aspect(1)};
}

void TileHead::save(Arrays& arrays, const std::string& name) const {
  backbone_.save(arrays, name + ".backbone");
  network_.save(arrays, name + ".network");
  for (const int index : {0, 1}) {
    const std::string own = text(name, '.', task_names[index]);
    save_names(arrays, own + ".classes", tasks_[index].classes);
    if (tasks_[index].drops_out()) continue;
    tasks_[index].confidence.save(arrays, own);
    arrays[own + ".scale"] = cv::Mat1f(1, 1, tasks_[index].scale);
  }
}

TileHead TileHead::load(const Arrays& arrays, const std::string& name, const Engines& engines) {
  TileHead head{Backbone::load(arrays, name + ".backbone", engines)};
  head.network_ = TwoTasks::load(arrays, name + ".network", tile_planes);
  for (const int index : {0, 1}) {
    const std::string own = text(name, '.', task_names[index]);
    Task& task = head.tasks_[index];
    task.classes = load_names(arrays, own + ".classes");
    require(std::ssize(task.classes) == head.network_.classes(index), "the arrays of '", name,
            "' do not belong to one head");
    if (task.drops_out()) continue;
    task.confidence = Confidence::load(arrays, own, head.network_.classes(index));
    task.scale = load_array(arrays, own + ".scale", 1, 1)(0);
  }
  return head;
}

}  // namespace blemish
