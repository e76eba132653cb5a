#include "learn/layers.hpp"

#include <cmath>

#include "blemish/core/error.hpp"
#include "learn/blocks.hpp"

namespace blemish::learn {

Layers unpack_layers(std::span<const double> parameters, std::span<const LayerShape> shapes) {
  Layers layers;
  for (const auto& [inputs, outputs] : shapes) {
    cv::Mat1f& layer = layers.emplace_back(inputs + 1, outputs);
    require(parameters.size() >= layer.total(), "there are too few parameters for the layers");
    std::copy_n(parameters.begin(), layer.total(), layer[0]);
    parameters = parameters.subspan(layer.total());
  }
  require(parameters.empty(), "there are too many parameters for the layers");
  return layers;
}

void pack_layers(const Layers& layers, std::span<double> parameters) {
  auto next = parameters.begin();
  for (const cv::Mat1f& layer : layers) next = std::copy_n(layer[0], layer.total(), next);
}

void add_random_layer(LayerShape shape, double gain, cv::RNG& random,
                      std::vector<double>& parameters) {
  const double reach = gain * std::sqrt(3.0 / shape.inputs);
  for (int count = (shape.inputs + 1) * shape.outputs; count > 0; --count) {
    parameters.push_back(reach * random.uniform(-1.0, 1.0));
  }
}

cv::Mat1f forward(const cv::Mat1f& layer, const cv::Mat1f& inputs) {
  return product(as_is(inputs), weights_of(layer), layer[layer.rows - 1]);
}

cv::Mat1f rectified(const cv::Mat1f& layer, const cv::Mat1f& inputs) {
  cv::Mat1f sums = forward(layer, inputs);
  for (float& sum : std::span{sums[0], sums.total()}) sum = sum < 0 ? 0 : sum;
  return sums;
}

cv::Mat1f backward(const cv::Mat1f& layer, const cv::Mat1f& errors) {
  return product(as_is(errors), weights_of(layer).t());
}

cv::Mat1f layer_errors(const cv::Mat1f& inputs, const cv::Mat1f& errors) {
  cv::Mat1f layer(inputs.cols + 1, errors.cols);
  const cv::Mat1f ones(1, errors.rows, 1.0F);
  kernels::multiply({transposed(inputs), as_is(errors), nullptr, layer[0], layer.step1()});
  kernels::multiply({as_is(ones), as_is(errors), nullptr, layer[inputs.cols], layer.step1()});
  return layer;
}

void silence(cv::Mat1f& errors, const cv::Mat1f& activations) {
  std::transform(errors[0], errors[0] + errors.total(), activations[0], errors[0],
                 [](float error, float activation) { return activation > 0 ? error : 0; });
}

double cross_entropy(cv::Mat1f& logits, std::span<const int> classes,
                     std::span<const float> weights) {
  const cv::Mat1f before = logits.clone();
  const cv::Mat1f log_totals = normalize_logs(logits);
  double loss = 0;
  for (int row = 0; row < logits.rows; ++row) {
    loss += weights[row] * (log_totals(row) - before(row, classes[row]));
    logits(row, classes[row]) -= 1;
    for (int x = 0; x < logits.cols; ++x) logits(row, x) *= weights[row];
  }
  return loss;
}

}  // namespace blemish::learn
