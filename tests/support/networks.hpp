#pragma once

// Tiny networks with seeded weights, and plain C++ that runs them, so tests need no engine.

#include <algorithm>
#include <array>
#include <cmath>

#include "blemish/nn/backbone.hpp"
#include "support/onnx_writer.hpp"

namespace blemish {

/// Those of the tiny networks.
inline Settings tiny_facts() {
  return {{"size", "32x32"},
          {"resize", "stretch"},
          {"channels", "rgb"},
          {"mean", "0.5,0.45,0.4"},
          {"std", "0.25,0.2,0.3"}};
}

/// The kernels of three 3x3 convolutions, each of stride 2 and followed by a ReLU.
inline Tensor tiny_kernel(int layer) {
  constexpr std::array<std::int64_t, 4> channels{3, 12, 16, 24};
  Tensor kernel{{channels[layer + 1], channels[layer], 3, 3}};
  kernel.values.resize(element_count(kernel.shape));
  cv::RNG random(layer + 1);
  const double spread = std::sqrt(2.0 / 9 / static_cast<double>(channels[layer]));
  for (float& weight : kernel.values) weight = static_cast<float>(random.gaussian(spread));
  return kernel;
}

inline OnnxWriter tiny_layers(const TensorShape& input) {
  OnnxWriter writer;
  writer.input({"image", input});
  const std::array<std::string, 4> names{"image", "first", "fine", "coarse"};
  for (int layer = 0; layer < 3; ++layer) {
    const std::string kernel = text("kernel", layer);
    writer.weights(kernel, tiny_kernel(layer));
    writer.node("Conv", {names[layer], kernel}, text("sums", layer),
                {{"kernel_shape", {3, 3}}, {"strides", {2, 2}}, {"pads", {1, 1, 1, 1}}});
    writer.node("Relu", {text("sums", layer)}, names[layer + 1]);
  }
  return writer;
}

/// Takes any size. Its maps are "fine" (stride 4, 16 channels) and "coarse" (stride 8, 24), and a
/// position sees no pixel more than 7 from its cell.
inline std::string tiny_backbone_onnx(const Settings& facts = tiny_facts()) {
  OnnxWriter writer = tiny_layers({free_axis, 3, free_axis, free_axis});
  writer.output({"fine", {free_axis, 16, free_axis, free_axis}});
  writer.output({"coarse", {free_axis, 24, free_axis, free_axis}});
  return writer.bytes(facts);
}

/// Its 24 "scores" are the means of the coarse map.
inline std::string tiny_classifier_onnx(std::int64_t batch = free_axis,
                                        const Settings& facts = tiny_facts()) {
  OnnxWriter writer = tiny_layers({batch, 3, 32, 32});
  writer.node("GlobalAveragePool", {"coarse"}, "means");
  writer.node("Flatten", {"means"}, "scores", {{"axis", {1}}});
  writer.output({"scores", {batch, 24}});
  return writer.bytes(facts);
}

/// An engine that answers every network with `answer(network, its input)`.
template <class Answer>
Engine stand_in_engine(const Answer& answer) {
  struct StandIn : Backend {
    StandIn(Onnx loaded, Answer with) : network(std::move(loaded)), answer(std::move(with)) {}
    [[nodiscard]] std::vector<Tensor> run(std::span<const Tensor> inputs) const override {
      return answer(network, inputs.front());
    }
    Onnx network;
    Answer answer;
  };
  return {"stand-in", [answer](const Onnx& network, const BackendOptions&) {
            return std::make_unique<StandIn>(network, answer);
          }};
}

inline Tensor reference_layer(const Tensor& in, const Tensor& kernel) {
  const std::int64_t channels = in.shape[1];
  const std::int64_t height = in.shape[2];
  const std::int64_t width = in.shape[3];
  Tensor out{{in.shape[0], kernel.shape[0], (height + 1) / 2, (width + 1) / 2}};
  const std::int64_t area = out.shape[2] * out.shape[3];
  out.values.resize(element_count(out.shape));
  for (std::int64_t plane = 0; plane < out.shape[0] * out.shape[1]; ++plane) {
    for (std::int64_t tap = 0; tap < 9 * channels; ++tap) {
      const float weight = kernel.values[plane % out.shape[1] * 9 * channels + tap];
      const float* const from =
          &in.values[(plane / out.shape[1] * channels + tap / 9) * height * width];
      const std::int64_t dy = tap % 9 / 3 - 1;
      const std::int64_t dx = tap % 3 - 1;
      for (std::int64_t y = dy < 0 ? 1 : 0; 2 * y + std::max<std::int64_t>(dy, 0) < height; ++y) {
        for (std::int64_t x = dx < 0 ? 1 : 0; 2 * x + std::max<std::int64_t>(dx, 0) < width; ++x) {
          out.values[plane * area + y * out.shape[3] + x] +=
              weight * from[(2 * y + dy) * width + 2 * x + dx];
        }
      }
    }
  }
  for (float& value : out.values) value = std::max(value, 0.0F);
  return out;
}

/// Runs the two tiny networks in plain C++.
inline Engine reference_engine() {
  return stand_in_engine([](const Onnx& network, const Tensor& input) -> std::vector<Tensor> {
    const Tensor fine = reference_layer(reference_layer(input, tiny_kernel(0)), tiny_kernel(1));
    Tensor coarse = reference_layer(fine, tiny_kernel(2));
    if (network.outputs.size() == 2) return {fine, coarse};
    const TensorShape shape{coarse.shape[0], coarse.shape[1]};
    cv::Mat1f means;
    cv::reduce(cv::Mat1f(static_cast<int>(element_count(shape)),
                         static_cast<int>(coarse.shape[2] * coarse.shape[3]), coarse.values.data()),
               means, 1, cv::REDUCE_AVG);
    return {Tensor::copy_of(shape, means[0])};
  });
}

inline Engines reference_engines() { return Engines{{reference_engine()}}; }

inline Backbone tiny_backbone(const Engines& engines = reference_engines()) {
  return Backbone{Model{ModelFile::from_bytes(tiny_backbone_onnx()), engines}};
}

}  // namespace blemish
