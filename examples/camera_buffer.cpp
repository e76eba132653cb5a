// Inspects a camera's buffer where it lies, with 12-bit pixels and padded rows.

#include <blemish/blemish.hpp>
#include <cstdint>
#include <iostream>
#include <vector>

int main() try {
  // What a camera's driver hands over.
  constexpr int width = 1000;
  constexpr int height = 750;
  constexpr std::size_t stride_bytes = 2048;
  std::vector<std::uint16_t> buffer(height * stride_bytes / sizeof(std::uint16_t));

  // This borrows the buffer: nothing is copied, and the padding is never read.
  const cv::Mat frame(height, width, CV_16UC1, buffer.data(), stride_bytes);

  // The generator stands in for the exposure.
  blemish::generate_board({.size = frame.size(), .kinds = {blemish::Flaw::chip}, .defects = 1})
      .image.convertTo(frame, CV_16U, 16);

  blemish::Recipe recipe;
  recipe.options.pitch = blemish::Pitch{.x_mm = 0.2, .y_mm = 0.2};
  recipe.options.exposure.full_scale = 4095;
  const blemish::Inspector inspector{recipe};
  const blemish::Report report = inspector.inspect(frame);
  buffer = {};  // The report needs no pixels, so the buffer can go back to the camera.

  std::cout << to_string(report.verdict) << ": " << report.reason << '\n';
  for (const blemish::Defect& defect : report.defects) {
    std::cout << defect.class_name << " of " << defect.measures.area_mm2 << " mm2\n";
  }
  return report.verdict == blemish::Verdict::fail ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
