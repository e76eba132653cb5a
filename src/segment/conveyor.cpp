#include "segment/conveyor.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/core/statistics.hpp"
#include "blemish/region/pixels.hpp"
#include "blemish/segment/otsu.hpp"

namespace blemish {

namespace {

/// Under a bold print, Otsu's level falls between the inks. An even, dark conveyor all around the
/// part is then known by the border alone.
std::optional<Conveyor> dark_surround(const cv::Mat1f& thumbnail, const Region& all,
                                      const Region& border) {
  std::vector<float> around = sample_pixels(thumbnail, border, 512).values;
  if (around.empty()) return std::nullopt;
  const double belt = quantile(around, 0.98);
  const Region part = dual_threshold(thumbnail, {.min = 1.25 * belt}, all);
  const Region inner = erode(part, rectangle({3, 3}));
  const double share = static_cast<double>(part.area_px()) / static_cast<double>(all.area_px());
  if (share < 0.2 || 5 * inner.area_px() < 4 * part.area_px()) return std::nullopt;
  std::vector<float> inside = sample_pixels(thumbnail, inner, 2048).values;
  const double darkest = quantile(inside, 0.01);
  if (darkest < 1.5 * belt || median(inside) < 2.5 * belt) return std::nullopt;
  return Conveyor{.part_levels = {.min = (belt + darkest) / 2},
                  .ratio = median(inside) / std::max<double>(median(around), 1e-9),
                  .part_share = share,
                  .darker = true};
}

}  // namespace

std::optional<Conveyor> find_conveyor(const cv::Mat& grey, const cv::Rect& ignored) {
  constexpr int thumbnail_side = 128;
  if (std::min(grey.cols, grey.rows) < 16) return std::nullopt;
  // The corners map to each other, so that even a thin strip of conveyor is seen.
  cv::Mat1f sampled(std::min(grey.rows, thumbnail_side), std::min(grey.cols, thumbnail_side));
  visit_pixel_type(grey, [&]<class Pixel>(Pixel) {
    const double step = (grey.cols - 1.0) / (sampled.cols - 1);
    for (int y = 0; y < sampled.rows; ++y) {
      const auto* const row = grey.ptr<Pixel>(y * (grey.rows - 1) / (sampled.rows - 1));
      for (int x = 0; x < sampled.cols; ++x) sampled(y, x) = row[cvRound(x * step)];
    }
  });
  cv::Mat1f thumbnail;
  cv::medianBlur(sampled, thumbnail, 3);

  const auto shrunk = [&](cv::Point pixel) {
    return cv::Point{pixel.x * sampled.cols / grey.cols, pixel.y * sampled.rows / grey.rows};
  };
  const cv::Rect hidden =
      ignored.empty() ? ignored : grown({shrunk(ignored.tl()), shrunk(ignored.br())}, 1);
  const Region all = Region{bounds(thumbnail)} - Region{hidden};
  const Region dark = otsu_threshold(thumbnail, Polarity::dark, all);
  if (dark == all) return std::nullopt;
  const auto share = [](const Region& some, const Region& of) {
    return static_cast<double>((some & of).area_px()) / static_cast<double>(of.area_px());
  };
  std::vector<float> darks = sample_pixels(thumbnail, dark, 512).values;
  std::vector<float> lights = sample_pixels(thumbnail, all - dark, 512).values;

  // Noise, texture and vignetting fill the gap between Otsu's classes; an edge leaves it empty.
  const double low = quantile(darks, 0.75);
  const double high = quantile(lights, 0.25);
  const double middle = (low + high) / 2;
  const double gap = (high - low) / 4;
  const Region border = boundary(Region{bounds(thumbnail)}) & all;
  const std::optional<Conveyor> surround = dark_surround(thumbnail, all, border);
  const bool has_gap = share(dual_threshold(thumbnail, {middle - gap, middle + gap}), all) <= 0.05;
  const bool splits_part = surround && surround->part_share - (1 - share(dark, all)) > 0.04;
  if (!has_gap || splits_part) return surround;

  const bool darker = share(dark, border) >= share(dark, all) - 0.05;
  const Region conveyor = darker ? dark : all - dark;
  if (share(conveyor, border) < 0.2) return std::nullopt;
  // A dark band on the part may share Otsu's class with the conveyor, but not its place.
  std::vector<float> at_border = sample_pixels(thumbnail, conveyor & border, 512).values;
  const double level = (quantile(at_border, darker ? 0.75 : 0.25) + (darker ? high : low)) / 2;
  return Conveyor{.part_levels = darker ? GreyRange{.min = level} : GreyRange{.max = level},
                  .ratio = median(lights) / std::max<double>(median(darks), 1e-9),
                  .part_share = 1 - share(conveyor, all),
                  .darker = darker};
}

}  // namespace blemish
