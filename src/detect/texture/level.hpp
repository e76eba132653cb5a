#pragma once

#include <array>
#include <vector>

#include "blemish/detect/texture/cues.hpp"
#include "detect/texture/plane.hpp"

namespace blemish::texture {

/// A window at one resolution. Every channel is multiplied by `weight`, the share of each pixel
/// that comes from the surface, so nothing else leaks into a mean.
struct Level {
  Region region;
  cv::Mat1f weight;
  /// The logarithm of the brightness, and for colour images red - green and blue - yellow.
  std::vector<cv::Mat1f> channels;
  Smoother smooth;

  [[nodiscard]] static Level read(const Frame& frame, const Region& surface, const cv::Rect& box,
                                  double grey_level);

  /// Fades the edges, so that a cut through a fine pattern does not show at coarser levels.
  void taper();

  [[nodiscard]] Level halved();
};

/// The images that cues are taken from.
enum class Source {
  band,    ///< The brightness less its local mean.
  energy,  ///< The band's square.
  /// The band under the filter that best finds a dot in this window's texture. It cancels whatever
  /// is regular, such as a weave.
  dots,
  misfit,  ///< The squared Mahalanobis distance of each 5x5 patch from those of the window.
  red,     ///< The band of red - green, less what the brightness explains.
  blue,    ///< The same for blue - yellow.
};

/// A source, with its mean taken off so that the zeros around it are neutral.
struct Layer {
  cv::Mat1f plane{};  ///< Empty for the colours of a grey image.
  float mean = 0;
};

struct Split {
  std::array<Layer, 6> layers;        ///< By source.
  std::array<float, 8> correlations;  ///< Of the band, one and two pixels apart in four directions.
};

/// The colours are left out unless `with_colour`.
[[nodiscard]] Split split(Level& level, bool with_colour);

}  // namespace blemish::texture
