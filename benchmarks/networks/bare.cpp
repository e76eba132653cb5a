#include "bare.hpp"

#include <onnxruntime_cxx_api.h>

#include <memory>
#include <opencv2/dnn.hpp>

#ifdef BLEMISH_HAS_OPENVINO
#include <openvino/runtime/core.hpp>
#endif

namespace bench {
namespace {

#ifdef BLEMISH_HAS_OPENVINO
std::function<void()> bare_openvino(std::string_view onnx, blemish::Tensor& input) {
  ov::Core core;
  const ov::Shape shape(input.shape.begin(), input.shape.end());
  const auto model = core.read_model(std::string{onnx}, ov::Tensor{});
  model->reshape(ov::PartialShape{shape});
  ov::InferRequest request = core.compile_model(model, "CPU", ov::inference_num_threads(1),
                                                ov::hint::enable_cpu_pinning(false),
                                                ov::hint::inference_precision(ov::element::f32))
                                 .create_infer_request();
  request.set_input_tensor({ov::element::f32, shape, input.values.data()});
  return [request]() mutable { request.infer(); };
}
#endif

std::function<void()> bare_onnxruntime(std::string_view onnx, blemish::Tensor& input) {
  static const Ort::Env environment;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  const auto session =
      std::make_shared<Ort::Session>(environment, onnx.data(), onnx.size(), options);
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  const auto binding = std::make_shared<Ort::IoBinding>(*session);
  binding->BindInput(session->GetInputNames().front().c_str(),
                     Ort::Value::CreateTensor(memory, input.values.data(), input.values.size(),
                                              input.shape.data(), input.shape.size()));
  for (const std::string& name : session->GetOutputNames()) {
    binding->BindOutput(name.c_str(), memory);
  }
  return [session, binding] { session->Run({}, *binding); };
}

std::function<void()> bare_opencv(std::string_view onnx, blemish::Tensor& input) {
  const cv::Mat blob(std::vector<int>(input.shape.begin(), input.shape.end()), CV_32F,
                     input.values.data());
  return [blob, net = cv::dnn::readNetFromONNX(onnx.data(), onnx.size())]() mutable {
    net.setInput(blob);
    net.forward();
  };
}

}  // namespace

std::function<void()> bare_run(const std::string& engine, std::string_view onnx,
                               blemish::Tensor& input) {
#ifdef BLEMISH_HAS_OPENVINO
  if (engine == "openvino") return bare_openvino(onnx, input);
#endif
  return engine == "onnxruntime" ? bare_onnxruntime(onnx, input) : bare_opencv(onnx, input);
}

}  // namespace bench
