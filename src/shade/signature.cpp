#include "blemish/shade/signature.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/color/delta_e.hpp"
#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"
#include "blemish/region/algebra.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

/// Each cell's offset from its ink times its weight, and then that weight. Blurring all four and
/// dividing averages only what has weight.
using Offsets = cv::Mat4f;

/// Empty cells around a level, so that blurring loses no weight.
constexpr int offsets_border = 4;

cv::Vec3f unweighted(const cv::Vec4f& cell) {
  return cv::Vec3f{cell[0], cell[1], cell[2]} * (1 / std::max(cell[3], 1e-6F));
}

/// Calls `work(run)` for the runs of a region, on many threads.
template <class Work>
void for_each_run(const Region& region, const Work& work) {
  const cv::Rect box = region.box();
  const Tiling tiling{box, {box.width, 64}};
  parallel_for(tiling.count(), [&](int index) {
    for (const Run& run : region.rows(tiling[index].y, tiling[index].br().y)) work(run);
  });
}

/// The inks of one tile.
class InkSet {
 public:
  explicit InkSet(const std::vector<Ink>& inks) {
    for (const Ink& ink : inks) {
      colors_.push_back(ink.color);
      scales_.push_back(ink.per_spread());
    }
  }

  [[nodiscard]] int index_of(const cv::Vec3f& color) const {
    return shade::nearest(colors_, color);
  }
  [[nodiscard]] cv::Vec3f offset(const cv::Vec3f& color) const {
    return color - colors_[index_of(color)];
  }

  /// The weight is 1 up to 7 spreads from the ink, and fades to 0 at 10.
  [[nodiscard]] cv::Vec4f weighted_offset(const cv::Vec3f& color, int index) const {
    const cv::Vec3f offset = color - colors_[index];
    const float remoteness = shade::squared_length(offset.mul(scales_[index]));
    const float weight = std::clamp((100 - remoteness) * (1.0F / 51), 0.0F, 1.0F);
    return cv::Vec4f{offset[0], offset[1], offset[2], 1} * weight;
  }

 private:
  std::vector<cv::Vec3f> colors_;
  std::vector<cv::Vec3f> scales_;
};

cv::Vec3d variance_of(const Offsets& level) {
  cv::Vec4d sums;
  cv::Vec3d squares;
  for (int y = 0; y < level.rows; ++y) {
    cv::Vec4f row_sums;
    cv::Vec4f row_squares;
    for (const cv::Vec4f& cell : std::span{level[y], level[y] + level.cols}) {
      row_sums += cell;
      row_squares += cell.mul(cell) * (1 / std::max(cell[3], 1e-6F));
    }
    sums += row_sums;
    squares += cv::Vec3d{row_squares[0], row_squares[1], row_squares[2]};
  }
  const cv::Vec3d mean = cv::Vec3d{sums[0], sums[1], sums[2]} / sums[3];
  return squares / sums[3] - mean.mul(mean);
}

/// A Gaussian pyramid. Cell (0, 0) of the tile stays at (`offsets_border`, `offsets_border`).
std::vector<Offsets> offsets_pyramid(Offsets finest) {
  std::vector<Offsets> levels{std::move(finest)};
  while (levels.size() < Signature::octaves) {
    constexpr int lost = offsets_border / 2;
    const cv::Size half = (levels.back().size() + cv::Size{1, 1}) / 2;
    const Offsets next = Offsets::zeros(half + cv::Size{2 * lost + 1, 2 * lost + 1});
    cv::pyrDown(levels.back(), next(cv::Rect{{lost, lost}, half}));
    levels.push_back(next);
  }
  return levels;
}

/// What each halving takes from the variance is the variance of that octave.
cv::Mat1f grain_of(const std::vector<Offsets>& levels) {
  cv::Mat1f grain(Signature::octaves, 3);
  cv::Vec3d coarser;
  for (int octave = Signature::octaves - 1; octave >= 0; --octave) {
    const cv::Vec3d variance = variance_of(levels[octave]);
    for (int axis = 0; axis < 3; ++axis) {
      grain(octave, axis) =
          static_cast<float>(std::sqrt(std::max(variance[axis] - coarser[axis], 0.0)));
    }
    coarser = variance;
  }
  return grain;
}

/// The coarsest level on which a face of that side still has at least `cells` a side.
int level_with(double side, double cells) {
  return std::clamp(cvFloor(std::log2(side / cells)), 0, Signature::octaves - 1);
}

Offsets blurred(const Offsets& level, double sigma) {
  Offsets smooth;
  cv::GaussianBlur(level, smooth, {}, sigma, sigma, cv::BORDER_CONSTANT);
  return smooth;
}

void add_ripples(const std::vector<Offsets>& levels, Signature& signature) {
  constexpr int bins = Signature::ripple_bins;
  const int index = level_with(signature.side, 96);
  const Offsets& level = levels[index];
  const Offsets smooth = blurred(level, 0.03 * signature.side / (1 << index));
  cv::sqrt(cv::Vec3f{variance_of(smooth) + cv::Vec3d::all(1e-4)} / (32 * 32),
           signature.ripple_step);

  cv::Mat1f counts = cv::Mat1f::zeros(3, bins);
  for (int y = 0; y < level.rows; ++y) {
    for (int x = 0; x < level.cols; ++x) {
      const cv::Vec3f offset = unweighted(smooth(y, x));
      for (int axis = 0; axis < 3; ++axis) {
        const float place = offset[axis] / signature.ripple_step[axis] + bins / 2.0F;
        if (place < 0 || place >= bins - 1) continue;
        const int bin = cvFloor(place);
        const float upper = level(y, x)[3] * (place - static_cast<float>(bin));
        counts(axis, bin) += level(y, x)[3] - upper;
        counts(axis, bin + 1) += upper;
      }
    }
  }
  cv::Mat1f outline;
  cv::GaussianBlur(counts, outline, {25, 1}, 4);
  cv::GaussianBlur(counts, counts, {5, 1}, 0.6);
  signature.ripples = counts - outline;
  for (int axis = 0; axis < 3; ++axis) {
    cv::normalize(signature.ripples.row(axis), signature.ripples.row(axis));
  }
}

float unevenness_of(const ColorCells& cells, const InkSet& inks, const cv::Vec3f& color,
                    cv::Size grid) {
  const cv::Rect box = cells.face.box();
  std::vector<std::vector<cv::Vec3f>> zones(grid.area());
  for (const cv::Point place : cells.places) {
    const cv::Point zone = place - box.tl();
    zones[zone.y * grid.height / box.height * grid.width + zone.x * grid.width / box.width]
        .push_back(inks.offset(cells.lab(place)));
  }
  const std::size_t fullest = std::ranges::max(zones, {}, &std::vector<cv::Vec3f>::size).size();
  std::vector<Lab> colors;
  double widest = 0;
  for (const std::vector<cv::Vec3f>& zone : zones) {
    if (4 * zone.size() <= fullest) continue;
    const Lab own = as_lab(color + shade::quantiles(shade::flattest(zone), 0.5));
    for (const Lab& other : colors) widest = std::max(widest, delta_e_2000(other, own));
    colors.push_back(own);
  }
  return static_cast<float>(widest);
}

/// Subtracts the offsets, blurred over a twelfth of the side, from the face's cells.
void remove_wander(const std::vector<Offsets>& levels, const Region& face, double side,
                   cv::Mat3f& detail) {
  const int index = level_with(side, 24);
  const auto scale = static_cast<float>(1 << index);
  const Offsets smooth = blurred(levels[index], side / 12 / scale);
  cv::Mat3f wander(smooth.size());
  std::transform(smooth.begin(), smooth.end(), wander.begin(), unweighted);
  const cv::Point corner = face.box().tl();
  const auto between = [&](int cell, const auto& at) {
    const float place = static_cast<float>(cell) / scale + offsets_border;
    const int before = static_cast<int>(place);
    return at(before) + (at(before + 1) - at(before)) * (place - static_cast<float>(before));
  };
  for_each_run(face, [&](const Run& run) {
    cv::AutoBuffer<cv::Vec3f, 64> row(wander.cols);
    for (int x = 0; x < wander.cols; ++x) {
      row[x] = between(run.y - corner.y, [&](int y) { return wander(y, x); });
    }
    for (int x = run.begin; x < run.end; ++x) {
      detail(run.y, x) -= between(x - corner.x, [&](int column) { return row[column]; });
    }
  });
}

}  // namespace

Appearance describe_shade(const ColorCells& cells, std::span<const Ink> palette) {
  require(!palette.empty(), "the palette has no ink");
  Signature signature{.inks = follow_inks(palette, cells.sample),
                      .side = static_cast<float>(cells.side())};
  const InkSet inks{signature.inks};

  const cv::Rect box = grown(cells.face.box(), offsets_border);
  Offsets offsets = Offsets::zeros(box.size());
  cv::Mat3f detail = cv::Mat3f::zeros(cells.lab.size());
  for_each_run(cells.face, [&](const Run& run) {
    for (int x = run.begin; x < run.end; ++x) {
      const cv::Vec3f color = cells.lab(run.y, x);
      const int ink = inks.index_of(color);
      offsets(run.y - box.y, x - box.x) = inks.weighted_offset(color, ink);
      detail(run.y, x) = color - signature.inks[ink].color + palette[ink].color;
    }
  });

  const std::vector<Offsets> levels = offsets_pyramid(offsets);
  signature.grain = grain_of(levels);
  // Between several inks, the outermost colours are only their edges.
  if (palette.size() == 1)
    signature.accent = shade::reach(cells.sample, signature.inks[0].color, 0.98);
  add_ripples(levels, signature);
  for (const cv::Size grid : {cv::Size{4, 4}, {1, 12}, {12, 1}}) {
    signature.unevenness =
        std::max(signature.unevenness,
                 unevenness_of(cells, inks, mixed_color(signature.inks, palette), grid));
  }
  remove_wander(levels, cells.face, signature.side, detail);
  return {signature, detail};
}

}  // namespace blemish
