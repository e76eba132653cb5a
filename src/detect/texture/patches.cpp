#include "blemish/detect/texture/patches.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "blemish/core/tiles.hpp"
#include "blemish/region/mask.hpp"

namespace blemish::texture {
namespace {

constexpr float mid_grey = 0.45F;  ///< The mean of the photographs that backbones are trained on.

std::size_t stage_for_patches(const Backbone& backbone) {
  const std::vector<Stage>& stages = backbone.stages();
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const int stride = stages[index].stride;
    if (stride <= block_px && (!best || stride >= stages[*best].stride)) best = index;
  }
  if (best) return *best;
  throw InvalidArgument(text("the texture detector needs a feature map of stride ", block_px,
                             " or less; export the backbone with an earlier stage"));
}

/// At the smallest scale it is still whole blocks.
int tile_side(int most_px) {
  constexpr int step = block_px << (scale_count - 1);
  return std::clamp(most_px / step * step, step, core_px);
}

/// One tile along one axis.
struct Stretch {
  int start;
  cv::Range blocks;
};

/// The fewest stretches of `side` that cover a window's core, and stay on the surface if they can.
std::vector<Stretch> stretches_over(cv::Range box, cv::Range core, cv::Range surface, int side) {
  const cv::Range span = core & surface;
  const int count = (span.size() + side - 1) / side;
  const int first = std::max(std::min(span.start, surface.end - side), surface.start);
  std::vector<Stretch> stretches{{first, {0, box.size() / block_px}}};
  for (int index = 1; index < count; ++index) {
    const int start = first + (span.size() - side) * index / (count - 1);
    Stretch& last = stretches.back();
    const int cut = (last.start + side + start + block_px - 2 * box.start) / (2 * block_px);
    const int end = std::exchange(last.blocks.end, cut);
    stretches.push_back({start, {cut, end}});
  }
  return stretches;
}

/// A tile at a mean brightness of `mid_grey`. It is flat off the surface, and mirrored beyond the
/// part of it that is `seen`.
cv::Mat evenly_lit(const Frame& frame, const Region& surface, const cv::Rect& seen, cv::Size tile,
                   double grey_level) {
  const cv::Mat inside = to_mask(surface, seen);
  const double gain = mid_grey / std::max(cv::mean(frame.grey(seen), inside)[0], grey_level / 4);
  cv::Mat lit;
  frame.pixels(seen).convertTo(lit, CV_32F, gain);
  constexpr double glint = 1.99;  // A network takes nothing beyond twice its white.
  cv::min(lit, cv::Scalar::all(glint), lit);
  cv::max(lit, cv::Scalar::all(0), lit);
  lit.setTo(cv::mean(lit, inside), inside == 0);
  cv::copyMakeBorder(lit, lit, 0, tile.height - seen.height, 0, tile.width - seen.width,
                     cv::BORDER_REFLECT_101);
  return lit;
}

/// Takes signed roots and scales each row to length 1, so that no few strong channels, and no mere
/// change of contrast, make a patch strange.
void temper(cv::Mat1f& rows) {
  cv::Mat1f roots;
  cv::sqrt(cv::abs(rows), roots);
  for (int row = 0; row < rows.rows; ++row) {
    const auto gain = static_cast<float>(1 / (cv::norm(roots.row(row)) + 1e-12));
    std::transform(roots[row], roots[row] + rows.cols, rows[row], rows[row],
                   [gain](float root, float sign) { return std::copysign(gain * root, sign); });
  }
}

}  // namespace

cv::Mat1f Patches::spread(const cv::Mat1f& values, int scale, const cv::Rect& squares,
                          int side_px) const {
  const int each = block_px / side_px;
  const cv::Mat1f out(squares.height, squares.width * values.cols);
  for (int end = 0; const Tile& tile : tiles) {
    const Lattice& lattice = tile.lattices[scale];
    const int start = std::exchange(end, end + lattice.size.area());
    const cv::Rect own = cv::Rect{tile.blocks.tl() * each, tile.blocks.size() * each} & squares;
    if (own.empty()) continue;
    const cv::Point at = own.tl() - squares.tl();
    resample(values.rowRange(start, end), lattice, Lattice::of_squares(own, side_px))
        .reshape(1, own.height)
        .copyTo(out({at.x * values.cols, at.y, own.width * values.cols, own.height}));
  }
  return out.reshape(1, squares.area());
}

PatchReader::PatchReader(Backbone backbone, cv::Size tile, float middle_px)
    : backbone_(std::move(backbone)),
      stage_(stage_for_patches(backbone_)),
      tile_(tile_side(tile.width), tile_side(tile.height)),
      middle_px_(middle_px) {}

PatchReader::PatchReader(Backbone backbone, cv::Size surface)
    : PatchReader(std::move(backbone), surface, 0) {
  require(backbone_.model().takes_any_size(),
          "the texture detector needs a backbone that takes images of any size");
  middle_px_ = find_middle_px();
}

FeatureMap PatchReader::look_at(const cv::Mat& image) const {
  const cv::Mat scaled = image * backbone_.model().facts().input.full_scale_32f.value_or(1);
  FeatureMap map = backbone_.maps(scaled, bounds(scaled))[stage_];
  temper(map.rows);
  return map;
}

/// Darkens the middle one of 13x13 cells, and takes the centroid of the change in the map.
float PatchReader::find_middle_px() const {
  constexpr int reach = 6;
  const int stride = stage().stride;
  cv::Mat1f image(cv::Size{2 * reach + 1, 2 * reach + 1} * stride, mid_grey);
  const FeatureMap plain = look_at(image);
  cv::rectangle(image, cv::Rect{reach * stride, reach * stride, stride, stride}, 0, cv::FILLED);
  const cv::Mat1f change = look_at(image).rows - plain.rows;
  const double total = change.dot(change);
  require(total > 0, "the backbone's map '", stage().name, "' does not change with the image");
  double lag = -reach;
  for (int row = 0; row < change.rows; ++row) {
    const int x = row % plain.grid.width;
    const int y = row / plain.grid.width;
    lag += (x + y) / 2.0 * cv::norm(change.row(row), cv::NORM_L2SQR) / total;
  }
  return static_cast<float>(std::clamp(0.5 - lag, 0.0, 1.0) * stride);
}

Patches PatchReader::read(const Frame& frame, const Region& surface, const Window& window,
                          double grey_level) const {
  const cv::Rect extent = surface.box();
  const auto across = [](const cv::Rect& box) { return cv::Range{box.x, box.br().x}; };
  const auto down = [](const cv::Rect& box) { return cv::Range{box.y, box.br().y}; };
  Patches patches;
  for (const auto& [y, rows] :
       stretches_over(down(window.box), down(window.core), down(extent), tile_.height)) {
    for (const auto& [x, columns] :
         stretches_over(across(window.box), across(window.core), across(extent), tile_.width)) {
      Patches::Tile& tile = patches.tiles.emplace_back(
          Patches::Tile{{columns.start, rows.start, columns.size(), rows.size()}});
      const cv::Mat lit =
          evenly_lit(frame, surface, cv::Rect{{x, y}, tile_} & extent, tile_, grey_level);
      const cv::Point2d corner = cv::Point{x, y} - window.box.tl();
      parallel_for(scale_count, [&](int scale) {
        const int shrink = 1 << scale;
        cv::Mat image;
        cv::resize(lit, image, tile_ / shrink, 0, 0, cv::INTER_AREA);
        const FeatureMap map = look_at(image);
        patches.rows[scale].push_back(map.rows);
        tile.lattices[scale] = {map.grid, 1.0 * shrink * stage().stride,
                                corner + shrink * cv::Point2d{middle_px_, middle_px_}};
      });
    }
  }
  return patches;
}

void PatchReader::save(Arrays& arrays) const {
  backbone_.save(arrays, "backbone");
  arrays["patch_tile"] = cv::Mat1f(cv::Matx13f(tile_.width, tile_.height, middle_px_));
}

PatchReader PatchReader::load(const Arrays& arrays, const Engines& engines) {
  const cv::Mat1f tile = load_array(arrays, "patch_tile", 1, 3);
  return {
      Backbone::load(arrays, "backbone", engines), {cvRound(tile(0)), cvRound(tile(1))}, tile(2)};
}

cv::Mat1f strangeness(const PatchMemory& memory, const Patches& patches, const Window& window) {
  const cv::Rect cells = window.scored_cells();
  cv::Mat1f product(cells.area(), 1, 1.0F);
  for (int scale = 0; scale < scale_count; ++scale) {
    cv::Mat1f roots = memory[scale].distances(patches.rows[scale]);
    for (float& root : roots) root = std::pow(root, 1.0F / scale_count);
    product = product.mul(patches.spread(roots, scale, cells, cell_px));
  }
  return product.reshape(1, cells.height);
}

}  // namespace blemish::texture
