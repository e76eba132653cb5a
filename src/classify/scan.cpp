#include "classify/scan.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/core/image.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/region/mask.hpp"

namespace blemish::classify {
namespace {

/// Tiles of nearly equal size, none larger than `most`.
Tiling even_tiling(const cv::Rect& area, cv::Size most) {
  const Tiling cut{area, most};
  return {area, {(area.width - 1) / cut.columns() + 1, (area.height - 1) / cut.rows() + 1}};
}

std::size_t stage_of(const Backbone& backbone, Grid grid) {
  std::size_t index = backbone.stages().size() - 1;
  while (index > 0 && backbone.stages()[index].stride > 16) --index;
  return grid == Grid::fine && index > 0 ? index - 1 : index;
}

/// Adds the mean of the features at the positions that hold any of `pixels`.
void add_mean(const PlacedMap& map, const cv::Rect& pixels, float* sums) {
  const auto position = [&](cv::Point pixel) {
    pixel -= map.area.tl();
    return cv::Point{
        std::clamp(pixel.x * map.grid.width / map.area.width, 0, map.grid.width - 1),
        std::clamp(pixel.y * map.grid.height / map.area.height, 0, map.grid.height - 1)};
  };
  const cv::Point one{1, 1};
  const cv::Rect positions{position(pixels.tl()), position(pixels.br() - one) + one};
  const float share = 1.0F / positions.area();
  for (int y = positions.y; y < positions.br().y; ++y) {
    for (int x = positions.x; x < positions.br().x; ++x) {
      std::transform(sums, sums + map.rows.cols, map.rows[y * map.grid.width + x], sums,
                     [share](float sum, float value) { return sum + share * value; });
    }
  }
}

}  // namespace

PlacedMap::PlacedMap(FeatureMap map, const cv::Rect& over, const Region& region)
    : FeatureMap(std::move(map)), area(over) {
  to_mask(region, area).convertTo(cover, CV_32F, 1.0 / 255);
  cv::resize(cover, cover, grid, 0, 0, cv::INTER_AREA);
  cover = cover.reshape(1, 1);
}

cv::Point PlacedMap::centre_of(int row) const {
  return area.tl() + cv::Point{(2 * (row % grid.width) + 1) * area.width / (2 * grid.width),
                               (2 * (row / grid.width) + 1) * area.height / (2 * grid.height)};
}

int cell_px(const Backbone& backbone, Grid grid) {
  return backbone.stages()[stage_of(backbone, grid)].stride;
}

JoinedCells join_stages(const Sight& sight, const Backbone& backbone, Grid grid) {
  const std::size_t first = stage_of(backbone, Grid::fine);
  const std::size_t last = stage_of(backbone, Grid::coarse);
  const PlacedMap& main = sight[stage_of(backbone, grid)];
  JoinedCells joined;
  for (int row = 0; row < main.rows.rows; ++row) {
    if (main.cover(row) > 0) joined.centres.push_back(main.centre_of(row));
  }
  const cv::Size cell{std::max(main.area.width / main.grid.width, 1),
                      std::max(main.area.height / main.grid.height, 1)};
  std::vector<cv::Mat> parts;
  for (const PlacedMap& map : std::span{sight}.subspan(first, last - first + 1)) {
    cv::Mat1f means(static_cast<int>(joined.centres.size()), map.rows.cols, 0.0F);
    for (int row = 0; row < means.rows; ++row) {
      add_mean(map, {joined.centres[row] - cv::Point{cell} / 2, cell}, means[row]);
    }
    parts.push_back(means);
  }
  cv::hconcat(parts, joined.rows);
  return joined;
}

bool runs_on_any_area(const Backbone& backbone) {
  const Model& model = backbone.model();
  for (std::size_t index = 0; index < backbone.stages().size(); ++index) {
    const std::int64_t covered = model.outputs()[index].shape[2] * backbone.stages()[index].stride;
    if (covered != model.facts().input.size.width) return false;
  }
  return model.takes_any_size();
}

cv::Mat isolated_pixels(const Frame& frame, const Region& region, const cv::Rect& window) {
  const cv::Rect real = window & bounds(frame.pixels);
  cv::Mat pixels = frame.pixels(real);
  if ((region & real).area_px() < real.area()) {
    const cv::Mat mask = to_mask(region, real);
    pixels = cv::Mat(real.size(), pixels.type(), cv::mean(pixels, mask));
    frame.pixels(real).copyTo(pixels, mask);
  }
  if (real == window) return pixels;
  cv::Mat whole;
  cv::copyMakeBorder(pixels, whole, real.y - window.y, window.br().y - real.br().y,
                     real.x - window.x, window.br().x - real.br().x,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  return whole;
}

void scan(const Backbone& backbone, const Frame& frame, const Region& region,
          const Progress& progress, const std::function<void(const Sight&)>& use) {
  require(!region.empty() && lies_within(region, bounds(frame.pixels)),
          "the region must hold pixels of the frame, and no others");
  const cv::Mat pixels = isolated_pixels(frame, region, region.box());
  const cv::Point origin = region.box().tl();
  const bool any_area = runs_on_any_area(backbone);
  const Tiling tiles = any_area ? backbone.tiling(bounds(pixels), 448)
                                : even_tiling(bounds(pixels), backbone.model().facts().input.size);
  const auto look_at = [&](const cv::Rect& tile) {
    Sight sight;
    if (!overlap(region, Region{tile + origin})) return sight;
    const cv::Mat own = pixels(tile);
    for (FeatureMap& map : any_area ? backbone.maps(pixels, tile, {.margin_px = 28})
                                    : backbone.crop_maps({&own, 1}).front()) {
      const cv::Size size =
          any_area ? map.grid * backbone.stages()[sight.size()].stride : tile.size();
      sight.emplace_back(std::move(map), cv::Rect{tile.tl() + origin, size}, region);
    }
    return sight;
  };

  const int at_once = std::max(cv::getNumThreads(), 1);
  for (int first = 0; first < tiles.count(); first += at_once) {
    report_progress(progress, "describing", first, tiles.count());
    std::vector<Sight> sights(std::min(at_once, tiles.count() - first));
    parallel_for(static_cast<int>(sights.size()),
                 [&](int index) { sights[index] = look_at(tiles[first + index]); });
    for (const Sight& sight : sights) {
      if (!sight.empty()) use(sight);
    }
  }
}

}  // namespace blemish::classify
