#include "blemish/learn/perceptron.hpp"

#include <cmath>

#include "learn/blocks.hpp"
#include "learn/layers.hpp"

namespace blemish {
namespace {

using learn::Layers;

std::vector<learn::LayerShape> shapes_between(const std::vector<int>& widths) {
  std::vector<learn::LayerShape> shapes;
  for (std::size_t index = 1; index < widths.size(); ++index) {
    shapes.push_back({widths[index - 1], widths[index]});
  }
  return shapes;
}

/// The inputs, what each hidden layer makes of them, and the logits.
std::vector<cv::Mat1f> activations_of(const Layers& layers, const cv::Mat1f& inputs) {
  std::vector<cv::Mat1f> activations{inputs};
  for (const cv::Mat1f& layer : layers) {
    const auto apply = &layer == &layers.back() ? learn::forward : learn::rectified;
    activations.push_back(apply(layer, activations.back()));
  }
  return activations;
}

/// Adds the gradient of the block's weighted cross-entropy to the first sums, and returns its
/// value.
double backpropagate(const Layers& layers, const Examples& examples, const cv::Range& block,
                     std::span<double> gradient) {
  const std::vector<cv::Mat1f> activations = activations_of(layers, examples.rows.rowRange(block));
  std::vector<float> weights(block.size());
  for (int row = 0; row < block.size(); ++row) weights[row] = examples.weight(block.start + row);
  cv::Mat1f errors = activations.back();
  const double loss =
      learn::cross_entropy(errors, std::span{examples.classes}.subspan(block.start), weights);
  for (std::size_t index = layers.size(); index-- > 0;) {
    const std::span<double> own = gradient.last(layers[index].total());
    gradient = gradient.first(gradient.size() - own.size());
    learn::add_to(own, learn::layer_errors(activations[index], errors));
    if (index == 0) break;
    errors = learn::backward(layers[index], errors);
    learn::silence(errors, activations[index]);
  }
  return loss;
}

/// Small random weights if there is a hidden layer, whose units must differ, and otherwise zeros.
std::vector<double> first_parameters(const std::vector<int>& widths, cv::RNG& random) {
  std::vector<double> parameters;
  for (const learn::LayerShape& shape : shapes_between(widths)) {
    learn::add_random_layer(shape, widths.size() > 2 ? 1 : 0, random, parameters);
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
        const Layers layers = learn::unpack_layers(x, shapes_between(widths));
        const std::vector<double> sums = learn::sum_blocks(
            examples.rows.rows, x.size() + 1, [&](cv::Range block, std::span<double> out) {
              out.back() += backpropagate(layers, examples, block, out.first(x.size()));
            });
        double loss = sums.back() / mass;
        std::size_t at = 0;
        for (const cv::Mat1f& layer : layers) {
          const std::size_t biases = at + learn::weights_of(layer).total();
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
  fitted.layers_ = learn::unpack_layers(parameters, shapes_between(widths));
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
