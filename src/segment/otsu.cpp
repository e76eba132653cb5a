#include "blemish/segment/otsu.hpp"

#include <array>
#include <mutex>
#include <numeric>

#include "blemish/region/mask.hpp"
#include "blemish/region/pixels.hpp"
#include "learn/cuts.hpp"

namespace blemish {
namespace {

/// Counts the pixels of a region by `bin_of(pixel)`.
template <class Pixel, class BinOf>
std::vector<std::int64_t> histogram(const cv::Mat& image, const Region& region, int bins,
                                    const BinOf& bin_of) {
  // Neighbours are often equal, so they take turns among tables and do not wait for each other.
  constexpr int tables = sizeof(Pixel) == 1 ? 8 : 2;
  std::vector<std::int64_t> total(bins);
  std::mutex total_mutex;
  const Tiling tiling = strips(region.box(), bins / image.cols);
  parallel_for(tiling.count(), [&](int index) {
    std::vector<int> counts(bins * tables);
    for (const Run& run : region.rows(tiling[index].y, tiling[index].br().y)) {
      const auto* pixel = image.ptr<Pixel>(run.y, run.begin);
      const Pixel* const end = pixel + run.length();
      for (; end - pixel >= tables; pixel += tables) {
        for (int table = 0; table < tables; ++table) {
          ++counts[bin_of(pixel[table]) * tables + table];
        }
      }
      for (; pixel != end; ++pixel) ++counts[bin_of(*pixel) * tables];
    }
    const std::scoped_lock lock{total_mutex};
    for (int bin = 0; bin < bins; ++bin) {
      const auto first = counts.begin() + bin * tables;
      total[bin] += std::reduce(first, first + tables);
    }
  });
  return total;
}

/// The last bin of each class but the lightest, moved to the middle of any gap that follows it.
std::vector<double> class_ends(const std::vector<std::int64_t>& counts, int classes) {
  std::vector<WeightedValue> bins;
  bins.reserve(counts.size());
  for (int bin = 0; bin < std::ssize(counts); ++bin) {
    if (counts[bin] > 0)
      bins.push_back({static_cast<double>(bin), static_cast<double>(counts[bin])});
  }
  const std::vector<int> cuts = best_cuts(bins, std::min(classes, static_cast<int>(bins.size())));
  std::vector<double> ends;
  for (std::size_t index = 1; index + 1 < cuts.size(); ++index) {
    ends.push_back(std::floor((bins[cuts[index] - 1].value + bins[cuts[index]].value - 1) / 2));
  }
  return ends;
}

std::vector<double> float_levels(const cv::Mat& image, const Region& region, int classes) {
  constexpr int bins = 4096;
  constexpr double largest = std::numeric_limits<float>::max();
  require(dual_threshold(image, {-largest, largest}, region) == region,
          "image holds a NaN or an infinity");
  double min = 0;
  double max = 0;
  cv::minMaxLoc(image(region.box()), &min, &max, nullptr, nullptr, to_mask(region, region.box()));
  if (min == max) return {};
  const double scale = bins / (max - min);
  const auto bin_of = [=](float pixel) {
    return std::min(static_cast<int>((pixel - min) * scale), bins - 1);
  };
  std::vector<double> levels = class_ends(histogram<float>(image, region, bins, bin_of), classes);
  for (double& level : levels) level = min + (level + 1) / scale;
  return levels;
}

}  // namespace

std::vector<double> otsu_levels(const cv::Mat& image, int classes, const Roi& roi) {
  validate_grey(image);
  require(classes >= 2 && classes <= 256, "classes must be from 2 to 256, but is ", classes);
  const Region region = roi ? *roi & bounds(image) : Region{bounds(image)};
  require(!region.empty(), "roi holds no pixel of the image");
  return visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    if constexpr (std::is_integral_v<Pixel>) {
      return class_ends(
          histogram<Pixel>(image, region, std::numeric_limits<Pixel>::max() + 1, std::identity{}),
          classes);
    } else {
      return float_levels(image, region, classes);
    }
  });
}

double otsu_level(const cv::Mat& image, const Roi& roi) {
  const std::vector<double> levels = otsu_levels(image, 2, roi);
  return levels.empty() ? mean_grey(image, roi ? *roi : Region{bounds(image)}) : levels[0];
}

}  // namespace blemish
