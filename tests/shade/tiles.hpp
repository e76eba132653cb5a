#pragma once

#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/synth/tile.hpp"

namespace blemish {

inline constexpr int tile_side = 160;

[[nodiscard]] inline cv::Mat3f face_of(Print print, std::uint64_t seed) {
  return generate_face({.seed = seed, .size = {tile_side, tile_side}, .print = print});
}

[[nodiscard]] inline Sample tile_sample(const cv::Mat& image, std::string label = "good",
                                        std::string product = {}) {
  return {"a tile", std::move(label), [image] { return MarkedImage{image}; }, false,
          std::move(product)};
}

[[nodiscard]] inline Recipe teach_tiles(const std::vector<Sample>& samples,
                                        const Settings& settings = {}) {
  TeachOptions options{.method = Method::shade, .start = start_for(Method::shade)};
  for (const auto& [name, value] : settings) options.start.set(name, value);
  return teach(samples, options);
}

[[nodiscard]] inline Inspector taught_on(const cv::Mat3f& master) {
  return Inspector{teach_tiles({tile_sample(photograph(master, {.seed = 999}))})};
}

/// Throws if the image is not graded.
[[nodiscard]] inline Shade shade_of(const Inspector& inspector, const cv::Mat& image) {
  const Report report = inspector.inspect(image);
  if (!report.shade) throw Error(report.reason);
  return *report.shade;
}

}  // namespace blemish
