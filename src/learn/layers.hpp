#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <vector>

// The pieces of small networks. A layer has a row of weights for each input, then a row of biases.
// "Errors" are the derivatives of a loss by some values, in the shape of those values.

namespace blemish::learn {

using Layers = std::vector<cv::Mat1f>;

struct LayerShape {
  int inputs;
  int outputs;
};

/// Parameters go layer by layer, and row by row. Throws unless their number fits.
[[nodiscard]] Layers unpack_layers(std::span<const double> parameters,
                                   std::span<const LayerShape> shapes);
void pack_layers(const Layers& layers, std::span<double> parameters);

/// Appends a layer whose outputs, for inputs of unit variance, have the deviation `gain`.
void add_random_layer(LayerShape shape, double gain, cv::RNG& random,
                      std::vector<double>& parameters);

[[nodiscard]] inline cv::Mat1f weights_of(const cv::Mat1f& layer) {
  return layer.rowRange(0, layer.rows - 1);
}

/// inputs * weights + biases
[[nodiscard]] cv::Mat1f forward(const cv::Mat1f& layer, const cv::Mat1f& inputs);

/// As `forward`, with 0 for what is negative.
[[nodiscard]] cv::Mat1f rectified(const cv::Mat1f& layer, const cv::Mat1f& inputs);

/// From the errors of a layer's outputs, those of its inputs.
[[nodiscard]] cv::Mat1f backward(const cv::Mat1f& layer, const cv::Mat1f& errors);

/// From the errors of a layer's outputs, those of the layer.
[[nodiscard]] cv::Mat1f layer_errors(const cv::Mat1f& inputs, const cv::Mat1f& errors);

/// Clears the errors of those results of `rectified` that are 0.
void silence(cv::Mat1f& errors, const cv::Mat1f& activations);

/// The sum of the rows' weighted cross-entropies. Replaces the logits by their errors.
double cross_entropy(cv::Mat1f& logits, std::span<const int> classes,
                     std::span<const float> weights);

}  // namespace blemish::learn
