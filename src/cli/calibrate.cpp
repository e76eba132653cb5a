#include <fmt/format.h>
#include <fmt/ranges.h>

#include "blemish/inspect/camera.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/io/chart.hpp"
#include "blemish/io/image.hpp"
#include "cli/arguments.hpp"
#include "cli/terminal.hpp"
#include "cli/verb.hpp"

namespace blemish::cli {
namespace {

std::vector<cv::Mat> read_frames(const std::vector<std::string>& paths) {
  std::vector<cv::Mat> frames;
  for (const std::string& path : paths) {
    for (const std::filesystem::path& file : list_images(path)) frames.push_back(read_image(file));
  }
  return frames;
}

/// `--white`, `--dark` and their options.
struct FlatFieldArguments {
  std::vector<std::string> white;
  std::vector<std::string> dark;
  bool line = false;
  std::optional<double> white_level;

  void declare(CLI::App& app) {
    auto* const frames =
        app.add_option("--white", white, "Frames of a plain white target, or folders of them")
            ->type_name("PATH");
    app.add_option("--dark", dark, "Frames with the lens capped")->type_name("PATH")->needs(frames);
    app.add_flag("--line", line, "Corrects each column, for a line-scan camera")->needs(frames);
    app.add_option("--white-level", white_level,
                   "Gives the target this linear share of full scale in every channel")
        ->type_name("X")
        ->needs(frames);
  }

  void add_to(InspectOptions& options) const {
    const FlatField& field = options.flat_field.emplace(
        FlatField::fit(read_frames(white), read_frames(dark),
                       {line ? Sensor::line : Sensor::area, options.color.encoding,
                        options.exposure.full_scale, white_level}));
    options.exposure.full_scale = field.space().full_scale;
    print_line(fmt::format("The flat field has gains of up to {:.2f}.", field.largest_gain()));
    if (const std::vector<int> columns = field.dead_columns(); !columns.empty()) {
      print_line(fmt::format("Dead columns: {}.", fmt::join(columns, ", ")));
    }
    if (const std::int64_t dead = field.dead_pixels().area_px(); dead > 0) {
      print_line(
          fmt::format("Dead pixels in all: {}. They are filled in, so a defect that lies on them "
                      "alone is not seen.",
                      dead));
    }
  }
};

/// `--chart`, `--reference` and their options.
struct ChartArguments {
  std::string image;
  std::string reference;
  std::pair<int, int> grid{6, 4};
  std::vector<double> corners;
  std::string illuminant = "d50";
  double max_error = 5;

  void declare(CLI::App& app) {
    auto* const chart = add_text(app, "--chart", image, "IMAGE", "A picture of a colour chart");
    chart->needs(
        add_text(app, "--reference", reference, "CSV", "The L, a and b of its patches, row by row")
            ->needs(chart));
    app.add_option("--grid", grid, "Its patches; by default, 6x4")
        ->type_name("COLUMNSxROWS")
        ->delimiter('x')
        ->needs(chart);
    app.add_option("--corners", corners,
                   "The four outer corners of the grid, from the first patch along its row and on "
                   "round; by default, the image's")
        ->type_name("X,Y")
        ->delimiter(',')
        ->expected(8)
        ->needs(chart);
    app.add_option("--illuminant", illuminant, "The white of the reference; by default, d50")
        ->transform(CLI::IsMember({"d50", "d65"}, CLI::ignore_case))
        ->needs(chart);
    app.add_option("--max-error", max_error, "Refuses a greater mean left-out error; by default, 5")
        ->type_name("DELTA_E")
        ->needs(chart);
  }

  [[nodiscard]] std::optional<ChartCorners> outline() const {
    if (corners.empty()) return {};
    ChartCorners points;
    for (int index = 0; index < 4; ++index)
      points[index] = {corners[2 * index], corners[2 * index + 1]};
    return points;
  }

  void add_to(InspectOptions& options) const {
    const Chart chart{
        read_chart(reference), {grid.first, grid.second}, illuminant == "d50" ? d50 : d65};
    const cv::Mat pixels = make_frame(read_image(image), {}, options.flat_field).pixels;
    const ColorFit fit = fit_chart(pixels, chart, outline(), color_space(options, pixels));

    std::vector<std::vector<std::string>> rows{{"patch", "delta E00", "left out"}};
    for (const auto& [name, error, left_out] : fit.patches) {
      rows.push_back({name, fmt::format("{:.2f}", error), fmt::format("{:.2f}", left_out)});
    }
    print_table(rows);
    for (const std::string& name : fit.clipped)
      print_line(text("Not used, because it is clipped: ", name));
    print_line(fmt::format(
        "The mean error is {:.2f} delta E00, and {:.2f} for a patch that is left out of the fit.",
        fit.mean_error, fit.mean_left_out_error));
    require(fit.mean_left_out_error <= max_error, "the left-out error is above --max-error ",
            max_error, "; check --corners, --grid, the order of the patches and color.encoding");
    options.color.fitted = fit.space;
    options.exposure.full_scale = fit.space.full_scale;
  }
};

struct CalibrateCommand {
  FlatFieldArguments flat_field;
  ChartArguments chart;
  SettingArguments settings;
  std::string output;

  void declare(CLI::App& app) {
    add_text(app, "-o,--output", output, "RECIPE", "The file to write, for 'blemish teach -r'")
        ->required();
    flat_field.declare(app);
    chart.declare(app);
    settings.declare(app);
    add_threads(app);
    app.footer("--set takes pitch, color.encoding and exposure.full_scale.");
  }

  [[nodiscard]] Status run() const {
    require(!flat_field.white.empty() || !chart.image.empty(), "give --white, --chart or both");
    Recipe recipe = settings.applied_to({});
    require(std::ranges::equal(recipe.settings(), camera_of(recipe).settings(), {}, &Setting::value,
                               &Setting::value),
            "--set takes only pitch, color.encoding and exposure.full_scale here; give the others "
            "to teach");
    if (!flat_field.white.empty()) flat_field.add_to(recipe.options);
    if (!chart.image.empty()) chart.add_to(recipe.options);
    recipe.save(output);
    print_line("Wrote " + output);
    return Status::ok;
  }
};

}  // namespace

Verb add_calibrate(CLI::App& app) {
  return add_verb<CalibrateCommand>(app, "calibrate", "Learns a camera's flat field and colours");
}

}  // namespace blemish::cli
