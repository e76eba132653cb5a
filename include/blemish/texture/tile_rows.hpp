#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "blemish/core/tiles.hpp"
#include "blemish/filter/sliding_window.hpp"
#include "blemish/texture/kernels.hpp"

// The one way in which wavelets, Gabor filters, patterns and gradients read an image.

namespace blemish::detail {

/// The pixels that a filter reads for sample s, along either axis: stride * s + first + spacing * i
/// for each tap i.
struct Footprint {
  int first;
  int taps;
  int stride = 1;  ///< A power of two.
  int spacing = 1;

  [[nodiscard]] int span() const { return (taps - 1) * spacing + 1; }

  /// Tiles of samples whose rows stay in cache, and are large beside the filter.
  [[nodiscard]] Tiling tiles(cv::Size samples) const {
    const int side = std::max(768, 4 * span()) / stride;
    const auto even_share = [side](int length) {
      const int parts = (length + side - 1) / side;
      return (length + parts - 1) / parts;
    };
    return {{{}, samples}, {even_share(samples.width), even_share(samples.height)}};
  }
};

/// Moves down a tile of samples, and holds the pixels under each row of it as floats, with borders
/// mirrored. Columns are sorted by their remainder modulo the stride, so that each tap of a
/// decimating filter reads consecutive values.
class TileRows {
 public:
  /// `zero` is taken from every pixel.
  TileRows(cv::Mat image, const cv::Rect& tile, const Footprint& footprint, float zero = 0)
      : image_(std::move(image)),
        footprint_(footprint),
        origin_(footprint.stride * tile.tl() + cv::Point{footprint.first, footprint.first}),
        width_(tile.width),
        phase_length_(tile.width + (footprint.span() - 1) / footprint.stride),
        zero_(zero),
        ring_(footprint.span(), padded_length()),
        spare_(2, padded_length()),
        rows_(footprint.taps),
        columns_(footprint.taps) {}

  /// The number of values in a row, rounded up to whole cache lines.
  [[nodiscard]] int padded_length() const { return static_cast<int>(cv::alignSize(length(), 16)); }

  /// Steps to the tile's first row, and then to each after it. Gives a row of pixels for each tap.
  std::span<const float* const> next() {
    for (; loaded_ < top_ + footprint_.span(); ++loaded_) load(loaded_);
    for (int tap = 0; tap < footprint_.taps; ++tap) {
      rows_[tap] = ring_[(top_ + tap * footprint_.spacing) % ring_.rows];
    }
    top_ += footprint_.stride;
    return rows_;
  }

  /// Filters the current rows down their columns, into two rows of `padded_length`.
  void down(kernels::FilterPair filters, float* first, float* second) const {
    kernels_->weigh(rows_, filters, length(), first, second);
  }

  /// Filters a result of `down` along its length, into two rows as wide as the tile.
  void across(const float* row, kernels::FilterPair filters, float* first, float* second) {
    const int shift = std::countr_zero(static_cast<unsigned>(footprint_.stride));
    for (int tap = 0; tap < footprint_.taps; ++tap) {
      const int x = tap * footprint_.spacing;
      columns_[tap] = row + (x & (footprint_.stride - 1)) * phase_length_ + (x >> shift);
    }
    kernels_->weigh(columns_, filters, width_, first, second);
  }

 private:
  [[nodiscard]] int length() const { return footprint_.stride * phase_length_; }

  void load(int index) {
    float* const slot = ring_[index % ring_.rows];
    float* row = footprint_.stride == 1 ? slot : spare_[0];
    const int y = mirrored(origin_.y + index, image_.rows);
    const int begin = std::clamp(-origin_.x, 0, length());
    const int end = std::clamp(image_.cols - origin_.x, begin, length());
    if (begin < end) {
      kernels_->load(image_, {origin_.x + begin, y}, end - begin, zero_, row + begin);
    }
    visit_pixel_type(image_, [&]<class Pixel>(Pixel) {
      const auto* const pixels = image_.ptr<Pixel>(y);
      const auto mirror = [&](int x) {
        row[x] = pixels[mirrored(origin_.x + x, image_.cols)] - zero_;
      };
      for (int x = 0; x < begin; ++x) mirror(x);
      for (int x = end; x < length(); ++x) mirror(x);
    });
    // Unzipping the whole row n times sorts it into 2^n phases.
    for (int phases = 2; phases <= footprint_.stride; phases *= 2) {
      float* const other = spare_[row == spare_[0] ? 1 : 0];
      float* const sorted = phases == footprint_.stride ? slot : other;
      kernels_->unzip(row, length(), sorted);
      row = sorted;
    }
  }

  const kernels::TextureKernels* kernels_ = &kernels::texture();
  cv::Mat image_;
  Footprint footprint_;
  cv::Point origin_;
  int width_;
  int phase_length_;
  float zero_;
  int top_ = 0;
  int loaded_ = 0;
  cv::Mat1f ring_;
  cv::Mat1f spare_;
  std::vector<const float*> rows_;
  std::vector<const float*> columns_;
};

}  // namespace blemish::detail
