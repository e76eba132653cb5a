#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "blemish/texture/kernels.hpp"
#include "blemish/texture/patch.hpp"

namespace blemish {

/// Haralick's four directions, as (dx, dy) with y down: across, diagonal, down, other diagonal.
[[nodiscard]] inline std::vector<cv::Point> four_directions(int distance = 1) {
  return {{distance, 0}, {distance, distance}, {0, distance}, {distance, -distance}};
}

struct GlcmOptions {
  std::vector<cv::Point> offsets = four_directions();
  int levels = 32;  ///< 2 to 256.
  /// The darkest and lightest value, between which the levels are equally wide; values beyond are
  /// clipped. Unset, they are 0 and 255 for 8-bit pixels, and otherwise the region's own extremes.
  std::optional<double> black{};
  std::optional<double> white{};
};

namespace detail {

inline void validate(const GlcmOptions& options) {
  require_between("levels", options.levels, 2, 256);
  require(!options.offsets.empty(), "there must be at least one offset");
  for (const cv::Point offset : options.offsets) {
    require(offset != cv::Point{} && cv::norm(offset) <= limits::image_side, "offset (", offset.x,
            ", ", offset.y, ") must be from 1 to ", limits::image_side, " pixels long");
  }
}

/// level = floor((value - black) * levels / (white - black + 1)); for floats, without the 1.
[[nodiscard]] inline cv::Mat1b quantise(const Patch& patch, const GlcmOptions& options) {
  const cv::Mat& image = patch.image;
  const bool stated = image.depth() == CV_8U || (options.black && options.white);
  double darkest = 0;
  double lightest = 255;
  if (!stated) {
    cv::minMaxLoc(image, &darkest, &lightest, nullptr, nullptr,
                  patch.roi ? to_mask(patch.region, image.size()) : cv::Mat{});
  }
  const double black = options.black.value_or(darkest);
  const double white = options.white.value_or(lightest);
  // An end that comes from the pixels may meet or pass the other, on a flat or dark patch.
  require(std::isfinite(white - black) && (black < white || !stated), "black (", black,
          ") must be less than white (", white, ")");
  const double span = white - black + (image.depth() == CV_32F ? 0 : 1);
  if (image.depth() == CV_8U && black == 0 && white == 255 && options.levels == 256) return image;

  cv::Mat1b levels{image.size()};
  const Tiling tiling = strips(bounds(image));
  parallel_for(tiling.count(), [&](int index) {
    std::vector<float> row(image.cols);
    for (int y = tiling[index].y; y < tiling[index].br().y; ++y) {
      kernels::texture().load(image, {0, y}, image.cols, static_cast<float>(black), row.data());
      kernels::glcm().quantise(row.data(), image.cols, options.levels,
                               span > 0 ? static_cast<float>(span) : 1, levels[y]);
    }
  });
  return levels;
}

/// The pixels of a region that have a partner in it at `offset`.
[[nodiscard]] inline Region paired(const Region& region, cv::Point offset) {
  return region & translate(region, -offset);
}

/// Counts pairs of levels into the upper triangles of matrices, without regard to their order.
class PairCounter {
 public:
  PairCounter(const Patch& patch, const GlcmOptions& options)
      : image_(quantise(patch, options)), region_(patch.region), levels_(options.levels) {}

  /// Counts the first offset, or the first two if that is quicker, and gives a matrix for each.
  [[nodiscard]] std::vector<cv::Mat1i> count_some(std::span<const cv::Point> offsets) const {
    const bool two = offsets.size() > 1 && levels_ <= side && region_.area_px() > 2 * cube;
    const Region first = paired(region_, offsets[0]);
    const Region second = two ? paired(region_, offsets[1]) : Region{};
    std::vector<cv::Mat1i> total;
    std::mutex mutex;
    const Tiling tiling = strips(bounds(image_));
    parallel_for(tiling.count(), [&](int index) {
      const auto in_strip = [strip = tiling[index]](const Region& region) {
        return region.slice(region.rows(strip.y, strip.br().y));
      };
      std::vector<cv::Mat1i> part =
          two ? count_two(in_strip(first), offsets[0], in_strip(second), offsets[1])
              : std::vector{count(in_strip(first), offsets[0])};
      const std::scoped_lock lock{mutex};
      for (std::size_t i = 0; i < total.size(); ++i) part[i] += total[i];
      total = std::move(part);
    });
    return total;
  }

 private:
  static constexpr int side = 1 << kernels::triple_bits;
  static constexpr int cube = side * side * side;

  [[nodiscard]] const std::uint8_t* at(const Run& run, cv::Point offset = {}) const {
    return image_.ptr(run.y + offset.y, run.begin + offset.x);
  }

  /// Adds one to `table` at each index that `cells(run, out)` writes.
  template <class Cells>
  void tally(const Region& region, std::int32_t* table, const Cells& cells) const {
    std::vector<std::uint16_t> row(image_.cols);
    for (const Run& run : region.runs()) {
      cells(run, row.data());
      // Neighbours often share a cell and would wait for each other, so four far apart take turns.
      const int quarter = run.length() / 4;
      for (int x = 0; x < quarter; ++x) {
        for (int part = 0; part < 4; ++part) ++table[row[x + part * quarter]];
      }
      for (int x = 4 * quarter; x < run.length(); ++x) ++table[row[x]];
    }
  }

  [[nodiscard]] cv::Mat1i count(const Region& region, cv::Point offset) const {
    cv::Mat1i counts = cv::Mat1i::zeros(levels_, levels_);
    tally(region, counts[0], [&](const Run& run, std::uint16_t* out) {
      kernels_->pair_cells(at(run), at(run, offset), run.length(), levels_, out);
    });
    return counts;
  }

  /// One count of a pixel with both its partners serves two matrices, which halves the work.
  [[nodiscard]] std::vector<cv::Mat1i> count_two(const Region& first, cv::Point a,
                                                 const Region& second, cv::Point b) const {
    std::vector<std::int32_t> triples(cube);
    tally(first & second, triples.data(), [&](const Run& run, std::uint16_t* out) {
      kernels_->triple_cells(at(run), at(run, a), at(run, b), run.length(), out);
    });
    std::vector counts{count(first - second, a), count(second - first, b)};
    for (int i = 0; i < levels_; ++i) {
      std::array<std::int32_t, side> with_a{};
      std::array<std::int32_t, side> with_b{};
      for (int j = 0; j < side; ++j) {
        for (int k = 0; k < side; ++k) {
          with_a[j] += triples[(i * side + j) * side + k];
          with_b[k] += triples[(i * side + j) * side + k];
        }
      }
      for (int j = 0; j < levels_; ++j) {
        counts[0](std::min(i, j), std::max(i, j)) += with_a[j];
        counts[1](std::min(i, j), std::max(i, j)) += with_b[j];
      }
    }
    return counts;
  }

  const kernels::GlcmKernels* kernels_ = &kernels::glcm();
  cv::Mat1b image_;
  Region region_;
  int levels_;
};

/// Calls `visit(matrix)` for each offset in turn. Only the upper triangle is filled in.
template <class Visit>
void for_each_cooccurrence(const Patch& patch, const GlcmOptions& options, const Visit& visit) {
  validate(options);
  const PairCounter counter{patch, options};
  for (std::span<const cv::Point> rest = options.offsets; !rest.empty();) {
    for (cv::Mat1i& counts : counter.count_some(rest)) {
      for (int level = 0; level < counts.rows; ++level) counts(level, level) *= 2;
      visit(counts);
      rest = rest.subspan(1);
    }
  }
}

}  // namespace detail

/// A grey-level co-occurrence matrix for each offset d (Haralick, Shanmugam and Dinstein 1973):
/// C(i, j) counts the pixels p of level i for which p + d has level j, and those for which p - d
/// has, so it is symmetric. A pair counts only if both its pixels are in the image and in `roi`.
[[nodiscard]] inline std::vector<cv::Mat1i> cooccurrence(const cv::Mat& image,
                                                         const GlcmOptions& options = {},
                                                         const Roi& roi = {}) {
  std::vector<cv::Mat1i> matrices;
  detail::for_each_cooccurrence({image, roi}, options, [&](cv::Mat1i& counts) {
    cv::completeSymm(counts);
    matrices.push_back(counts);
  });
  return matrices;
}

}  // namespace blemish
