#include "blemish/correct/chart.hpp"

#include <opencv2/imgproc.hpp>
#if __has_include(<opencv2/geometry.hpp>)
#include <opencv2/geometry.hpp>
#endif

#include "blemish/color/convert.hpp"
#include "blemish/color/statistics.hpp"
#include "blemish/region/shapes.hpp"
#include "core/least_squares.hpp"

namespace blemish {
namespace {

/// Takes a small error of XYZ at a colour to its errors of lightness, chroma and hue, each divided
/// by CIE94's tolerance.
cv::Matx33d visibility_at(const Xyz& color, const Xyz& white) {
  constexpr double step = 1e-6;
  const Lab lab = to_lab(color, white);
  const auto slope = [&](double x, double y, double z) {
    const Lab moved = to_lab(Xyz{color.x + x, color.y + y, color.z + z}, white);
    return cv::Vec3d{moved.l - lab.l, moved.a - lab.a, moved.b - lab.b} / step;
  };
  const cv::Vec3d x = slope(step, 0, 0);
  const cv::Vec3d y = slope(0, step, 0);
  const cv::Vec3d z = slope(0, 0, step);
  const double cos = detail::cos_degrees(hue_degrees(lab));
  const double sin = detail::sin_degrees(hue_degrees(lab));
  const DeltaE94Options slopes;
  return cv::Matx33d::diag({1, 1 / (1 + slopes.chroma_slope * chroma(lab)),
                            1 / (1 + slopes.hue_slope * chroma(lab))}) *
         cv::Matx33d{1, 0, 0, 0, cos, sin, 0, -sin, cos} *
         cv::Matx33d{x[0], y[0], z[0], x[1], y[1], z[1], x[2], y[2], z[2]};
}

/// Three linear equations for each patch, in the nine entries of the matrix.
class MatrixEquations {
 public:
  void add(const Rgb& seen, const Xyz& reference, const Xyz& white) {
    const cv::Matx33d visibility = visibility_at(reference, white);
    const cv::Vec3d rgb{seen.r, seen.g, seen.b};
    cv::Matx<double, 3, 9> rows;
    for (int entry = 0; entry < 9; ++entry) {
      for (int row = 0; row < 3; ++row)
        rows(row, entry) = visibility(row, entry / 3) * rgb[entry % 3];
    }
    design_.push_back(cv::Mat1d(rows));
    values_.push_back(cv::Mat1d(visibility * cv::Matx31d{reference.x, reference.y, reference.z}));
  }

  [[nodiscard]] cv::Matx33d solve(std::optional<int> left_out = {}) const {
    const cv::Mat1d weights(values_.size(), 1.0);
    if (left_out) weights.rowRange(3 * *left_out, 3 * *left_out + 3) = 0;
    return cv::Matx33d{least_squares(design_, values_, weights)[0]};
  }

 private:
  cv::Mat1d design_;
  cv::Mat1d values_;
};

void check_variety(const std::vector<Rgb>& seen) {
  cv::Matx33d moments;
  for (const auto& [r, g, b] : seen) moments += cv::Vec3d{r, g, b} * cv::Vec3d{r, g, b}.t();
  require(cv::checkRange(moments), "the patches' colours must be finite");
  cv::Vec3d strengths;
  cv::eigen(moments, strengths);
  require(strengths[2] > 1e-4 * strengths[0],
          "the patches show too few hues to fit a matrix; is the chart in colour, and where its "
          "corners say?");
}

/// From columns and rows of the grid to the image.
cv::Matx33d chart_perspective(cv::Size2f grid, const ChartCorners& corners, cv::Size2d image) {
  for (const cv::Point2d& corner : corners) {
    require(corner.x >= 0 && corner.y >= 0 && corner.x <= image.width && corner.y <= image.height,
            "the chart's corner ", corner, " lies outside the image of ", image.width, "x",
            image.height);
  }
  const std::vector<cv::Point2f> outline{corners.begin(), corners.end()};
  require(cv::isContourConvex(outline), "the chart's corners must go round it in order");
  const std::vector<cv::Point2f> ideal{
      {0, 0}, {grid.width, 0}, {grid.width, grid.height}, {0, grid.height}};
  return cv::getPerspectiveTransform(ideal, outline);
}

/// The middle half of a patch, clear of the chart's bars.
Region patch_middle(const cv::Matx33d& perspective, int column, int row) {
  std::vector<cv::Point2d> corners{{0.25, 0.25}, {0.75, 0.25}, {0.75, 0.75}, {0.25, 0.75}};
  for (cv::Point2d& corner : corners) corner += cv::Point2d(column, row);
  cv::perspectiveTransform(corners, corners, perspective);
  const Region middle = polygon(corners);
  require(middle.area_px() >= 9, "the chart's patches are too small; they need 6 pixels a side");
  return middle;
}

/// Nothing if a channel is at either end of its range.
std::optional<Rgb> unclipped_color(const cv::Mat& bgr, const Region& region,
                                   const ColorSpace& space) {
  try {
    const ColorStatistics found = robust_color(bgr, region, space);
    const auto [r, g, b] = found.linear;
    if (found.clipped > 0.05 || std::min({r, g, b}) < to_linear(1 - clipping_level, space.encoding))
      return {};
    return found.linear;
  } catch (const Uninspectable&) {
    return {};
  }
}

}  // namespace

ColorFit fit_color_matrix(const std::vector<Rgb>& seen, const std::vector<ChartPatch>& references,
                          const Xyz& reference_white, const ColorSpace& space) {
  const auto count = static_cast<int>(seen.size());
  require(seen.size() == references.size(), "there are ", count, " colours but ", references.size(),
          " references");
  require(count >= 6 && count <= 2000,
          "a colour matrix needs from 6 to 2000 patches that are not clipped, but there are ",
          count);
  check_variety(seen);

  const cv::Matx33d adaptation = bradford(reference_white, space.white);
  std::vector<Lab> wanted;
  MatrixEquations equations;
  for (int index = 0; index < count; ++index) {
    const Xyz reference = adaptation * to_xyz(references[index].color, reference_white);
    require(std::isfinite(reference.x + reference.y + reference.z), "the reference of '",
            references[index].name, "' is not finite");
    equations.add(seen[index], reference, space.white);
    wanted.push_back(to_lab(reference, space.white));
  }

  ColorFit fit{space};
  fit.space.to_xyz = equations.solve();
  for (int index = 0; index < count; ++index) {
    ColorSpace others = space;
    others.to_xyz = equations.solve(index);
    fit.patches.push_back({references[index].name,
                           delta_e_2000(wanted[index], to_lab(seen[index], fit.space)),
                           delta_e_2000(wanted[index], to_lab(seen[index], others))});
    fit.mean_error += fit.patches.back().error / count;
    fit.mean_left_out_error += fit.patches.back().left_out_error / count;
  }
  return fit;
}

ColorFit fit_chart(const cv::Mat& bgr, const Chart& chart,
                   const std::optional<ChartCorners>& corners, const ColorSpace& space) {
  validate_color(bgr);
  const auto [columns, rows] = chart.grid;
  require(columns > 0 && rows > 0 && std::int64_t{columns} * rows == std::ssize(chart.patches),
          "a grid of ", columns, "x", rows, " does not fit the chart's ", chart.patches.size(),
          " patches");
  const cv::Size2d size = bgr.size();
  const ChartCorners whole{{{0, 0}, {size.width, 0}, {size.width, size.height}, {0, size.height}}};
  const cv::Matx33d perspective = chart_perspective(chart.grid, corners.value_or(whole), size);

  std::vector<Rgb> seen;
  std::vector<ChartPatch> references;
  std::vector<std::string> clipped;
  for (int index = 0; index < columns * rows; ++index) {
    const Region middle = patch_middle(perspective, index % columns, index / columns);
    if (const std::optional<Rgb> color = unclipped_color(bgr, middle, space)) {
      seen.push_back(*color);
      references.push_back(chart.patches[index]);
    } else {
      clipped.push_back(chart.patches[index].name);
    }
  }
  ColorFit fit = fit_color_matrix(seen, references, chart.white, space);
  fit.clipped = clipped;
  return fit;
}

}  // namespace blemish
