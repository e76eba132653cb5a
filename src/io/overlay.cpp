#include "blemish/io/overlay.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "blemish/core/image.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/region/algebra.hpp"

namespace blemish {
namespace {

const cv::Scalar part_colour{90, 200, 60};
const cv::Scalar defect_colour{40, 40, 255};
const cv::Scalar tolerated_colour{170, 150, 135};
const cv::Scalar truth_colour{255, 160, 0};

cv::Size fitted(cv::Size size, std::optional<int> side) {
  if (!side) return size;
  require(*side > 0, "side must be positive, but is ", *side);
  const double scale = static_cast<double>(*side) / std::max(size.width, size.height);
  return {std::max(cvRound(size.width * scale), 1), std::max(cvRound(size.height * scale), 1)};
}

/// The cells that a box touches when a grid of size `from` is laid over one of size `to`.
cv::Rect rescaled(const cv::Rect& box, cv::Size from, cv::Size to) {
  const auto down = [](std::int64_t at, int old_length, int new_length) {
    return static_cast<int>(at * new_length / old_length);
  };
  const auto up = [](std::int64_t at, int old_length, int new_length) {
    return static_cast<int>((at * new_length + old_length - 1) / old_length);
  };
  return {cv::Point{down(box.x, from.width, to.width), down(box.y, from.height, to.height)},
          cv::Point{up(box.br().x, from.width, to.width), up(box.br().y, from.height, to.height)}};
}

/// A picture of a part of an image, on which regions are drawn in the image's coordinates.
class Sketch {
 public:
  Sketch(const cv::Mat& display, const cv::Rect& view, cv::Size size) : view_(view) {
    cv::resize(display(view), picture, size, 0, 0,
               size.area() < view.area() ? cv::INTER_AREA : cv::INTER_NEAREST);
    if (picture.channels() == 1) cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
  }

  /// Draws a line around the region, `gap` pens away from it.
  void outline(const Region& region, const cv::Scalar& colour, int gap) {
    const Region visible = region & view_;
    if (visible.empty()) return;
    const cv::Rect area = grown(place(visible.box()), (gap + 1) * pen()) & bounds(picture);
    cv::Mat mask = cv::Mat::zeros(area.size(), CV_8U);
    for (const Run& run : visible.runs()) {
      const cv::Rect box = place({run.begin, run.y, run.length(), 1}) - area.tl();
      for (int y = box.y; y < box.br().y; ++y) std::fill_n(mask.ptr(y, box.x), box.width, 255);
    }
    const cv::Mat line = widened(mask, gap + 1) - widened(mask, gap);
    picture(area).setTo(colour, line);
    // A defect that fills the picture leaves no room around it.
    if (gap > 0 && cv::countNonZero(line) == 0) cv::rectangle(picture, area, colour, 3 * pen());
  }

  /// Rings a box that is too small to catch the eye. Returns the place of the box or the ring.
  cv::Rect ring(const cv::Rect& box, const cv::Scalar& colour) {
    const cv::Rect placed = place(box);
    const int radius = 11 * pen();
    if (std::max(placed.width, placed.height) > radius) return grown(placed, 3 * pen());
    const cv::Point centre = (placed.tl() + placed.br()) / 2;
    cv::circle(picture, centre, radius, colour, pen(), cv::LINE_AA);
    return grown({centre, centre}, radius);
  }

  /// Writes white on colour above a place, or below it if there is no room.
  void caption(const cv::Rect& at, const std::string& words, const cv::Scalar& colour) {
    const double scale = 0.4 * pen();
    const cv::Size size = cv::getTextSize(words, cv::FONT_HERSHEY_SIMPLEX, scale, pen(), nullptr);
    cv::Rect plate{at.tl(), size + cv::Size{4 * pen(), 6 * pen()}};
    plate.x = std::max(std::min(plate.x, picture.cols - plate.width), 0);
    plate.y = at.y >= plate.height ? at.y - plate.height : at.br().y;
    plate.y = std::max(std::min(plate.y, picture.rows - plate.height), 0);
    cv::rectangle(picture, plate, colour, cv::FILLED);
    cv::putText(picture, words, {plate.x + 2 * pen(), plate.br().y - 3 * pen()},
                cv::FONT_HERSHEY_SIMPLEX, scale, cv::Scalar::all(255), pen(), cv::LINE_AA);
  }

  cv::Mat picture;

 private:
  /// The width of a line that still shows when the picture is fitted to a screen.
  [[nodiscard]] int pen() const { return 1 + std::min(picture.cols, picture.rows) / 1000; }

  [[nodiscard]] cv::Rect place(const cv::Rect& box) const {
    return rescaled(box - view_.tl(), view_.size(), picture.size());
  }

  [[nodiscard]] cv::Mat widened(const cv::Mat& mask, int pens) const {
    cv::Mat wide;
    cv::dilate(mask, wide, cv::Mat::ones(2 * pens * pen() + 1, 2 * pens * pen() + 1, CV_8U));
    return wide;
  }

  cv::Rect view_;
};

/// One region, so that drawing a flood takes one pass over the picture.
template <class Items>
Region united_regions(const Items& items) {
  std::vector<Region> regions;
  regions.reserve(items.size());
  for (const auto& item : items) regions.push_back(item.region);
  return unite(regions);
}

void draw_defects(Sketch& sketch, const std::vector<Defect>& defects, const cv::Scalar& colour,
                  std::size_t captions) {
  sketch.outline(united_regions(defects), colour, 1);
  for (std::size_t index = defects.size(); index-- > 0;) {  // The strongest ends on top.
    const cv::Rect place = sketch.ring(defects[index].region.box(), colour);
    if (index < captions) sketch.caption(place, std::to_string(index + 1), colour);
  }
}

}  // namespace

cv::Mat to_display(const cv::Mat& image) {
  validate_image(image);
  require(image.channels() == 1 || image.channels() == 3 || image.channels() == 4, "image has ",
          image.channels(), " channels; use grey, BGR or BGRA");
  cv::Mat opaque;
  if (image.channels() == 4) cv::cvtColor(image, opaque, cv::COLOR_BGRA2BGR);
  const cv::Mat& source = opaque.empty() ? image : opaque;
  if (source.depth() == CV_8U) return source;

  cv::Mat values = source.reshape(1);
  if (values.depth() == CV_32F) {
    cv::Mat finite;
    cv::inRange(values, -1e30, 1e30, finite);
    double low = 0;
    cv::minMaxLoc(values, &low, nullptr, nullptr, nullptr, finite);
    cv::Mat lifted = cv::Mat::zeros(values.size(), CV_32F);
    cv::subtract(values, std::min(low, 0.0), lifted, finite);
    values = lifted;
  }
  cv::Mat display;
  values.reshape(source.channels()).convertTo(display, CV_8U, 255 / sensor_ceiling(values));
  return display;
}

cv::Mat draw_overlay(const cv::Mat& image, const Report& report, std::span<const Mark> truth,
                     std::optional<int> side) {
  constexpr std::size_t numbered_defects = 12;
  const cv::Mat display = to_display(image);
  Sketch sketch{display, bounds(image), fitted(image.size(), side)};
  sketch.outline(report.part, part_colour, 0);
  sketch.outline(united_regions(truth), truth_colour, 4);
  draw_defects(sketch, report.tolerated, tolerated_colour, 0);
  draw_defects(sketch, report.defects, defect_colour, numbered_defects);
  return sketch.picture;
}

cv::Mat draw_close_up(const cv::Mat& image, const Defect& defect, bool tolerated, int side) {
  const cv::Mat display = to_display(image);
  const cv::Rect box = defect.region.box();
  const int reach = std::max(box.width, box.height) * 5 / 4 + 32;
  const cv::Size size{std::min(reach, image.cols), std::min(reach, image.rows)};
  const cv::Point corner{std::clamp(box.x + (box.width - reach) / 2, 0, image.cols - size.width),
                         std::clamp(box.y + (box.height - reach) / 2, 0, image.rows - size.height)};
  Sketch sketch{display, {corner, size}, fitted(size, side)};

  double low = 0;
  double high = 0;
  cv::minMaxLoc(sketch.picture.reshape(1), &low, &high);
  const double gain = 255 / std::max(high - low, 255.0 / 3);
  sketch.picture.convertTo(sketch.picture, CV_8U, gain, (255 - gain * (low + high)) / 2);
  sketch.outline(defect.region, tolerated ? tolerated_colour : defect_colour, 4);
  return sketch.picture;
}

cv::Mat draw_heat_map(cv::Size image_size, const Report& report, std::optional<int> side) {
  const ScoreMap& map = report.map;
  if (map.scores.empty()) return {};
  cv::Mat1b levels;
  map.scores.convertTo(levels, CV_8U, 255 / (2 * report.limit));
  levels.setTo(255, map.scores >= 2 * report.limit);  // Conversion wraps for huge scores.

  cv::Mat1b peaks = cv::Mat1b::zeros(fitted(image_size, side));
  const int cell = map.cell_px;
  for (int y = 0; y < peaks.rows; ++y) {
    for (int x = 0; x < peaks.cols; ++x) {
      const cv::Rect pixels = rescaled({x, y, 1, 1}, peaks.size(), image_size);
      const cv::Rect cells = rescaled(pixels, {cell, cell}, {1, 1}) & bounds(levels);
      for (int row = cells.y; row < cells.br().y; ++row) {
        peaks(y, x) = std::max(
            peaks(y, x), *std::max_element(levels[row] + cells.x, levels[row] + cells.br().x));
      }
    }
  }
  cv::Mat picture;
  cv::applyColorMap(peaks, picture, cv::COLORMAP_INFERNO);
  return picture;
}

}  // namespace blemish
