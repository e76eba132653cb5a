#pragma once

#include "blemish/core/options.hpp"

namespace blemish {

struct TextureOptions {
  enum class Speed {
    full,
    fast,  ///< Leaves out the cues at full resolution, and most of those for lines.
  };

  Speed speed = Speed::full;
  bool use_backbone = true;
  double min_chip_depth_px = 4;
  int edge_margin_px = 4;
};

inline void declare(OptionTable& table, TextureOptions& options) {
  table.add("speed", options.speed, {"full", "fast"},
            "Fast costs a third as much, and misses the finest flaws; set it before teaching");
  table.add("use_backbone", options.use_backbone,
            "Whether a backbone that teaching is given serves this detector too; set it before");
  table.add("min_chip_depth_px", options.min_chip_depth_px, {.min = 2},
            "The depth of a chip that scores 1 in a smooth edge");
  table.add("edge_margin_px", options.edge_margin_px, {0, 1000},
            "The blurred or bevelled rim of a part, where only chips are looked for");
}

}  // namespace blemish
