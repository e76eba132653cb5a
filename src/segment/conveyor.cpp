#include "segment/conveyor.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/core/statistics.hpp"
#include "blemish/region/pixels.hpp"
#include "blemish/segment/otsu.hpp"

namespace blemish {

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
  if (share(dual_threshold(thumbnail, {middle - gap, middle + gap}), all) > 0.05)
    return std::nullopt;

  const Region border = boundary(Region{bounds(thumbnail)}) & all;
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
