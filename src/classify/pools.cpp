#include "classify/pools.hpp"

#include <cmath>

#include "blemish/region/algebra.hpp"
#include "blemish/texture/multifractal.hpp"
#include "learn/blocks.hpp"

namespace blemish::classify {
namespace {

constexpr int pyramid_side = 4;

cv::Rect close_up_window(const cv::Rect& box) {
  const cv::Size size{std::max(cvRound(1.6 * box.width), 80),
                      std::max(cvRound(1.6 * box.height), 80)};
  return {box.tl() - cv::Point{size - box.size()} / 2, size};
}

}  // namespace

Pools::Pools(const Backbone& backbone, const Region& region)
    : region_(translate(region, -region.box().tl())),
      box_(region.box()),
      stride_(backbone.stages().front().stride) {
  int channels = 0;
  for (const Stage& stage : backbone.stages()) {
    own_.emplace_back(channels, channels + stage.channels);
    channels += stage.channels;
  }
  sums_ = cv::Mat1f::zeros(1, channels);
  weights_ = sums_.clone();
  maxima_ = cv::Mat1f(pyramid_side * pyramid_side, channels, -INFINITY);
  lengths_ = cv::Mat1f::zeros((box_.height - 1) / stride_ + 1, (box_.width - 1) / stride_ + 1);
}

void Pools::add(const Sight& sight) {
  for (std::size_t stage = 0; stage < sight.size(); ++stage) {
    const PlacedMap& map = sight[stage];
    sums_.colRange(own_[stage]) += learn::product(learn::as_is(map.cover), map.rows);
    weights_.colRange(own_[stage]) += cv::sum(map.cover);
    for (int row = 0; row < map.rows.rows; ++row) {
      if (map.cover(row) <= 0) continue;
      const cv::Point centre = map.centre_of(row) - box_.tl();
      const int x = std::min(centre.x, box_.width - 1);
      const int y = std::min(centre.y, box_.height - 1);
      const int bin = y * pyramid_side / box_.height * pyramid_side + x * pyramid_side / box_.width;
      float* const most = &maxima_(bin, own_[stage].start);
      std::transform(most, most + map.rows.cols, map.rows[row], most,
                     [](float a, float b) { return std::max(a, b); });
      if (stage == 0) lengths_(y / stride_, x / stride_) = cv::norm(map.rows.row(row));
    }
  }
}

cv::Mat1f Pools::means() const { return sums_ / weights_; }

cv::Mat1f Pools::maxima(int side) const {
  const int merged = pyramid_side / side;
  cv::Mat1f bins(side * side, maxima_.cols, -INFINITY);
  for (int fine = 0; fine < maxima_.rows; ++fine) {
    cv::Mat bin = bins.row(fine / pyramid_side / merged * side + fine % pyramid_side / merged);
    cv::max(bin, cv::Mat{maxima_.row(fine)}, bin);
  }
  const cv::Mat filled = bins > -FLT_MAX;
  bins.setTo(0, ~filled);
  return learn::column_means(bins) / learn::column_means(filled / 255);
}

std::vector<float> Pools::dimensions(int bins) const {
  const cv::Mat1f relative = lengths_ / std::max(cv::mean(lengths_, lengths_ > 0)[0], 1e-20);
  return multifractal_features(relative, {.bins = bins}, shrink(region_, stride_)).values;
}

Pools pool_region(const Backbone& backbone, const Frame& frame, const Region& region,
                  const Progress& progress) {
  Pools pools{backbone, region};
  scan(backbone, frame, region, progress, [&](const Sight& sight) { pools.add(sight); });
  return pools;
}

cv::Mat1f pool_close_ups(const Backbone& backbone, const Frame& frame, const Region& region,
                         std::span<const cv::Rect> boxes) {
  std::optional<cv::Size> size;
  if (runs_on_any_area(backbone)) {
    const int side = std::max(cvRound(128.0 / backbone.cell_px()), 1) * backbone.cell_px();
    size = {side, side};
  }
  std::vector<cv::Mat> rows(boxes.size());
  parallel_for(static_cast<int>(boxes.size()), [&](int index) {
    const cv::Mat pixels = isolated_pixels(frame, region, close_up_window(boxes[index]));
    const cv::Rect whole{0, 0, 128, 128};
    const Region middle{grown(whole, -32)};
    Sight sight;
    std::vector<std::vector<FeatureMap>> maps = backbone.crop_maps({&pixels, 1}, size);
    for (FeatureMap& map : maps.front()) sight.emplace_back(std::move(map), whole, middle);
    Pools pools{backbone, Region{whole}};
    pools.add(sight);
    rows[index] = side_by_side({pools.means(), pools.maxima(1)});
  });
  cv::Mat1f all;
  cv::vconcat(rows, all);
  return all;
}

}  // namespace blemish::classify
