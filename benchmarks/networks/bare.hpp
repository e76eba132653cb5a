#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "blemish/nn/tensor.hpp"

namespace bench {

/// One run of a network through the engine's own interface, on one thread in float32, with nothing
/// copied in or out. The bytes and the input must outlive it.
[[nodiscard]] std::function<void()> bare_run(const std::string& engine, std::string_view onnx,
                                             blemish::Tensor& input);

}  // namespace bench
