#include "blemish/segment/otsu.hpp"

#include <array>
#include <mutex>
#include <numeric>

#include "blemish/region/mask.hpp"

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

/// The last bin of the dark class.
int best_split(const std::vector<std::int64_t>& counts) {
  double count = 0;
  double sum = 0;
  for (int bin = 0; bin < std::ssize(counts); ++bin) {
    count += counts[bin];
    sum += counts[bin] * bin;
  }
  double dark_count = 0;
  double dark_sum = 0;
  double best_variance = 0;
  int best = cvRound(sum / count);
  for (int bin = 0; dark_count + counts[bin] < count; ++bin) {
    if (counts[bin] == 0) continue;
    dark_count += counts[bin];
    dark_sum += counts[bin] * bin;
    const double gap = dark_sum * count - sum * dark_count;
    const double variance = gap * gap / (dark_count * (count - dark_count));
    if (variance > best_variance) {
      best_variance = variance;
      best = bin;
    }
  }
  const auto next = std::find_if(counts.begin() + best + 1, counts.end(),
                                 [](std::int64_t pixels) { return pixels > 0; });
  return next == counts.end() ? best : (best + static_cast<int>(next - counts.begin()) - 1) / 2;
}

double float_level(const cv::Mat& image, const Region& region) {
  constexpr int bins = 4096;
  constexpr double largest = std::numeric_limits<float>::max();
  require(dual_threshold(image, {-largest, largest}, region) == region,
          "image holds a NaN or an infinity");
  double min = 0;
  double max = 0;
  cv::minMaxLoc(image(region.box()), &min, &max, nullptr, nullptr, to_mask(region, region.box()));
  if (min == max) return min;
  const double scale = bins / (max - min);
  const auto bin_of = [=](float pixel) {
    return std::min(static_cast<int>((pixel - min) * scale), bins - 1);
  };
  return min + (best_split(histogram<float>(image, region, bins, bin_of)) + 1) / scale;
}

}  // namespace

double otsu_level(const cv::Mat& image, const Roi& roi) {
  validate_grey(image);
  const Region region = roi ? *roi & bounds(image) : Region{bounds(image)};
  require(!region.empty(), "roi holds no pixel of the image");
  return visit_pixel_type(image, [&]<class Pixel>(Pixel) -> double {
    if constexpr (std::is_integral_v<Pixel>) {
      return best_split(
          histogram<Pixel>(image, region, std::numeric_limits<Pixel>::max() + 1, std::identity{}));
    } else {
      return float_level(image, region);
    }
  });
}

}  // namespace blemish
