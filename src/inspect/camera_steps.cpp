#include "inspect/camera_steps.hpp"

#include "blemish/core/error.hpp"

namespace blemish {
namespace {

/// The settings that both steps have.
struct StoredScale {
  Encoding encoding = Encoding::srgb;
  std::optional<double> full_scale{};
};

void declare(OptionTable& table, StoredScale& scale) {
  table.add("encoding", scale.encoding, {"srgb", "linear"}, "");
  table.add("full_scale", scale.full_scale, {.min = 1e-6}, "");
}

Step camera_step(std::string type, const ColorSpace& space, std::map<std::string, cv::Mat> arrays) {
  StoredScale scale{space.encoding, space.full_scale};
  return {.type = std::move(type),
          .settings = OptionTable{scale}.values(),
          .arrays = std::move(arrays)};
}

}  // namespace

std::vector<Step> camera_steps(const InspectOptions& options) {
  std::vector<Step> steps;
  if (const auto& field = options.flat_field) {
    steps.push_back(camera_step("flat_field", field->space(),
                                {{"dark", field->dark()}, {"gain", field->gain()}}));
  }
  if (const auto& space = options.color.fitted) {
    const auto [x, y, z] = space->white;
    steps.push_back(camera_step(
        "color_matrix", *space,
        {{"to_xyz", cv::Mat(space->to_xyz)}, {"white", cv::Mat(cv::Matx13d{x, y, z})}}));
  }
  return steps;
}

void restore_camera_step(const Step& step, InspectOptions& options) {
  require(step.version == 1 && (step.type == "flat_field" || step.type == "color_matrix"),
          "the calibration '", step.type, "' of version ", step.version, " is unknown");
  StoredScale scale;
  OptionTable{scale}.set(step.settings);
  ColorSpace space{.encoding = scale.encoding, .full_scale = scale.full_scale};
  if (step.type == "flat_field") {
    options.flat_field = FlatField{step.arrays.at("dark"), step.arrays.at("gain"), space};
  } else {
    const cv::Matx13d white = step.arrays.at("white");
    space.to_xyz = step.arrays.at("to_xyz");
    space.white = {white(0), white(1), white(2)};
    options.color.fitted = space;
  }
}

}  // namespace blemish
