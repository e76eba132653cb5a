#pragma once

#include <optional>

#include "blemish/core/options.hpp"
#include "blemish/segment/local_threshold.hpp"

namespace blemish {

struct SurfaceOptions {
  enum class Thresholds {
    noise,  ///< They follow the noise of the image, or of the teaching images.
    fixed,  ///< `emphasis`, `window` and `offset`, in grey levels.
  };

  Thresholds thresholds = Thresholds::noise;
  Thresholds outlines = Thresholds::noise;
  Polarity polarity = Polarity::either;
  double min_contrast = 0.03;
  double min_chip_depth_px = 4;
  int edge_margin_px = 4;
  std::optional<double> max_spot_px{};

  // The wood-panel paper's values. It does not give its windows.
  EmphasizeOptions emphasis{.window = {7, 7}, .factor = 0.3};
  cv::Size window{31, 31};
  double offset = 2;
  GreyRange chip_levels{40, 125};
  int min_area_px = 10;
};

inline void declare(OptionTable& table, SurfaceOptions& options) {
  table.add("thresholds", options.thresholds, {"noise", "fixed"},
            "Whether defects are found against the surface's noise, or by the fixed settings");
  table.add("outlines", options.outlines, {"noise", "fixed"},
            "With fixed, spots and scratches are drawn again by factor and offset");
  table.add("polarity", options.polarity, {"either", "dark", "light"},
            "Which side of the surface's grey level to look on");
  table.add("min_contrast", options.min_contrast, {1e-3, 1},
            "The contrast that scores 1 on a noiseless surface, as a share of its brightness");
  table.add("min_chip_depth_px", options.min_chip_depth_px, {.min = 2},
            "The depth of a chip that scores 1 in a smooth edge");
  table.add("edge_margin_px", options.edge_margin_px, {0, 1000},
            "The least rim of a part where only chips are looked for; blur widens it");
  table.add("max_spot_px", options.max_spot_px, {.min = 1},
            "A wider spot is a stain; auto is 1.5% of the part's size, and at least 24");
  table.add("factor", options.emphasis.factor, {0, 10}, "Fixed: how much to emphasize");
  table.add("emphasis_window", options.emphasis.window, "Fixed: the window of the emphasis");
  table.add("window", options.window, "Fixed: the window of the dynamic threshold");
  table.add("offset", options.offset, {.min = 1e-9}, "Fixed: the grey levels that score 1");
  table.add("chip_min", options.chip_levels.min, {}, "Fixed: the darkest grey level of a chip");
  table.add("chip_max", options.chip_levels.max, {}, "Fixed: the lightest grey level of a chip");
  table.add("min_area_px", options.min_area_px, {.min = 1}, "Fixed: smaller pieces are noise");
}

}  // namespace blemish
