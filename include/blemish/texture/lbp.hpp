#pragma once

#include <cmath>
#include <mutex>
#include <numbers>
#include <string>
#include <vector>

#include "blemish/texture/named.hpp"
#include "blemish/texture/patch.hpp"
#include "blemish/texture/tile_rows.hpp"

namespace blemish {

/// A pattern is uniform if its ones form a single arc. All other patterns share the last label.
using LbpLabels = kernels::LbpLabels;

struct LbpOptions {
  int points = 8;     ///< 2 to 24, and at most 8 for `LbpLabels::all`.
  double radius = 1;  ///< In pixels, up to 64.
  LbpLabels labels = LbpLabels::rotation_invariant;

  [[nodiscard]] int label_count() const {
    if (labels == LbpLabels::all) return 1 << points;
    return labels == LbpLabels::uniform ? points * (points - 1) + 3 : points + 2;
  }
};

namespace detail {

inline void validate(const LbpOptions& options) {
  require_between("points", options.points, 2, options.labels == LbpLabels::all ? 8 : 24);
  require_between("radius", options.radius, 0.5, 64);
}

/// Calls `work(tile, write)` for each tile, where `write(out)` labels one row after another.
template <class Work>
void for_each_lbp_tile(const cv::Mat& image, const LbpOptions& options, const Work& work) {
  const int reach = cvCeil(options.radius);
  std::vector<cv::Rect> cells;
  std::vector<kernels::CirclePoint> circle;
  for (int point = 0; point < options.points; ++point) {
    const double angle = 2 * std::numbers::pi * point / options.points;
    // Rounding puts a point that belongs on a pixel exactly there.
    const auto place = [&](double unit) { return std::round(options.radius * unit * 1e5) / 1e5; };
    const cv::Point2d at{place(std::cos(angle)), place(-std::sin(angle))};
    const cv::Point before{cvFloor(at.x), cvFloor(at.y)};
    const cv::Point after{cvCeil(at.x), cvCeil(at.y)};
    const double u = at.x - before.x;
    const double v = at.y - before.y;
    const cv::Vec4f weights = cv::Vec4d{(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    cells.push_back(cv::Rect{before, after} + cv::Point{reach, reach});
    circle.push_back({{}, {weights[0], weights[1], weights[2], weights[3]}});
  }

  const Footprint footprint{.first = -reach, .taps = 2 * reach + 1};
  const Tiling tiling = footprint.tiles(image.size());
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect tile = tiling[index];
    TileRows source{image, tile, footprint};
    std::vector<kernels::CirclePoint> points = circle;
    work(tile, [&](std::uint16_t* out) {
      const auto rows = source.next();
      for (std::size_t i = 0; i < points.size(); ++i) {
        const float* const upper = rows[cells[i].y] + cells[i].x;
        const float* const lower = rows[cells[i].br().y] + cells[i].x;
        points[i].corners = {upper, upper + cells[i].width, lower, lower + cells[i].width};
      }
      kernels::texture().lbp(rows[reach] + reach, points, options.labels, tile.width, out);
    });
  });
}

[[nodiscard]] inline cv::Mat1w lbp_labels(const Patch& patch, const LbpOptions& options) {
  validate(options);
  cv::Mat1w labels{patch.box.size()};
  for_each_lbp_tile(patch.filled(), options, [&](const cv::Rect& tile, const auto& write) {
    for (int y = tile.y; y < tile.br().y; ++y) write(&labels(y, tile.x));
  });
  return labels;
}

[[nodiscard]] inline std::string lbp_name(int label) { return "label" + std::to_string(label); }

}  // namespace detail

/// The label of each pixel's local binary pattern (Ojala, Pietikainen and Maenpaa 2002). Bit p is
/// set if the image at (x + r cos a, y - r sin a), a = 2 pi p / points, interpolated bilinearly, is
/// at least the pixel. Borders are mirrored. Labels are numbered as scikit-image's "uniform",
/// "nri_uniform" and "default", and are zero outside `roi`.
[[nodiscard]] inline cv::Mat1w lbp(const cv::Mat& image, const LbpOptions& options = {},
                                   const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  return patch.placed(detail::lbp_labels(patch, options));
}

/// The share of the pixels that have each label. Named like "label0".
[[nodiscard]] inline Features lbp_features(const cv::Mat& image, const LbpOptions& options = {},
                                           const Roi& roi = {}) {
  detail::validate(options);
  const detail::Patch patch{image, roi};
  std::vector<std::int64_t> total(options.label_count());
  std::mutex mutex;
  detail::for_each_lbp_tile(patch.filled(), options, [&](const cv::Rect& tile, const auto& write) {
    // Neighbours often share a label, and with one counter each would wait for the last.
    constexpr unsigned copies = 4;
    std::vector<std::int32_t> counts(copies * total.size());
    std::vector<std::uint16_t> labels(tile.width);
    for (int y = tile.y; y < tile.br().y; ++y) {
      write(labels.data());
      for (const Run& run : patch.region.rows(y, y + 1)) {
        const int end = std::min(run.end - tile.x, tile.width);
        for (int x = std::max(run.begin - tile.x, 0); x < end; ++x) {
          ++counts[copies * labels[x] + x % copies];
        }
      }
    }
    const std::scoped_lock lock{mutex};
    for (std::size_t i = 0; i < counts.size(); ++i) total[i / copies] += counts[i];
  });
  const auto area = static_cast<double>(patch.region.area_px());
  Features features;
  for (int label = 0; label < options.label_count(); ++label) {
    features.add(detail::lbp_name(label), static_cast<float>(total[label] / area));
  }
  return features;
}

/// The same shares in the window around each pixel.
[[nodiscard]] inline FeatureMaps lbp_maps(const cv::Mat& image, cv::Size window,
                                          const LbpOptions& options = {}, const Roi& roi = {}) {
  const detail::Patch patch{image, roi};
  const cv::Mat1w labels = detail::lbp_labels(patch, options);
  FeatureMaps maps;
  for (int label = 0; label < options.label_count(); ++label) {
    const cv::Mat1f has_label = cv::Mat{(labels == label) & 1};
    maps.add(detail::lbp_name(label), patch.placed(patch.pooled(has_label, window)));
  }
  return maps;
}

}  // namespace blemish
