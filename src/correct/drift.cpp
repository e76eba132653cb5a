#include "blemish/correct/drift.hpp"

#include <fmt/format.h>

#include "blemish/color/convert.hpp"
#include "blemish/color/statistics.hpp"
#include "blemish/core/statistics.hpp"

namespace blemish {
namespace {

constexpr int patch_grid = 4;
constexpr int spread_column = 3;
constexpr int error_column = 4;
const cv::Size reading_size{5, patch_grid* patch_grid};

ColorStatistics read_cell(const cv::Mat& cell, const ColorSpace& space) {
  const ColorStatistics found = robust_color(cell, {}, space, {.samples = 2048});
  require<Uninspectable>(found.clipped <= 0.05, "it is clipped");
  require<Uninspectable>(found.kept >= 0.75, "it is partly covered, or dirty");
  const auto [r, g, b] = found.linear;
  require<Uninspectable>(std::min({r, g, b}) >= 0.02, "it is covered, or too dark to measure");
  return found;
}

/// The median over the cells of one column, divided by the same of another reading.
double median_ratio(const PatchReading& above, const PatchReading& below, int column) {
  const cv::Mat1d ratios = above.cells.col(column) / below.cells.col(column);
  return median(std::vector<double>{ratios.begin(), ratios.end()});
}

void check_gains(const Rgb& gains, const DriftOptions& options) {
  const double common = std::cbrt(gains.r * gains.g * gains.b);
  const auto [least, most] = std::minmax({gains.r, gains.g, gains.b});
  const double brightness = 1 / common - 1;
  const double tint = std::max(common / least - 1, 1 - common / most);
  require<Uninspectable>(
      std::abs(brightness) <= options.max_brightness && tint <= options.max_tint,
      fmt::format("the reference patch is covered, or the light has changed too much: by {:+.1f}% "
                  "in brightness and {:.1f}% in tint, where {:g}% and {:g}% are allowed",
                  100 * brightness, 100 * tint, 100 * options.max_brightness,
                  100 * options.max_tint));
}

}  // namespace

PatchReading read_patch(const cv::Mat& bgr, const cv::Rect& patch, const ColorSpace& space) {
  validate_color(bgr);
  require(std::min(patch.width, patch.height) >= 4 * patch_grid,
          "the reference patch must be at least 16x16 pixels, but is ", patch.width, "x",
          patch.height);
  require<Uninspectable>((patch & bounds(bgr)) == patch, "the reference patch ", patch,
                         " does not lie inside the image of ", bgr.cols, "x", bgr.rows);
  const auto corner = [&](int x, int y) {
    return patch.tl() + cv::Point{patch.width * x / patch_grid, patch.height * y / patch_grid};
  };
  PatchReading reading{cv::Mat1d(reading_size)};
  try {
    for (int cell = 0; cell < reading_size.height; ++cell) {
      const int x = cell % patch_grid;
      const int y = cell / patch_grid;
      const ColorStatistics found = read_cell(bgr({corner(x, y), corner(x + 1, y + 1)}), space);
      const auto [r, g, b] = found.linear;
      const double error = delta_e_76({}, found.spread) / std::sqrt(found.pixels);
      std::ranges::copy(std::array{r, g, b, found.spread.l, error}, reading.cells[cell]);
    }
  } catch (const Uninspectable& cause) {
    throw Uninspectable(text("the reference patch cannot be read: ", cause.what()));
  }
  return reading;
}

ColorSpace correct_drift(const PatchReading& taught, const cv::Mat& bgr, const cv::Rect& patch,
                         const ColorSpace& space, const DriftOptions& options) {
  require(taught.cells.size() == reading_size && cv::checkRange(taught.cells),
          "taught is not a reading of a reference patch");
  const PatchReading now = read_patch(bgr, patch, space);
  const Rgb gains{median_ratio(taught, now, 0), median_ratio(taught, now, 1),
                  median_ratio(taught, now, 2)};
  check_gains(gains, options);

  const ColorSpace corrected = with_gains(space, gains);
  for (int cell = 0; cell < reading_size.height; ++cell) {
    const double* const was = taught.cells[cell];
    const double* const is = now.cells[cell];
    const double change = delta_e_76(to_lab(Rgb{was[0], was[1], was[2]}, space),
                                     to_lab(Rgb{is[0], is[1], is[2]}, corrected));
    // Noise is judged by the taught patch alone, or a rough cover would excuse itself.
    require<Uninspectable>(
        change <= options.max_unevenness + 4 * was[error_column] &&
            is[spread_column] <= 2 * was[spread_column] + 0.5,
        "the reference patch is covered, at least in part: it has changed unevenly");
  }
  return corrected;
}

}  // namespace blemish
