#pragma once

#include <functional>
#include <opencv2/core.hpp>

#include "blemish/detect/kernels.hpp"
#include "blemish/filter/mean.hpp"
#include "blemish/region/morphology.hpp"

namespace blemish::surface {

/// In a layer, the surface's own brightness is worth this much, whatever the exposure.
inline constexpr double flat_brightness = 2048;

/// One channel of a frame at one resolution, with the lighting taken out.
struct Layer {
  int channel = 0;  ///< Luma, red against green, or blue against yellow.
  int level = 0;    ///< Each level halves the resolution.
  cv::Rect bounds{};
  Region region{};  ///< The pixels that lie wholly on the surface.
  /// The pixels of a box within the bounds, around `kernels::flat_zero`.
  std::function<cv::Mat1w(const cv::Rect&)> read{};

  [[nodiscard]] int scale() const { return 1 << level; }

  /// The side of the window whose mean each pixel is compared with. The finest one is narrow, so
  /// that it takes the grain out from beside a thin scratch.
  [[nodiscard]] int surround() const { return level == 0 ? 7 : 15; }
};

/// The pixels of half the resolution that lie wholly within a region.
[[nodiscard]] inline Region halve(const Region& region) {
  const Region touched = shrink(region, 2);
  return touched - shrink(enlarge(touched, 2) - region, 2);
}

/// A region without the pixels within `reach` of its edge. The border of `bounds` is no edge.
[[nodiscard]] inline Region inset(const Region& region, const cv::Rect& bounds, int reach) {
  return region - dilate(Region{bounds} - region, rectangle({2 * reach + 1, 2 * reach + 1}));
}

/// Gives the pixels to use within a box of a layer.
using Usable = std::function<Region(const Layer&, const cv::Rect&)>;

[[nodiscard]] inline Region whole_surface(const Layer& layer, const cv::Rect& box) {
  return layer.region & box;
}

/// A piece of a layer, and how each pixel differs from the mean around it. Pixels that are not
/// usable take no part in any mean, and their residual is zero.
class Patch {
 public:
  /// Residuals are found within `box`, which may reach outside the layer, and are zero for
  /// `padding` pixels around it.
  Patch(const Layer& layer, const cv::Rect& box, const Usable& usable, int padding = 0)
      : source_(grown(box, layer.surround() / 2) & layer.bounds),
        box_(grown(box, padding)),
        residuals_(box_.size(), std::int16_t{}) {
    if (source_.empty()) return;
    flat_ = layer.read(source_);
    const Region used = usable(layer, source_);
    const cv::Mat1w means =
        mean(flat_, {{layer.surround(), layer.surround()}}, translate(used, -source_.tl()));
    for (const Region wanted = used & box; const Run& run : wanted.runs()) {
      const cv::Point start{run.begin, run.y};
      kernels::subtract(&flat_(start - source_.tl()), &means(start - source_.tl()), run.length(),
                        &residuals_(start - box_.tl()));
    }
  }

  [[nodiscard]] const cv::Mat1s& residuals() const { return residuals_; }
  [[nodiscard]] int residual(cv::Point pixel) const { return residuals_(pixel - box_.tl()); }
  [[nodiscard]] int flat(cv::Point pixel) const { return flat_(pixel - source_.tl()); }
  [[nodiscard]] cv::Mat1w flat(const cv::Rect& box) const { return flat_(box - source_.tl()); }

 private:
  cv::Rect source_;
  cv::Rect box_;
  cv::Mat1w flat_;
  cv::Mat1s residuals_;
};

}  // namespace blemish::surface
