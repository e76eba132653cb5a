#include "blemish/learn/perceptron.hpp"

#include <cmath>

#include "learn/blocks.hpp"

namespace blemish {
namespace {

using Layers = std::vector<cv::Mat1f>;

cv::Mat1f weights_of(const cv::Mat1f& layer) { return layer.rowRange(0, layer.rows - 1); }

Layers unpack_layers(std::span<const double> parameters, const std::vector<int>& widths) {
  Layers layers;
  for (std::size_t index = 1; index < widths.size(); ++index) {
    cv::Mat1f& layer = layers.emplace_back(widths[index - 1] + 1, widths[index]);
    require(parameters.size() >= layer.total(), "there are too few parameters for the widths");
    std::copy_n(parameters.begin(), layer.total(), layer[0]);
    parameters = parameters.subspan(layer.total());
  }
  require(parameters.empty(), "there are too many parameters for the widths");
  return layers;
}

/// The inputs, what each hidden layer makes of them, and the logits.
std::vector<cv::Mat1f> activations_of(const Layers& layers, const cv::Mat1f& inputs) {
  std::vector<cv::Mat1f> activations{inputs};
  for (const cv::Mat1f& layer : layers) {
    cv::Mat1f sums =
        learn::product(learn::as_is(activations.back()), weights_of(layer), layer[layer.rows - 1]);
    if (&layer != &layers.back()) {
      for (float& sum : std::span{sums[0], sums.total()}) sum = sum < 0 ? 0 : sum;
    }
    activations.push_back(std::move(sums));
  }
  return activations;
}

/// Adds the gradient of the block's weighted cross-entropy to the first sums, and returns its
/// value.
double backpropagate(const Layers& layers, const Layers& backwards, const Examples& examples,
                     const cv::Range& block, std::span<double> gradient) {
  const std::vector<cv::Mat1f> activations = activations_of(layers, examples.rows.rowRange(block));
  cv::Mat1f errors = activations.back().clone();
  const cv::Mat1f log_totals = learn::normalize_logs(errors);
  double loss = 0;
  for (int row = 0; row < errors.rows; ++row) {
    const int truth = examples.classes[block.start + row];
    const float weight = examples.weight(block.start + row);
    loss += weight * (log_totals(row) - activations.back()(row, truth));
    errors(row, truth) -= 1;
    for (int x = 0; x < errors.cols; ++x) errors(row, x) *= weight;
  }
  const cv::Mat1f ones(1, errors.rows, 1.0F);
  for (std::size_t index = layers.size(); index-- > 0;) {
    const cv::Mat1f& inputs = activations[index];
    const std::span<double> own = gradient.last(layers[index].total());
    gradient = gradient.first(gradient.size() - own.size());
    learn::add_to(own, learn::product(learn::transposed(inputs), errors));
    learn::add_to(own.last(errors.cols), learn::product(learn::as_is(ones), errors));
    if (index == 0) break;
    errors = learn::product(learn::as_is(errors), backwards[index]);
    std::transform(errors[0], errors[0] + errors.total(), inputs[0], errors[0],
                   [](float error, float input) { return input > 0 ? error : 0; });
  }
  return loss;
}

/// Small random weights if there is a hidden layer, whose units must differ, and otherwise zeros.
std::vector<double> first_parameters(const std::vector<int>& widths, cv::RNG& random) {
  std::vector<double> parameters;
  for (std::size_t index = 1; index < widths.size(); ++index) {
    const double reach = widths.size() > 2 ? std::sqrt(3.0 / widths[index - 1]) : 0;
    for (int count = (widths[index - 1] + 1) * widths[index]; count > 0; --count) {
      parameters.push_back(reach * random.uniform(-1.0, 1.0));
    }
  }
  return parameters;
}

/// Keeps one in `stride` of the rows of each class, and all of a small class, at the same weight.
Examples thin_out(const Examples& examples, int stride, cv::RNG& random) {
  constexpr double enough = 256;
  std::vector<double> chances(examples.class_count());
  for (const int label : examples.classes) ++chances[label];
  for (double& chance : chances)
    chance = std::clamp(enough / std::max(chance, 1.0), 1.0 / stride, 1.0);
  std::vector<int> kept;
  for (int row = 0; row < examples.rows.rows; ++row) {
    if (random.uniform(0.0, 1.0) < chances[examples.classes[row]]) kept.push_back(row);
  }
  Examples thin = examples.pick(kept);
  for (std::size_t row = 0; row < kept.size(); ++row)
    thin.weights[row] /= chances[thin.classes[row]];
  return thin;
}

}  // namespace

Objective perceptron_loss(const Examples& examples, const std::vector<int>& widths,
                          double strength) {
  examples.validate();
  require(widths.size() >= 2 && std::ranges::min(widths) > 0 &&
              widths.front() == examples.rows.cols && widths.back() >= examples.class_count(),
          "widths must lead from ", examples.rows.cols, " features to ", examples.class_count(),
          " classes");
  require(strength >= 0, "strength must not be negative, but is ", strength);
  double mass = 0;
  for (int row = 0; row < examples.rows.rows; ++row) mass += examples.weight(row);

  return
      [&examples, widths, strength, mass](std::span<const double> x, std::span<double> gradient) {
        const Layers layers = unpack_layers(x, widths);
        Layers backwards(layers.size());
        for (std::size_t index = 1; index < layers.size(); ++index) {
          backwards[index] = weights_of(layers[index]).t();
        }
        const std::vector<double> sums = learn::sum_blocks(
            examples.rows.rows, x.size() + 1, [&](cv::Range block, std::span<double> out) {
              out.back() += backpropagate(layers, backwards, examples, block, out.first(x.size()));
            });
        double loss = sums.back() / mass;
        std::size_t at = 0;
        for (const cv::Mat1f& layer : layers) {
          const std::size_t biases = at + weights_of(layer).total();
          for (; at < biases + layer.cols; ++at) {
            const double pull = at < biases ? strength * x[at] : 0;
            gradient[at] = sums[at] / mass + pull;
            loss += pull * x[at] / 2;
          }
        }
        return loss;
      };
}

Perceptron Perceptron::fit(const Examples& examples, const PerceptronOptions& options,
                           const Progress& progress) {
  examples.validate();
  require(options.hidden >= 0, "hidden must not be negative, but is ", options.hidden);
  Perceptron fitted;
  fitted.standardizer_ = Standardizer::fit(examples.rows);
  Examples standard = examples;
  standard.rows = fitted.standardizer_.apply(examples.rows);
  std::vector<int> widths{examples.rows.cols, std::max(examples.class_count(), 2)};
  if (options.hidden > 0) widths.insert(widths.begin() + 1, options.hidden);

  cv::RNG random{options.seed};
  std::vector<double> parameters = first_parameters(widths, random);
  const auto descend = [&](const Examples& some, int iterations) {
    parameters = minimize(perceptron_loss(some, widths, options.strength), std::move(parameters),
                          {.iterations = iterations, .tolerance = 1e-4}, progress)
                     .x;
  };
  constexpr int least_rows = 4096;
  for (const int stride : {16, 4}) {
    if (examples.rows.rows < stride * least_rows) continue;
    descend(thin_out(standard, stride, random), options.iterations / 2);
  }
  descend(standard,
          examples.rows.rows < 4 * least_rows ? options.iterations : (options.iterations + 2) / 3);
  fitted.layers_ = unpack_layers(parameters, widths);
  return fitted;
}

cv::Mat1f Perceptron::logits(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  return learn::map_blocks(rows, classes(), [&](const cv::Mat1f& block) {
    return activations_of(layers_, standardizer_.apply(block)).back();
  });
}

void Perceptron::save(Arrays& arrays, const std::string& name) const {
  standardizer_.save(arrays, name);
  for (const cv::Mat1f& layer : layers_) {
    arrays[name + (&layer == &layers_.back() ? ".output" : ".hidden")] = layer;
  }
}

Perceptron Perceptron::load(const Arrays& arrays, const std::string& name) {
  Perceptron loaded;
  loaded.standardizer_ = Standardizer::load(arrays, name);
  const auto add_layer = [&](const std::string& array) {
    const int inputs = loaded.layers_.empty() ? loaded.features() : loaded.layers_.back().cols;
    loaded.layers_.push_back(load_array(arrays, array, inputs + 1));
  };
  if (arrays.contains(name + ".hidden")) add_layer(name + ".hidden");
  add_layer(name + ".output");
  return loaded;
}

cv::Mat1f softmax(const cv::Mat1f& logits) {
  cv::Mat1f probabilities = logits.clone();
  learn::normalize_logs(probabilities);
  return probabilities;
}

}  // namespace blemish
