#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "blemish/color/space.hpp"
#include "blemish/region/region.hpp"

// What grading says of a tile.

namespace blemish {

/// How a tile differs from the masters of its product.
struct ShadeDifference {
  Lab master{};
  Lab color{};    ///< The masters' colour, moved as far as the tile's inks have moved.
  double dc = 0;  ///< Delta E00 between the two, less in directions in which the masters vary.
  /// By how much each feature of the texture goes beyond what the masters allow, signed.
  std::vector<float> texture{};
  bool same_face = false;  ///< The tile shows the very pattern of a master.

  /// About the root mean square delta E00 by which the pattern must change to get that texture.
  [[nodiscard]] double dt() const { return cv::norm(texture); }
  /// D of Yu et al. (2026).
  [[nodiscard]] double d() const { return (dc + dt()) / 2; }
};

enum class Grade { none, slight, large };

[[nodiscard]] constexpr std::string_view to_string(Grade grade) {
  if (grade == Grade::none) return "none";
  return grade == Grade::slight ? "slight" : "large";
}

[[nodiscard]] constexpr bool names_grade(std::string_view word) {
  return word == to_string(Grade::none) || word == to_string(Grade::slight) ||
         word == to_string(Grade::large);
}

/// Limits on D. Between tiles of one texture, the defaults are 0.75 and 2.25 delta E00.
struct ShadeLimits {
  double slight = 0.375;
  double large = 1.125;

  /// A NaN is large.
  [[nodiscard]] Grade grade(double d) const {
    if (std::isnan(d) || d > large) return Grade::large;
    return d > slight ? Grade::slight : Grade::none;
  }
};

/// What a tile of one product is held to.
struct ProductLimits {
  ShadeLimits shade{};
  double spot = 3;        ///< In delta E00, as `spot_map`.
  double unevenness = 2;  ///< In delta E00, as `Signature::unevenness`.
};

struct LotChoice {
  std::optional<int> number{};  ///< From 1.
  std::string reason{};         ///< Why the tile has none.
};

struct Shade {
  std::string product;
  ShadeDifference difference{};
  double unevenness = 0;   ///< As `Signature::unevenness`.
  double noise_floor = 0;  ///< As `Product::noise_floor`.
  ProductLimits limits{};
  Region glare{};     ///< In pixels. It has no part in any figure.
  cv::Mat1f spots{};  ///< As `spot_map`, from the frame's top left pixel.
  int spot_cell_px = 1;
  std::optional<LotChoice> lot{};  ///< For whoever sorts tiles into `ShadeLots` to fill in.

  [[nodiscard]] Grade grade() const { return limits.shade.grade(difference.d()); }
};

}  // namespace blemish
