// Teaches a veined tile from five masters and a morning's production, grades three new tiles, and
// sorts those that pass into lots.

#include <blemish/inspect/inspector.hpp>
#include <blemish/inspect/teach.hpp>
#include <blemish/shade/lots.hpp>
#include <blemish/synth/tile.hpp>
#include <iostream>

namespace {

/// A tile with a print of its own, so far off shade in delta E00.
cv::Mat tile(std::uint64_t seed, double delta_e) {
  const blemish::FaceOptions face{.seed = seed};
  const cv::Scalar shade = blemish::random_shade(face.ground, delta_e, seed);
  return blemish::photograph(blemish::generate_face(face) + shade, {.seed = seed});
}

}  // namespace

int main() try {
  // With your own images: blemish::load_tiles("carrara/train").
  std::vector<blemish::Sample> samples;
  for (const double delta_e : {0.0, 0.0, 0.0, 0.0, 0.0, 0.1, 0.2, 0.3, 1.1, 1.3, 1.4, 3.2, 3.8}) {
    const std::size_t seed = samples.size();
    samples.push_back({.name = std::to_string(seed),
                       .label = seed < 5 ? "good" : "production",
                       .load = [=] { return blemish::MarkedImage{tile(seed, delta_e)}; }});
  }
  const blemish::Inspector inspector{blemish::teach(samples, {.method = blemish::Method::shade})};
  for (const std::string& note : inspector.recipe().teaching.notes) std::cout << note << '\n';

  blemish::ShadeLots lots{{.tolerance = 1}};
  std::string grades;
  for (const auto& [seed, delta_e] : {std::pair{100, 0.1}, {101, 1.3}, {102, 3.5}}) {
    const blemish::Report report = inspector.inspect(tile(seed, delta_e));
    if (!report.shade) throw blemish::Error(report.reason);
    std::cout << "D is " << report.shade->difference.d() << ": " << report.label;
    if (report.verdict == blemish::Verdict::pass)
      std::cout << ", lot " << lots.assign(*report.shade).value_or(0);
    std::cout << '\n';
    grades += report.label + ' ';
  }
  return grades == "none slight large " && lots.count() == 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
