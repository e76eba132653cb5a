#pragma once

#include <functional>
#include <vector>

#include "blemish/core/progress.hpp"
#include "blemish/nn/backbone.hpp"
#include "blemish/region/frame.hpp"

namespace blemish::classify {

/// A feature map, and where it lies in the frame.
struct PlacedMap : FeatureMap {
  cv::Rect area{};    ///< The pixels over which the grid is stretched.
  cv::Mat1f cover{};  ///< A row: the share of each cell that lies in the region.

  PlacedMap(FeatureMap map, const cv::Rect& over, const Region& region);

  [[nodiscard]] cv::Point centre_of(int row) const;
};

/// One map for each of a backbone's stages.
using Sight = std::vector<PlacedMap>;

/// Local features join two stages: the last whose stride is at most 16, and the one before it.
/// Their cells are those of the later stage, or of the earlier.
enum class Grid { coarse, fine };

[[nodiscard]] int cell_px(const Backbone& backbone, Grid grid);

/// Cells of a `Sight`, with the features of several stages.
struct JoinedCells {
  cv::Mat1f rows{};
  std::vector<cv::Point> centres{};
};

/// For each cell that holds any of the region, each stage's mean over the positions that meet it.
[[nodiscard]] JoinedCells join_stages(const Sight& sight, const Backbone& backbone, Grid grid);

/// Whether the network takes any size, and its maps keep their borders.
[[nodiscard]] bool runs_on_any_area(const Backbone& backbone);

/// The pixels of `window`, with the mean of the region's there in place of all others. Beyond the
/// frame, its border is repeated.
[[nodiscard]] cv::Mat isolated_pixels(const Frame& frame, const Region& region,
                                      const cv::Rect& window);

/// Shows the backbone a region tile by tile, never shrunk, and hands each tile's maps to `use`, in
/// order and on this thread. Pixels outside the region have no effect. Unless the network
/// `runs_on_any_area`, tiles are enlarged to its own size.
void scan(const Backbone& backbone, const Frame& frame, const Region& region,
          const Progress& progress, const std::function<void(const Sight&)>& use);

}  // namespace blemish::classify
