// Builds a pipeline from operators alone: threshold, split into blobs, measure.

#include <blemish/blemish.hpp>
#include <iostream>

int main() try {
  const blemish::MarkedImage board =
      blemish::generate_board({.fills_frame = true, .kinds = {blemish::Flaw::spot}, .defects = 3});

  const blemish::Region unusual = blemish::dynamic_threshold(
      board.image, {.window = {31, 31}, .offset = 14, .polarity = blemish::Polarity::either});

  std::size_t spots = 0;
  for (const blemish::Region& blob : blemish::connected_components(unusual)) {
    const blemish::Measures measures = blemish::measure(blob, {.x_mm = 0.20, .y_mm = 0.14});
    if (measures.area_mm2 < 0.25) continue;
    std::cout << "spot at " << measures.centre << ", " << measures.length_mm << " mm long\n";
    ++spots;
  }
  return spots == board.marks.size() ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
