// Runs a recipe's networks on an inference engine of your own. OpenCV's stands in for it here.
//
//     example_own_engine RECIPE IMAGE

#include <blemish/inspect/inspector.hpp>
#include <blemish/io/image.hpp>
#include <iostream>
#include <mutex>
#include <opencv2/dnn.hpp>

namespace {

class MyBackend : public blemish::Backend {
 public:
  explicit MyBackend(const blemish::Onnx& network)
      : net_(cv::dnn::readNetFromONNX(network.bytes.data(), network.bytes.size())),
        outputs_(network.outputs) {}

  // Blemish prepares and batches the images, and checks what comes back.
  std::vector<blemish::Tensor> run(std::span<const blemish::Tensor> inputs) const override {
    const std::scoped_lock lock{mutex_};  // Calls come from many threads.
    const auto& [shape, values] = inputs.front();
    net_.setInput(cv::Mat(values).reshape(1, std::vector<int>(shape.begin(), shape.end())));
    std::vector<blemish::Tensor> results;
    for (const blemish::Port& port : outputs_) {
      const cv::Mat blob = net_.forward(port.name);
      const std::span lengths{&blob.size[0], static_cast<std::size_t>(blob.dims)};
      results.push_back(blemish::Tensor::copy_of(lengths, blob.ptr<float>()));
    }
    return results;
  }

 private:
  mutable std::mutex mutex_;
  mutable cv::dnn::Net net_;
  std::vector<blemish::Port> outputs_;
};

}  // namespace

int main(int argc, char** argv) try {
  blemish::require(argc == 3, "usage: example_own_engine RECIPE IMAGE");
  const blemish::Engine mine{"mine", [](const blemish::Onnx& network, const auto& /*options*/) {
                               return std::make_unique<MyBackend>(network);
                             }};
  blemish::Factories factories;
  factories.engines = blemish::Engines{{mine}};

  const blemish::Inspector inspector{blemish::Recipe::load(argv[1]), factories};
  const blemish::Report report = inspector.inspect(blemish::read_image(argv[2]));
  std::cout << to_string(report.verdict) << " on " << report.engine << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
