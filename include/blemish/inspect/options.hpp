#pragma once

#include <optional>

#include "blemish/core/options.hpp"
#include "blemish/segment/part.hpp"

namespace blemish {

/// When an image is too dark or too bright to be judged.
struct ExposureOptions {
  std::optional<double> full_scale{};
  double min_brightness = 0.04;
  double max_saturated = 0.25;
};

/// The settings of a recipe that belong to no detector.
struct InspectOptions {
  double limit = 1;
  std::optional<Pitch> pitch{};
  int max_defects = 1000;
  double false_alarm_confidence = 0.9;
  PartOptions part{};
  std::optional<double> part_area_px{};
  double part_area_tolerance = 0.05;
  ExposureOptions exposure{};
};

inline void declare(OptionTable& table, InspectOptions& options) {
  table.add("limit", options.limit, {.min = 1e-6}, "Whatever scores more than this is a defect");
  table.add("pitch", options.pitch, "Millimetres per pixel in x and y; auto measures in pixels");
  table.add("max_defects", options.max_defects, {1, 10'000},
            "The search stops here, and the part does not pass");
  table.add("false_alarm_confidence", options.false_alarm_confidence, {0.5, 1},
            "A crop classifier must be surer than this to drop a candidate; 1 drops none");
  table.add("part.background", options.part.background, {"auto", "conveyor", "none"},
            "What surrounds the surface; with conveyor, a missing part is uninspectable");
  table.add("part.shape", options.part.shape, {"auto", "rectangle", "ellipse", "convex"},
            "The ideal outline, against which chips are found");
  table.add("part.area_px", options.part_area_px, {.min = 1},
            "The area of a whole part; auto allows any");
  table.add("part.area_tolerance", options.part_area_tolerance, {0, 1},
            "The share by which a part's area may differ before it is uninspectable");
  table.add("exposure.full_scale", options.exposure.full_scale, {.min = 1e-6},
            "The camera's largest value, such as 4095; auto takes it from the pixels");
  table.add("exposure.min_brightness", options.exposure.min_brightness, {0, 1},
            "A part darker than this share of full scale is uninspectable");
  table.add("exposure.max_saturated", options.exposure.max_saturated, {0, 1},
            "A part with more than this share of its pixels at full scale is uninspectable");
}

}  // namespace blemish
