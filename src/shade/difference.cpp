#include "blemish/shade/difference.hpp"

#include <array>

#include "blemish/color/delta_e.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

/// The eye does not resolve colour as finely as lightness, and the sensor's noise lies there.
constexpr int first_chroma_octave = 2;

/// Among fewer masters, one that is off shade cannot be told from a product that varies.
constexpr std::size_t least_to_show_spread = 4;

/// The root of the share of a face that its outermost colours stand for.
constexpr float accent_weight = 0.2F;

/// Where the ripples of two faces fit best.
struct RippleFit {
  float correlation = 0;
  float shift = 0;  ///< Beyond that of their inks.
};

RippleFit fit_ripples(const Signature& master, const Signature& tile, int axis) {
  constexpr int bins = Signature::ripple_bins;
  constexpr int widest = 16;  // Half a standard deviation of the blurred face.
  const float step = master.ripple_step[axis];
  const float ratio = step / tile.ripple_step[axis];
  RippleFit best;
  if (ratio < 0.7F || ratio > 1 / 0.7F) return best;

  // The tile's ripples, at each half of one of the master's bins.
  std::array<float, std::size_t{2} * (bins + 2 * widest)> resampled{};
  for (int half = 0; half < std::ssize(resampled); ++half) {
    const float place = (static_cast<float>(half - bins) / 2 - widest) * ratio + bins / 2.0F;
    if (place < 0 || place >= bins - 1) continue;
    const float* const pair = &tile.ripples(axis, cvFloor(place));
    resampled[half] = std::lerp(pair[0], pair[1], place - std::floor(place)) * std::sqrt(ratio);
  }
  for (int lag = 0; lag <= 4 * widest; ++lag) {
    float sum = 0;
    for (int bin = 0; bin < bins; ++bin)
      sum += master.ripples(axis, bin) * resampled[lag + 2 * bin];
    if (sum > best.correlation) best = {sum, (static_cast<float>(lag) / 2 - widest) * step};
  }
  return best;
}

/// If a tile shows the face of a master, though not quite the same piece of it, this gives how far
/// its colours have moved. Its ink moves also with the piece, but its ripples do not.
std::optional<cv::Vec3f> shift_of_face(const Signature& master, const Signature& tile,
                                       std::size_t masters) {
  if (tile.inks.size() > 1) return std::nullopt;
  // One in a hundred unrelated faces gets this far with one of the masters.
  const double convincing = 0.47 + 0.03 * std::log(masters);
  cv::Vec3f shift = tile.inks[0].color - master.inks[0].color;
  bool same = false;
  for (int axis = 0; axis < 3; ++axis) {
    const RippleFit fit = fit_ripples(master, tile, axis);
    if (fit.correlation < convincing) continue;
    shift[axis] += fit.shift;
    same = true;
  }
  return same ? std::optional{shift} : std::nullopt;
}

/// Delta E00 for each small step of L*, a* and b* from a colour.
cv::Vec3f visibility(const cv::Vec3f& color) {
  cv::Vec3f weights;
  for (int axis = 0; axis < 3; ++axis) {
    cv::Vec3f step;
    step[axis] = 0.5;
    weights[axis] = static_cast<float>(delta_e_2000(as_lab(color - step), as_lab(color + step)));
  }
  return weights;
}

/// A measure of texture in delta E00, and how far it is expected to stray among tiles of one shade
/// until several masters show that.
struct TextureFeature {
  float value;
  float leeway;
};

std::vector<TextureFeature> texture_features(const Signature& tile, std::span<const Ink> palette,
                                             const cv::Vec3f& weights) {
  std::vector<TextureFeature> features;
  const cv::Vec3f centre = mixed_color(tile.inks, palette);
  const cv::Vec3f usual = mixed_color(palette, palette);
  for (int axis = 0; axis < 3; ++axis) {
    // The soft edges of veins count as grain, and there may be more or fewer of them.
    const auto all_grain = static_cast<float>(cv::norm(tile.grain.col(axis)));
    const float edges = 0.05F * weights[axis] * std::max(tile.accent[axis] - 3 * all_grain, 0.0F);
    for (int octave = axis == 0 ? 0 : first_chroma_octave; octave < Signature::octaves; ++octave) {
      // A coarse octave has few waves on a tile, so chance moves it more.
      const float chance = 3 * static_cast<float>(1 << octave) / tile.side;
      const float grain = tile.grain(octave, axis) * weights[axis];
      features.push_back({grain, edges + grain * std::min(std::hypot(0.06F, chance), 0.5F)});
    }
    const float accent = accent_weight * tile.accent[axis] * weights[axis];
    features.push_back({accent, 0.35F * accent});
  }
  for (std::size_t index = 0; index < palette.size() && palette.size() > 1; ++index) {
    const Ink& ink = tile.inks[index];
    const float area = std::sqrt(palette[index].share);
    const auto boldness = static_cast<float>(cv::norm((palette[index].color - usual).mul(weights)));
    for (int axis = 0; axis < 3; ++axis) {
      const float scale = area * weights[axis];
      features.push_back(
          {scale * (ink.color[axis] - centre[axis]), scale * 0.3F * ink.spread[axis]});
    }
    // A print may use much more or less of an ink, but not drop it, or use nothing else.
    const float cover = std::asin(std::sqrt(ink.share));
    features.push_back({boldness * cover, boldness * 0.35F});
    features.push_back(
        {boldness * area * std::max(1 - 5 * ink.share / palette[index].share, 0.0F), 0});
  }
  return features;
}

/// Three standard deviations of the masters are allowed, and taken off in quadrature. The expected
/// leeway counts as two more masters.
std::vector<float> texture_excess(std::span<const Signature> masters, const Signature& tile,
                                  std::span<const Ink> palette, const cv::Vec3f& weights) {
  const std::vector<TextureFeature> own = texture_features(tile, palette, weights);
  const auto count = static_cast<double>(masters.size());
  std::vector<cv::Vec3d> means(own.size());  // Of the value, its square and the squared leeway.
  for (const Signature& master : masters) {
    const std::vector<TextureFeature> features = texture_features(master, palette, weights);
    for (std::size_t index = 0; index < own.size(); ++index) {
      const double value = features[index].value;
      means[index] += cv::Vec3d{value, value * value, std::pow(features[index].leeway, 2)} / count;
    }
  }
  std::vector<float> excess(own.size());
  for (std::size_t index = 0; index < own.size(); ++index) {
    const auto [mean, square, leeway] = means[index].val;
    const double allowed = (9 * count * (square - mean * mean) + 2 * leeway) / (count + 1);
    const double change = own[index].value - mean;
    excess[index] = static_cast<float>(
        std::copysign(std::sqrt(std::max(change * change - allowed, 0.0)), change));
  }
  return excess;
}

/// A shift, shrunk in each direction in which the masters' own colours lie apart. A standard
/// deviation of 0.25 delta E00 takes off 5%, and one of 1.3 takes off half.
cv::Vec3f discounted(cv::Vec3f shift, shade::Colors masters, const cv::Vec3f& weights) {
  const cv::Vec3f mean = shade::mean_color(masters);
  cv::Vec3f squares;
  for (const cv::Vec3f& color : masters) squares += (color - mean).mul(color - mean);
  for (int axis = 0; axis < 3; ++axis) {
    const float spread =
        std::sqrt(squares[axis] / std::max(static_cast<float>(masters.size()) - 1, 1.0F));
    shift[axis] /= std::hypot(1.0F, spread * weights[axis] / 0.75F);
  }
  return shift;
}

}  // namespace

double pattern_contrast(const Signature& tile) {
  const cv::Vec3f centre = mixed_color(tile.inks, tile.inks);
  double variance = cv::norm(tile.grain.rowRange(1, Signature::octaves), cv::NORM_L2SQR) +
                    shade::squared_length(accent_weight * tile.accent);
  for (const Ink& ink : tile.inks)
    variance += ink.share * shade::squared_length(ink.color - centre);
  return std::sqrt(variance);
}

ShadeDifference compare_shade(std::span<const Signature> masters, const Signature& tile,
                              std::span<const Ink> palette) {
  require(!masters.empty(), "there is no master to compare with");
  std::vector<cv::Vec3f> colors;
  std::vector<cv::Vec3f> face_colors;
  std::vector<cv::Vec3f> face_shifts;
  for (const Signature& master : masters) {
    require(master.inks.size() == palette.size() && tile.inks.size() == palette.size(),
            "the signatures do not come from this palette");
    colors.push_back(mixed_color(master.inks, palette));
    if (const auto shift = shift_of_face(master, tile, masters.size())) {
      face_colors.push_back(colors.back());
      face_shifts.push_back(*shift);
    }
  }
  const bool same_face = !face_shifts.empty();
  const cv::Vec3f master = shade::mean_color(same_face ? face_colors : colors);
  const cv::Vec3f shift =
      same_face ? shade::mean_color(face_shifts) : mixed_color(tile.inks, palette) - master;
  const cv::Vec3f weights = visibility(shade::mean_color(colors));
  const bool exact = same_face || is_plain(masters[0]) || masters.size() < least_to_show_spread;
  const cv::Vec3f counted = exact ? shift : discounted(shift, colors, weights);
  return {.master = as_lab(master),
          .color = as_lab(master + shift),
          .dc = delta_e_2000(as_lab(master), as_lab(master + counted)),
          .texture = texture_excess(masters, tile, palette, weights),
          .same_face = same_face};
}

}  // namespace blemish
