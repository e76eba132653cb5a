// Teaches a woven fabric from good pieces and a few marked holes, then inspects three new pieces.

#include <blemish/inspect/inspector.hpp>
#include <blemish/inspect/teach.hpp>
#include <blemish/synth/fabric.hpp>
#include <iostream>

namespace {

/// Prints the report, and returns the class of the strongest defect, or "none".
std::string inspect(const blemish::Inspector& inspector, const blemish::FabricOptions& piece) {
  const blemish::Report report = inspector.inspect(blemish::generate_fabric(piece).image);
  std::cout << "Piece " << piece.seed << " scores " << report.score << '\n';
  for (const blemish::Defect& defect : report.defects) {
    std::cout << "  " << defect.class_name << " at " << defect.region.box() << '\n';
  }
  if (report.verdict == blemish::Verdict::uninspectable) return report.reason;
  return report.defects.empty() ? "none" : report.defects.front().class_name;
}

}  // namespace

int main() try {
  using blemish::FabricFlaw;

  // With your own images: blemish::load_samples("denim/train", "denim/masks").
  std::vector<blemish::Sample> samples = blemish::generate_fabrics(16);
  for (const auto& marked :
       blemish::generate_fabrics(4, {.seed = 50, .defects = {{FabricFlaw::hole}}})) {
    samples.push_back(marked);
  }
  const blemish::Recipe recipe = blemish::teach(samples, {.method = blemish::Method::texture});
  for (const std::string& note : recipe.teaching.notes) std::cout << note << '\n';

  // Fuzz was never marked, so it is found but not named.
  const blemish::Inspector inspector{recipe};
  const bool right = inspect(inspector, {.seed = 100}) == "none" &&
                     inspect(inspector, {.seed = 101, .defects = {{FabricFlaw::hole}}}) == "hole" &&
                     inspect(inspector, {.seed = 102, .defects = {{FabricFlaw::fuzz}}}) == "defect";
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
