#include "blemish/detect/surface/cues.hpp"
#include "blemish/filter/mean.hpp"
#include "support/simd.hpp"

namespace blemish::surface {
namespace {

/// Where the line with a drift lies in a row of a band: each half has half of the drift.
int offset_in_band(int drift, int row, int rows = cell_side) {
  int offset = 0;
  for (; rows > 1; rows /= 2, drift /= 2) {
    if (row >= rows / 2) offset += drift - drift / 2;
    row %= rows / 2;
  }
  return offset;
}

int reference_response(const cv::Mat1s& residuals, cv::Point corner, Cue cue, int across,
                       int index) {
  if (!cue.is_line()) {
    const cv::Rect square =
        grown({corner + cv::Point{across, index}, cv::Size{1, 1}}, cue.side() / 2);
    return static_cast<int>(cv::sum(residuals(square))[0]);
  }
  const int drift = kernels::line_drift(cue.fan(), index % kernels::lines_in_fan);
  int sum = 0;
  for (int row = 0; row < kernels::line_length; ++row) {
    const int x =
        across + offset_in_band(drift, row % cell_side) - (row < cell_side ? drift + drift / 8 : 0);
    const int y = row - cell_side / 2;
    sum += residuals(corner + (cue.is_shallow() ? cv::Point{y, x} : cv::Point{x, y}));
  }
  return sum;
}

Cell reference_cell(const cv::Mat1s& residuals, cv::Point corner) {
  Cell cell{};
  for (int cue = 0; cue < Cue::count; ++cue) {
    for (int place = 0; place < cell_side * cell_side; ++place) {
      const int response =
          reference_response(residuals, corner, {cue}, place % cell_side, place / cell_side);
      cell.peaks[cue] = std::max<int>(cell.peaks[cue], Cue{cue}.sign() * response);
    }
  }
  return cell;
}

Layer random_layer(int depth, int level) {
  Layer layer{.level = level, .pixels = cv::Mat(57, 83, depth), .gain = 20};
  cv::RNG(depth + 1).fill(layer.pixels, cv::RNG::NORMAL, 100, 6);
  layer.region = Region{bounds(layer.pixels)};
  return layer;
}

TEST_CASE("cues agree with the plain reference") {
  const Layer layer = random_layer(CV_8U, 0);
  const Survey best{layer, bounds(layer.pixels), whole_surface};
  const Tiling& tiling = best.cells.tiling();
  std::vector<Cell> expected(tiling.count());
  for (int cell = 0; cell < tiling.count(); ++cell) {
    const cv::Point margin{kernels::residual_margin, kernels::residual_margin};
    expected[cell] = reference_cell(best.patch.residuals(), tiling[cell].tl() + margin);
  }
  on_every_target([&] {
    const Survey survey{layer, bounds(layer.pixels), whole_surface};
    for (int cell = 0; cell < tiling.count(); ++cell)
      REQUIRE(survey.cells[cell].peaks == expected[cell].peaks);
  });
}

TEST_CASE("residuals agree with a float mean, and are zero off the surface") {
  Layer layer = random_layer(GENERATE(CV_8U, CV_16U, CV_32F), GENERATE(0, 1, 2));
  if (GENERATE(false, true)) layer.region = layer.region - translate(disc(15), {30, 10});
  const cv::Mat1f pixels = layer.pixels;
  const cv::Mat expected =
      layer.gain * (pixels - mean(pixels, {{layer.surround(), layer.surround()}}, layer.region));
  on_every_target([&] {
    const cv::Mat1f residuals = Patch{layer, bounds(pixels), whole_surface}.residuals();
    CHECK(cv::norm(residuals, expected, cv::NORM_INF) <= 1.1);
  });
}

TEST_CASE("a quartic lighting is taken out, in spite of a stain") {
  cv::Mat1f pixels(90, 131);
  pixels.forEach([](float& pixel, const int* at) {
    const double radius = std::hypot(at[0] / 45.0 - 1, at[1] / 65.0 - 1);
    pixel = static_cast<float>(200 - 20 * radius * radius - 2 * std::pow(radius, 4) + 0.1 * at[1]);
  });
  const cv::Rect stain{40, 30, 40, 30};
  pixels(stain) -= 30;
  const Region all{bounds(pixels)};
  const Layer layer{0,   0,  pixels,
                    all, 10, Lighting{sample_pixels(pixels, all, 800), all.box(), 200}};
  const cv::Mat1w expected(pixels.size(), kernels::flat_zero);
  expected(stain) -= 300;
  const cv::Mat1w best = layer.flat(all.box());
  CHECK(cv::norm(best, expected, cv::NORM_INF) <= 2);
  on_every_target([&] { CHECK(cv::norm(layer.flat(all.box()), best) == 0); });
}

}  // namespace
}  // namespace blemish::surface
