#include "blemish/nn/shrink.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"

namespace blemish {
namespace {

/// Along one axis, the old pixels under each new one, and their shares of it.
struct Coverage {
  std::vector<cv::Range> pixels;
  std::vector<std::size_t> starts;  ///< In `shares`.
  std::vector<float> shares;

  Coverage(std::int64_t old_length, std::int64_t length, double gain) {
    // In units of which an old pixel has `length`, and a new one `old_length`.
    for (std::int64_t from = 0; from < length * old_length; from += old_length) {
      const std::int64_t to = from + old_length;
      const cv::Range& range = pixels.emplace_back(from / length, (to + length - 1) / length);
      starts.push_back(shares.size());
      for (std::int64_t pixel = range.start; pixel < range.end; ++pixel) {
        const auto overlap = std::min(to, (pixel + 1) * length) - std::max(from, pixel * length);
        shares.push_back(static_cast<float>(gain * overlap / old_length));
      }
    }
  }
};

template <class Pixel>
void sum_rows(const cv::Mat& image, const Coverage& down, int y, std::span<float> sums) {
  std::ranges::fill(sums, 0.0F);
  const float* share = &down.shares[down.starts[y]];
  for (int row = down.pixels[y].start; row < down.pixels[y].end; ++row) {
    std::transform(sums.begin(), sums.end(), image.ptr<Pixel>(row), sums.begin(),
                   [weight = *share++](float sum, Pixel value) { return sum + weight * value; });
  }
}

/// Sums four lanes whatever the channels, which makes it one vector. Three spare floats must follow
/// both rows.
void sum_columns(const float* sums, const Coverage& across, int channels, float* out) {
  const float* share = across.shares.data();
  for (const cv::Range& range : across.pixels) {
    std::array<float, 4> lanes{};
    for (int x = range.start; x < range.end; ++x, ++share) {
      for (int lane = 0; lane < 4; ++lane) lanes[lane] += *share * sums[x * channels + lane];
    }
    std::ranges::copy(lanes, out);
    out += channels;
  }
}

}  // namespace

cv::Mat shrink(const cv::Mat& image, cv::Size size, double gain) {
  validate_image(image);
  const int channels = image.channels();
  require(channels <= 4 && !size.empty() && size.width <= image.cols && size.height <= image.rows,
          "an image of ", image.size(), " with ", channels, " channels cannot shrink to ", size);
  cv::Mat result(size, CV_32FC(channels));
  if (size == image.size()) {
    image.convertTo(result, CV_32F, gain);
    return result;
  }
  const Coverage down{image.rows, size.height, gain};
  const Coverage across{image.cols, size.width, 1};
  const int bands = std::min(strips(bounds(image)).count(), size.height);
  parallel_for(bands, [&](int band) {
    constexpr int spare = 3;
    std::vector<float> sums(image.cols * channels + spare);
    std::vector<float> row(size.width * channels + spare);
    for (int y = band; y < size.height; y += bands) {
      visit_pixel_type(image, [&](auto zero) {
        sum_rows<decltype(zero)>(image, down, y, std::span{sums}.first(sums.size() - spare));
      });
      sum_columns(sums.data(), across, channels, row.data());
      std::copy(row.begin(), row.end() - spare, result.ptr<float>(y));
    }
  });
  return result;
}

}  // namespace blemish
