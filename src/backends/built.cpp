#include "blemish/backends/engines.hpp"

namespace blemish {

std::vector<Engine> built_engines() {
  return {
#ifdef BLEMISH_HAS_OPENVINO
      openvino_engine(),
#endif
#ifdef BLEMISH_HAS_ONNXRUNTIME
      onnxruntime_engine(),
#endif
#ifdef BLEMISH_HAS_OPENCV_DNN
      opencv_engine(),
#endif
  };
}

}  // namespace blemish
