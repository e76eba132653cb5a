#include "blemish/shade/cells.hpp"

#include <algorithm>
#include <numbers>

#include "blemish/color/convert.hpp"
#include "blemish/color/full_scale.hpp"
#include "blemish/region/components.hpp"
#include "blemish/region/pixels.hpp"
#include "blemish/shade/kernels.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

constexpr int sampled_colors = 8192;

float lowest(const cv::Vec3f& pixel) { return std::min({pixel[0], pixel[1], pixel[2]}); }
float highest(const cv::Vec3f& pixel) { return std::max({pixel[0], pixel[1], pixel[2]}); }

/// The pixel values at which the lamp shows instead of the tile.
struct Highlights {
  cv::Vec3f fence;  ///< A pixel that reaches it in every channel is a highlight.
  float glare = 0;  ///< A cell of highlights that reaches it in every channel is glare.

  [[nodiscard]] bool holds(const cv::Vec3f& pixel) const {
    return pixel[0] >= fence[0] && pixel[1] >= fence[1] && pixel[2] >= fence[2];
  }
};

Highlights find_highlights(const Frame& frame, float full_scale, double max_clipped) {
  std::vector<cv::Vec3f> pixels;
  visit_pixel_type(frame.pixels, [&]<class Pixel>(Pixel) {
    for (const cv::Point place : sample_places(frame.part.region, 2048)) {
      pixels.emplace_back(frame.pixels.at<cv::Vec<Pixel, 3>>(place));
    }
  });
  const auto ceiling = static_cast<float>(clipping_level * full_scale);
  const auto clipped = std::ranges::count_if(pixels, [&](const cv::Vec3f& pixel) {
    return highest(pixel) >= ceiling || lowest(pixel) <= 0;
  });
  const double share = static_cast<double>(clipped) / static_cast<double>(pixels.size());
  require<Uninspectable>(share <= max_clipped, "the colour is clipped: ", std::round(100 * share),
                         "% of the tile has a channel at zero or at full scale, and "
                         "shade.max_clipped is ",
                         100 * max_clipped, "%");

  const cv::Vec3f middle = shade::quantiles(pixels, 0.5);
  const cv::Vec3f light = shade::quantiles(pixels, 0.97);
  Highlights highlights{.fence = {}, .glare = 0.96F * full_scale};
  for (int channel = 0; channel < 3; ++channel) {
    const float room = std::max(light[channel] - middle[channel], 0.1F * full_scale);
    highlights.fence[channel] = std::min(light[channel] + room, ceiling);
  }
  return highlights;
}

/// The mean of a cell without its highlights; nothing if they are most of it.
std::optional<cv::Vec3f> mean_without(const Highlights& highlights, const cv::Mat& cell) {
  cv::Vec3f sum;
  int count = 0;
  visit_pixel_type(cell, [&]<class Pixel>(Pixel) {
    for (int y = 0; y < cell.rows; ++y) {
      for (int x = 0; x < cell.cols; ++x) {
        const auto& pixel = cell.at<cv::Vec<Pixel, 3>>(y, x);
        if (highlights.holds(pixel)) continue;
        sum += cv::Vec3f(pixel);
        ++count;
      }
    }
  });
  return 2 * count >= cell.rows * cell.cols ? std::optional{sum / count} : std::nullopt;
}

/// Fills some rows of `cells.lab`, and returns the cells that glare.
std::vector<Run> pool_rows(const cv::Mat& pixels, const cv::Rect& rows,
                           const Highlights& highlights, const ColorSpace& space,
                           ColorCells& cells) {
  const int side = cells.cell_px;
  std::vector<cv::Vec3f> sums(pixels.cols);
  std::vector<cv::Vec3f> peaks(pixels.cols);
  cv::Mat3f means(rows.size());
  std::vector<Run> glare;
  for (int y = rows.y; y < rows.br().y; ++y) {
    const cv::Mat band = pixels.rowRange(y * side, (y + 1) * side);
    kernels::fold_rows(band, sums[0].val, peaks[0].val);
    for (int x = 0; x < rows.width; ++x) {
      cv::Vec3f sum;
      float peak_green = 0;
      for (int column = x * side; column < (x + 1) * side; ++column) {
        sum += sums[column];
        peak_green = std::max(peak_green, peaks[column][1]);
      }
      cv::Vec3f& mean = means(y - rows.y, x) = sum * (1.0F / static_cast<float>(side * side));
      if (peak_green < highlights.fence[1] || !cells.face.contains({x, y})) continue;
      if (const auto own = mean_without(highlights, band.colRange(x * side, (x + 1) * side))) {
        mean = *own;
      } else if (lowest(mean) >= highlights.glare) {
        glare.push_back({y, x, x + 1});
      }
    }
  }
  cv::Mat3f lab = cells.lab(rows);
  to_lab(means, lab, space);
  return glare;
}

/// The cells that lie wholly on the part, clear of its rim and its notches.
Region face_cells(const Frame& frame, const CellOptions& options) {
  const Part& part = frame.part;
  const int side = options.cell_px;
  Region outside = Region{grown(bounds(frame.pixels), side)} - part.region;
  for (const Notch& notch : part.notches) outside = outside | notch.region;
  Region face = Region{cv::Rect{{}, frame.pixels.size() / side}} - shrink(outside, side);
  if (!part.on_conveyor) return face;
  const double rim = options.margin * std::sqrt(part.region.area_px()) + 2;
  const int window = 2 * cvCeil(rim / side) + 1;
  return erode(face, rectangle({window, window}));
}

/// A highlight fades into the tile over more than its own radius.
Region with_halo(const Region& glare) {
  std::vector<Region> halos;
  for (const Region& blob : connected_components(glare)) {
    const auto area = static_cast<double>(blob.area_px());
    const double radius = std::min(std::sqrt(area / std::numbers::pi),
                                   4 * area / static_cast<double>(boundary(blob).area_px()));
    halos.push_back(dilate(blob, disc(1.6 * radius + 1)));
  }
  return unite(halos);
}

}  // namespace

void ColorCells::set_face(Region cells) {
  face = std::move(cells);
  const auto at = [&](int x, int y) {
    return lab(std::clamp(y, 0, lab.rows - 1), std::clamp(x, 0, lab.cols - 1));
  };
  std::vector<std::pair<float, cv::Point>> slopes;
  for (const auto& [x, y] : sample_places(face, sampled_colors)) {
    slopes.emplace_back(shade::squared_length(at(x + 1, y) - at(x - 1, y)) +
                            shade::squared_length(at(x, y + 1) - at(x, y - 1)),
                        cv::Point{x, y});
  }
  // Flawless generated tiles tie everywhere, and their first cells must not be their top rows.
  cv::RNG random;
  for (auto& slope : slopes) slope.first += random.uniform(0.0F, 0.01F);
  std::ranges::sort(slopes, {}, &std::pair<float, cv::Point>::first);
  places.clear();
  sample.clear();
  for (const auto& [slope, place] : slopes) {
    places.push_back(place);
    sample.push_back(lab(place));
  }
}

ColorCells pool_colors(const Frame& frame, const ColorSpace& space, const CellOptions& options) {
  require<Uninspectable>(frame.pixels.channels() == 3,
                         "the image is grey, and shade grading needs colour");
  require(options.cell_px >= 1, "cell_px must be at least 1, but is ", options.cell_px);
  ColorCells cells{.lab = cv::Mat3f(frame.pixels.size() / options.cell_px),
                   .cell_px = options.cell_px,
                   .face = face_cells(frame, options)};
  require<Uninspectable>(cells.side() >= 8, "the tile is too small: it covers ",
                         cells.face.area_px(), " cells of ", options.cell_px,
                         " px, and needs at least 64");

  ColorSpace of_means = space;
  of_means.full_scale = full_scale(frame.pixels.depth(), space);
  const Highlights highlights =
      find_highlights(frame, static_cast<float>(*of_means.full_scale), options.max_clipped);
  const Tiling tiling{bounds(cells.lab), {cells.lab.cols, 16}};
  std::vector<Region> glare(tiling.count());
  parallel_for(tiling.count(), [&](int index) {
    glare[index] = Region{pool_rows(frame.pixels, tiling[index], highlights, of_means, cells)};
  });

  cells.glare = with_halo(unite(glare)) & cells.face;
  require<Uninspectable>(4 * cells.glare.area_px() <= cells.face.area_px(),
                         "glare hides more than a quarter of the tile");
  cells.set_face(cells.face - cells.glare);
  return cells;
}

}  // namespace blemish
