#pragma once

#include <vector>

#include "blemish/nn/engines.hpp"

// Each function is in a library of its own, which exists if its engine was found.

namespace blemish {

/// "openvino", in blemish::openvino.
[[nodiscard]] Engine openvino_engine();

/// "onnxruntime", in blemish::onnxruntime. A device is the name of an execution provider.
[[nodiscard]] Engine onnxruntime_engine();

/// "opencv", in blemish::opencv_dnn. Its devices are cpu, opencl and cuda.
[[nodiscard]] Engine opencv_engine();

/// All that were built, fastest first; maybe none. In blemish::engines.
[[nodiscard]] std::vector<Engine> built_engines();

}  // namespace blemish
