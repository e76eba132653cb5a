#include "blemish/learn/two_tasks.hpp"

#include <cmath>

#include "blemish/learn/examples.hpp"
#include "learn/layers.hpp"

namespace blemish {
namespace {

enum TwoTaskLayer : std::size_t { squeeze, excite, embed, first_output };

std::array<learn::LayerShape, 5> two_task_layers(const TwoTaskShape& shape, Both<int> classes) {
  return {{{shape.channels, shape.squeezed},
           {shape.squeezed, shape.channels},
           {shape.features(), 2 * shape.embedded},
           {shape.embedded, classes[0]},
           {shape.embedded, classes[1]}}};
}

/// Rows on their way through the gate to both embeddings.
struct Gated {
  TwoTaskShape shape;
  cv::Mat1f squeezed;
  cv::Mat1f gates;
  cv::Mat1f rows;
  cv::Mat1f embeddings;

  Gated(const learn::Layers& layers, const TwoTaskShape& of, const cv::Mat1f& inputs)
      : shape(of),
        squeezed(learn::rectified(layers[squeeze], plane(inputs, 0))),
        gates(learn::forward(layers[excite], squeezed)),
        rows(inputs.clone()) {
    cv::exp(-gates, gates);
    gates = 2 / (1 + gates);
    for (int index = 0; index < shape.planes; ++index) {
      cv::multiply(plane(inputs, index), gates, plane(rows, index));
    }
    embeddings = learn::rectified(layers[embed], rows);
  }

  [[nodiscard]] cv::Mat1f plane(const cv::Mat1f& all, int index) const {
    return all.colRange(index * shape.channels, (index + 1) * shape.channels);
  }

  [[nodiscard]] cv::Mat1f of_task(const cv::Mat1f& both, int task) const {
    return both.colRange(task * shape.embedded, (task + 1) * shape.embedded);
  }

  /// From the errors of the gated rows, those of the sums that went into the gates.
  [[nodiscard]] cv::Mat1f gate_errors(const cv::Mat1f& errors) const {
    const cv::Mat1f products = errors.mul(rows);
    cv::Mat1f sums = cv::Mat1f::zeros(gates.size());
    for (int index = 0; index < shape.planes; ++index) sums += plane(products, index);
    return sums.mul(1 - gates / 2);
  }
};

/// Standardised rows, with planes of length 1 and others of length 4, whatever the backbone.
cv::Mat1f scaled_inputs(const Standardizer& standardizer, const TwoTaskShape& shape,
                        const cv::Mat1f& rows) {
  // A feature that hardly varied in teaching must not outvote the rest when it does.
  constexpr float farthest = 4;
  cv::Mat1f inputs = standardizer.apply(rows);
  for (float& input : std::span{inputs[0], inputs.total()})
    input = std::clamp(input, -farthest, farthest);
  const int pooled = shape.channels * shape.planes;
  cv::Mat1f planes = inputs.colRange(0, pooled);
  planes /= std::sqrt(pooled);
  if (shape.others > 0) {
    cv::Mat1f others = inputs.colRange(pooled, inputs.cols);
    others *= 4 / std::sqrt(shape.others);
  }
  return inputs;
}

void validate_tasks(const TwoTaskExamples& examples, const TwoTaskShape& shape) {
  for (const std::vector<int>& classes : examples.classes) {
    Examples{examples.rows, classes}.validate();
  }
  require(std::min({shape.channels, shape.planes, shape.squeezed, shape.embedded}) > 0 &&
              shape.others >= 0 && shape.features() == examples.rows.cols,
          "rows have ", examples.rows.cols, " features, which are not ", shape.planes,
          " planes of ", shape.channels, " channels and ", shape.others, " others");
}

}  // namespace

std::vector<int> TwoTaskExamples::pairs() const {
  require(classes[0].size() == classes[1].size(), "the tasks have ", classes[0].size(), " and ",
          classes[1].size(), " labels");
  std::map<Both<int>, int> numbers;
  std::vector<int> found(classes[0].size());
  for (std::size_t row = 0; row < found.size(); ++row) {
    const auto next = static_cast<int>(numbers.size());
    found[row] = numbers.try_emplace({classes[0][row], classes[1][row]}, next).first->second;
  }
  return found;
}

Objective two_task_loss(const TwoTaskExamples& examples, const TwoTaskShape& shape,
                        Both<int> class_counts, Both<double> weights) {
  validate_tasks(examples, shape);
  for (const int task : {0, 1}) {
    require(std::ranges::max(examples.classes[task]) < class_counts[task], "task ", task,
            " has more than ", class_counts[task], " classes");
  }
  return [=, &examples](std::span<const double> x, std::span<double> gradient) {
    const learn::Layers layers = learn::unpack_layers(x, two_task_layers(shape, class_counts));
    const Gated gated{layers, shape, examples.rows};
    learn::Layers slopes(layers.size());
    cv::Mat1f errors(gated.embeddings.size());
    double loss = 0;
    for (const int task : {0, 1}) {
      const cv::Mat1f& layer = layers[first_output + task];
      const cv::Mat1f embeddings = gated.of_task(gated.embeddings, task);
      cv::Mat1f own = learn::forward(layer, embeddings);
      const std::vector shares(own.rows, static_cast<float>(weights[task] / own.rows));
      loss += learn::cross_entropy(own, examples.classes[task], shares);
      slopes[first_output + task] = learn::layer_errors(embeddings, own);
      learn::backward(layer, own).copyTo(gated.of_task(errors, task));
    }
    learn::silence(errors, gated.embeddings);
    slopes[embed] = learn::layer_errors(gated.rows, errors);
    errors = gated.gate_errors(learn::backward(layers[embed], errors));
    slopes[excite] = learn::layer_errors(gated.squeezed, errors);
    errors = learn::backward(layers[excite], errors);
    learn::silence(errors, gated.squeezed);
    slopes[squeeze] = learn::layer_errors(gated.plane(examples.rows, 0), errors);
    learn::pack_layers(slopes, gradient);
    return loss;
  };
}

TwoTasks TwoTasks::fit(const TwoTaskExamples& examples, const std::vector<int>& used,
                       const TwoTaskShape& shape, const TwoTaskOptions& options,
                       const Progress& progress) {
  validate_tasks(examples, shape);
  require(options.batch > 0, "batch must be positive, but is ", options.batch);
  const ClassDraws draws{examples.pairs(), used};
  TwoTasks fitted;
  fitted.shape_ = shape;
  fitted.standardizer_ = Standardizer::fit(pick_rows(examples.rows, used));
  const cv::Mat1f inputs = scaled_inputs(fitted.standardizer_, shape, examples.rows);

  const Both<int> counts{std::ranges::max(examples.classes[0]) + 1,
                         std::ranges::max(examples.classes[1]) + 1};
  const std::array layers = two_task_layers(shape, counts);
  cv::RNG random{options.seed};
  std::vector<double> start;
  for (const learn::LayerShape& layer : layers) learn::add_random_layer(layer, 1, random, start);

  const Objective batch_loss = [&](std::span<const double> x, std::span<double> gradient) {
    std::vector<int> drawn(options.batch);
    TwoTaskExamples batch;
    for (int& row : drawn) {
      row = draws.next(random);
      for (const int task : {0, 1}) batch.classes[task].push_back(examples.classes[task][row]);
    }
    batch.rows = pick_rows(inputs, drawn);
    return two_task_loss(batch, shape, counts, options.weights)(x, gradient);
  };
  fitted.layers_ = learn::unpack_layers(
      descend(batch_loss, std::move(start), options.descent, progress), layers);
  return fitted;
}

Both<TaskOutput> TwoTasks::run(const cv::Mat1f& rows) const {
  require(!rows.empty(), "there are no rows");
  const Gated gated{layers_, shape_, scaled_inputs(standardizer_, shape_, rows)};
  const auto output = [&](int task) -> TaskOutput {
    const cv::Mat1f embeddings = gated.of_task(gated.embeddings, task).clone();
    return {embeddings, learn::forward(layers_[first_output + task], embeddings)};
  };
  return {output(0), output(1)};
}

int TwoTasks::classes(int task) const { return layers_.at(first_output + task).cols; }

void TwoTasks::save(Arrays& arrays, const std::string& name) const {
  standardizer_.save(arrays, name);
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    arrays[text(name, ".layer", index)] = layers_[index];
  }
}

TwoTasks TwoTasks::load(const Arrays& arrays, const std::string& name, int planes) {
  const auto layer = [&](std::size_t index, int rows = 0, int columns = 0) {
    return load_array(arrays, text(name, ".layer", index), rows, columns);
  };
  TwoTasks loaded;
  loaded.standardizer_ = Standardizer::load(arrays, name);
  const int channels = layer(excite).cols;
  loaded.shape_ = {channels, planes, loaded.standardizer_.features() - channels * planes,
                   layer(squeeze).cols, layer(first_output).rows - 1};
  require(loaded.shape_.others >= 0 && loaded.shape_.embedded > 0, "the arrays of '", name,
          "' do not belong to one head");
  for (const auto& [inputs, outputs] : two_task_layers(loaded.shape_, {0, 0})) {
    loaded.layers_.push_back(layer(loaded.layers_.size(), inputs + 1, outputs));
  }
  return loaded;
}

}  // namespace blemish
