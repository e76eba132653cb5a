#include "blemish/color/statistics.hpp"

#include "blemish/color/convert.hpp"
#include "blemish/core/statistics.hpp"
#include "blemish/region/pixels.hpp"

namespace blemish {
namespace {

/// Where colours lie in L*a*b*.
struct ColorCloud {
  cv::Scalar centre;
  cv::Scalar spread;
};

/// The pixels that are not clipped, in one row.
cv::Mat3f unclipped_pixels(const cv::Mat& bgr, const std::vector<cv::Point>& places, double scale) {
  cv::Mat3f row(1, static_cast<int>(places.size()));
  int count = 0;
  visit_pixel_type(bgr, [&]<class Pixel>(Pixel) {
    for (const cv::Point& place : places) {
      const auto& pixel = bgr.at<cv::Vec<Pixel, 3>>(place);
      require<Uninspectable>(std::isfinite(1.0 * pixel[0] + pixel[1] + pixel[2]),
                             "the image holds a NaN or an infinity");
      if (std::ranges::max(pixel.val) < clipping_level * scale) row(count++) = pixel;
    }
  });
  require<Uninspectable>(count > 0, "every pixel of the region is clipped");
  return row.colRange(0, count);
}

ColorCloud median_cloud(const cv::Mat3f& lab) {
  ColorCloud cloud;
  std::vector<float> values(lab.total());
  for (int axis = 0; axis < 3; ++axis) {
    for (int x = 0; x < lab.cols; ++x) values[x] = lab(0, x)[axis];
    cloud.centre[axis] = median(values);
    cloud.spread[axis] = robust_sigma(values);
  }
  return cloud;
}

/// The colours within reach of the centre; at least the nearest.
cv::Mat1b within_cloud(const cv::Mat3f& lab, const ColorCloud& cloud, double reach) {
  // Where most pixels are equal, those one 8-bit level away must still count.
  constexpr double least_spread = 0.5;
  cv::Mat1f squares(lab.size(), 0.0F);
  for (int axis = 0; axis < 3; ++axis) {
    const double scale = 1 / std::max(cloud.spread[axis], least_spread);
    for (int x = 0; x < lab.cols; ++x) {
      const double distance = (lab(0, x)[axis] - cloud.centre[axis]) * scale;
      squares(0, x) += static_cast<float>(distance * distance);
    }
  }
  double nearest = 0;
  cv::minMaxLoc(squares, &nearest);
  return squares <= std::max(reach * reach, nearest);
}

}  // namespace

ColorStatistics robust_color(const cv::Mat& bgr, const Roi& roi, const ColorSpace& space,
                             const RobustColorOptions& options) {
  validate_color(bgr);
  require(options.samples >= 1 && options.samples <= limits::image_side / 2,
          "samples must be from 1 to ", limits::image_side / 2, ", but is ", options.samples);
  require(options.reach >= 2, "reach must be at least 2, but is ", options.reach);
  const std::vector<cv::Point> places =
      sample_places(roi ? *roi & bounds(bgr) : Region{bounds(bgr)}, options.samples);
  require(!places.empty(), "roi holds no pixel of the image");

  ColorSpace scaled = space;
  scaled.full_scale = detail::transfer(bgr.depth(), space).full_scale;
  const cv::Mat3f pixels = unclipped_pixels(bgr, places, full_scale(bgr.depth(), space));
  const cv::Mat3f lab = to_lab(pixels, scaled);
  ColorCloud cloud = median_cloud(lab);
  cv::Mat1b kept;
  for (int round = 0; round < 3; ++round) {
    kept = within_cloud(lab, cloud, options.reach);
    cv::meanStdDev(lab, cloud.centre, cloud.spread, kept);
  }

  const cv::Scalar light = cv::mean(to_linear(pixels, scaled), kept);
  const Rgb linear{light[2], light[1], light[0]};
  const int count = cv::countNonZero(kept);
  const auto seen = static_cast<double>(places.size());
  return {.color = to_lab(linear, space),
          .linear = linear,
          .spread = {cloud.spread[0], cloud.spread[1], cloud.spread[2]},
          .pixels = count,
          .kept = count / seen,
          .clipped = 1 - pixels.cols / seen};
}

}  // namespace blemish
