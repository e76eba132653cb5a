#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "blemish/detect/surface/noise.hpp"
#include "blemish/filter/mean.hpp"
#include "blemish/segment/global_threshold.hpp"

// From the response of a square cue to the outline of a spot or a stain.

namespace blemish::surface {

struct BlobSeed {
  Region footprint;  ///< In pixels of the frame.
  int sign;
  double contrast;  ///< Its mean residual, made positive.
};

/// The strongest response of a square cue in a cell.
[[nodiscard]] inline BlobSeed locate_blob(const Layer& layer, const Patch& patch,
                                          const cv::Rect& cell, Cue cue) {
  cv::Rect best;
  int best_sum = std::numeric_limits<int>::min();
  for (int index = 0; index < cell_side * cell_side; ++index) {
    const cv::Point centre = cell.tl() + cv::Point{index % cell_side, index / cell_side};
    const cv::Rect square = grown({centre, cv::Size{1, 1}}, cue.side() / 2);
    int sum = 0;
    for (int y = square.y; y < square.br().y; ++y) {
      for (int x = square.x; x < square.br().x; ++x) sum += cue.sign() * patch.residual({x, y});
    }
    if (sum > best_sum) std::tie(best, best_sum) = std::pair{square, sum};
  }
  return {enlarge(Region{best}, layer.scale()), cue.sign(),
          static_cast<double>(best_sum) / cue.pixels()};
}

/// Whether half of a contrast lies about three sigmas or more from the ground, seen through a cue.
[[nodiscard]] inline bool stands_clear(double contrast, const Units& units, Cue cue) {
  return contrast * cue.pixels() >= 0.8 * units[cue.index];
}

/// The pixels of a window that hang together with the seed at half of its contrast or more, against
/// the window's median. Empty if the seed does not stand out from that.
[[nodiscard]] inline Region flood(const Layer& layer, const cv::Rect& window, int smoothing,
                                  const BlobSeed& seed, const Usable& usable) {
  const Region used = translate(usable(layer, window), -window.tl());
  const Region start = translate(shrink(seed.footprint, layer.scale()), -window.tl()) & used;
  if (start.empty()) return {};
  const cv::Mat flat = layer.flat(window);
  const double ground = median(sample_pixels(flat, used, 512).values);
  const double height = mean_grey(flat, start) - ground;
  if (height * seed.sign < seed.contrast / 2) return {};
  const double half = ground + height / 2;
  const Region beyond =
      dual_threshold(smoothing > 1 ? mean(flat, {{smoothing, smoothing}}, used) : flat,
                     seed.sign > 0 ? GreyRange{.min = half} : GreyRange{.max = half}, used);
  return translate(fill_holes(components_touching(beyond, start)) & used, window.tl());
}

/// Outlines a blob in frame pixels, on the finest layer whose noise allows it, in a window that
/// grows until it holds the blob. Empty if the seed is only the shadow of something else.
[[nodiscard]] inline Region outline_blob(const Pyramid& pyramid, const std::vector<Units>& units,
                                         int seed_layer, const BlobSeed& seed,
                                         const Usable& usable) {
  constexpr int widest_reach = 192;
  const auto same_channel = [&](int index) {
    return index >= 0 && index < std::ssize(pyramid) &&
           pyramid[index].channel == pyramid[seed_layer].channel;
  };
  const auto clear_at = [&](int index, Cue cue) {
    return stands_clear(seed.contrast, units[index], cue);
  };
  const Cue pixel = Cue::pixel(seed.sign);
  const Cue square = Cue::square(seed.sign);
  const cv::Rect seed_box = seed.footprint.box();
  int reach_px = 7 * pyramid[seed_layer].scale() + std::max(seed_box.width, seed_box.height);
  int index = seed_layer;
  while (same_channel(index - 1) && reach_px <= widest_reach * pyramid[index - 1].scale() &&
         (clear_at(index - 1, square) || clear_at(index - 1, pixel))) {
    --index;
  }
  for (;; reach_px *= 2) {
    const Layer& layer = pyramid[index];
    const int reach = reach_px / layer.scale();
    const cv::Rect around = grown({centre_of(seed_box) / layer.scale(), cv::Size{1, 1}}, reach);
    const Region blob =
        flood(layer, around & bounds(layer.pixels), clear_at(index, pixel) ? 1 : 3, seed, usable);
    const bool enclosed = lies_within(blob, grown(around, -2));
    const bool at_widest = 2 * reach > widest_reach;
    // A thin blob would fade on a coarser layer. What lies outside the window is found later.
    const bool can_coarsen = same_channel(index + 1) && blob.area_px() * 10 > around.area();
    if (enclosed || (at_widest && !can_coarsen)) return enlarge(blob, layer.scale());
    if (at_widest) ++index;
  }
}

}  // namespace blemish::surface
