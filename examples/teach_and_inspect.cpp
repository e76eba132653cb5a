// Teaches a recipe from good parts, saves it, and inspects a new part with it.

#include <blemish/blemish.hpp>
#include <blemish/io/image.hpp>
#include <blemish/io/json.hpp>
#include <blemish/io/overlay.hpp>
#include <iostream>

int main() try {
  // For your own images, use blemish::load_samples("oak/train").
  std::vector<blemish::Sample> samples = blemish::generate_boards(30);
  std::erase_if(samples, [](const blemish::Sample& sample) { return !sample.good(); });

  blemish::Recipe recipe = blemish::teach(samples);
  for (const std::string& note : recipe.teaching.notes) std::cout << note << '\n';
  recipe.set("pitch", "0.2");
  recipe.set("rules.spot.min_area_mm2", "0.5");
  recipe.save("oak.blemish");

  // On the line.
  const blemish::Inspector inspector{blemish::Recipe::load("oak.blemish")};
  const cv::Mat frame = blemish::generate_board({.seed = 100, .defects = 3}).image;
  const blemish::Report report = inspector.inspect(frame);
  std::cout << blemish::to_json(report, "board 100") << '\n';
  blemish::write_image("overlay.png", blemish::draw_overlay(frame, report));
  return report.verdict == blemish::Verdict::fail ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
