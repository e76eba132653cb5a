#include "detect/texture/level.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "blemish/region/morphology.hpp"

namespace blemish::texture {
namespace {

using kernels::patch_area;
using kernels::patch_side;

template <class Visit>
void for_each_pixel(cv::Mat1f& plane, const Region& region, const Visit& visit) {
  for (const Run& run : region.runs()) {
    std::for_each_n(&plane(run.y, run.begin), run.length(), visit);
  }
}

/// Sets each pixel of a new plane to `function` of those of the others.
template <class Function, class... Planes>
cv::Mat1f combine(const Function& function, const cv::Mat1f& first, const Planes&... others) {
  cv::Mat1f out = make_plane(first.size());
  for (int y = 0; y < out.rows; ++y) {
    [&, width = out.cols](float* row, const auto*... in) {
      for (int x = 0; x < width; ++x) row[x] = function(in[x]...);
    }(out[y], first[y], others[y]...);
  }
  return out;
}

/// The outer two rows and columns of a region. A filter is cut short there, so it no longer cancels
/// a regular pattern.
class Rims {
 public:
  explicit Rims(const Region& region) : area_(static_cast<double>(region.area_px())) {
    for (const cv::Point inwards : {cv::Point{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const Region outer = region - translate(region, inwards);
      rims_.push_back(outer);
      rims_.push_back(translate(outer, inwards) & region);
    }
  }

  /// Scales each rim down until its mean of |value|^power is no more than the whole region's.
  /// The mean is clipped, so a flaw that covers a small part of a rim is not scaled away.
  void calm(cv::Mat1f& plane, int power) const {
    const double usual = cv::norm(plane, power == 1 ? cv::NORM_L1 : cv::NORM_L2SQR) / area_;
    for (const Region& rim : rims_) {
      float mean = std::numeric_limits<float>::infinity();
      for (int pass = 0; pass < 3 && mean > usual; ++pass) {
        float sum = 0;
        for_each_pixel(plane, rim, [&](float value) {
          sum += std::min(power == 1 ? value : value * value, 5 * mean);
        });
        mean = sum / static_cast<float>(std::max<std::int64_t>(rim.area_px(), 1));
      }
      if (mean <= usual) continue;
      const auto gain = static_cast<float>(std::pow(usual / mean, 1.0 / power));
      for_each_pixel(plane, rim, [gain](float& value) { value *= gain; });
    }
  }

  void taper(cv::Mat1f& plane) const {
    for (std::size_t index = 0; index < rims_.size(); ++index) {
      for_each_pixel(plane, rims_[index],
                     [gain = index % 2 == 0 ? 0.25F : 0.7F](float& value) { value *= gain; });
    }
  }

 private:
  double area_;
  std::vector<Region> rims_;
};

using Covariance = cv::Matx<double, patch_area, patch_area>;

/// Of the patches that lie wholly in the region, about zero. A ridge keeps it well conditioned, and
/// grows where there are few patches.
Covariance patch_covariance(const cv::Mat1f& band, const Region& region) {
  constexpr int wanted = 2048;
  const Region centres = erode(region, rectangle({patch_side, patch_side}));
  // An odd step meets every phase of a pattern whose period is a power of two.
  const int row_step = static_cast<int>(centres.area_px() / wanted) | 1;
  std::vector<Run> runs;
  int count = 0;
  for (const Run& run : centres.runs()) {
    if (run.y % row_step != 0) continue;
    runs.push_back(run);
    count += run.length();
  }
  cv::Mat1f patches = recycled({std::max(count, 1), patch_area});
  patches.col(0) = 0;
  for (int index = 0; index < patch_area; ++index) {
    float* out = patches[index];
    for (const Run& run : runs) {
      const int y = run.y + index / patch_side - patch_side / 2;
      out =
          std::copy_n(&band(y, run.begin + index % patch_side - patch_side / 2), run.length(), out);
    }
  }
  Covariance covariance;
  for (int i = 0; i < patch_area; ++i) {
    for (int j = 0; j <= i; ++j) {
      covariance(i, j) = covariance(j, i) = patches.row(i).dot(patches.row(j)) / patches.cols;
    }
  }
  const double variance = cv::norm(band, cv::NORM_L2SQR) / static_cast<double>(region.area_px());
  return covariance + Covariance::eye() * (variance * (0.003 + 4.0 / patches.cols) + 1e-7);
}

std::array<float, 8> correlations_of(const Covariance& covariance) {
  constexpr int centre = patch_area / 2;
  std::array<float, 8> correlations{};
  for (int index = 0; const int step : {1, patch_side - 1, patch_side, patch_side + 1}) {
    for (const int other : {centre + step, centre + 2 * step}) {
      correlations.at(index++) =
          static_cast<float>(covariance(centre, other) / covariance(centre, centre));
    }
  }
  return correlations;
}

/// The inverse of the covariance's lower Cholesky factor: it makes patches white.
Covariance whitening_of(Covariance covariance) {
  cv::Cholesky(covariance.val, sizeof(double) * patch_area, patch_area, nullptr, 0, 0);
  for (int row = 0; row < patch_area; ++row) {
    for (int column = row + 1; column < patch_area; ++column) covariance(row, column) = 0;
  }
  return covariance.inv();
}

/// The matched filter for a dot of 3x3 pixels, scaled to respond with the dot's height.
Taps dot_filter(const Covariance& whitening) {
  constexpr std::array<double, patch_side> profile{0, 0.5, 1, 0.5, 0};
  cv::Matx<double, patch_area, 1> dot;
  for (int index = 0; index < patch_area; ++index) {
    dot(index) = profile[index / patch_side] * profile[index % patch_side];
  }
  const auto weights = whitening.t() * (whitening * dot);
  Taps taps;
  for (int index = 0; index < patch_area; ++index) {
    taps.push_back({{index % patch_side - patch_side / 2, index / patch_side - patch_side / 2},
                    static_cast<float>(weights(index) / weights.dot(dot))});
  }
  return taps;
}

}  // namespace

Level Level::read(const Frame& frame, const Region& surface, const cv::Rect& box,
                  double grey_level) {
  Level level{
      translate(surface & box, -box.tl()), make_plane(box.size()), {}, Smoother{box.size()}};
  level.weight = 0;
  for_each_pixel(level.weight, level.region, [](float& weight) { weight = 1; });

  const cv::Rect seen = box & bounds(frame.grey);
  const auto logarithm = [&](const cv::Mat& pixels) {
    constexpr float pedestal = 0.25;
    cv::Mat1f relative = recycled(box.size());
    if (seen != box) relative = 0;
    pixels.convertTo(relative(seen - box.tl()), CV_32F, 1 / grey_level);
    cv::Mat1f plane = combine(
        [](float value, float weight) {
          return std::max(value, 0.0F) * weight + (1 - weight * (1 - pedestal));
        },
        relative, level.weight);
    cv::log(plane, plane);
    return plane;
  };
  level.channels.push_back(logarithm(frame.grey(seen)));
  if (frame.pixels.channels() == 3) {
    std::array<cv::Mat, 3> colours;
    cv::split(frame.pixels(seen), colours.data());
    const cv::Mat1f green = logarithm(colours[1]);
    const cv::Mat1f red = logarithm(colours[2]);
    level.channels.push_back(combine(std::minus{}, red, green));
    level.channels.push_back(combine([](float b, float g, float r) { return b - (g + r) / 2; },
                                     logarithm(colours[0]), green, red));
  }
  return level;
}

void Level::taper() {
  const Rims rims{region};
  rims.taper(weight);
  for (cv::Mat1f& channel : channels) rims.taper(channel);
}

Level Level::halved() {
  const cv::Size size = weight.size() / 2;
  const auto halve = [&](const cv::Mat1f& plane) {
    cv::Mat1f half = make_plane(size);
    kernels::halve(plane, half);
    return half;
  };
  Level next{shrink(region, 2), halve(weight), {}, Smoother{size}};
  for (const cv::Mat1f& channel : channels) next.channels.push_back(halve(channel));
  return next;
}

Split split(Level& level, bool with_colour) {
  static const Shape surround =
      Shape::separable({1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1});
  const Rims rims{level.region};
  const cv::Mat1f share = combine([](float own, float around) { return own / (around + 1e-12F); },
                                  level.weight, level.smooth(level.weight, surround));
  const auto band_of = [&](const cv::Mat1f& channel) {
    cv::Mat1f band =
        combine([](float own, float around, float part) { return own - around * part; }, channel,
                level.smooth(channel, surround), share);
    rims.calm(band, 2);
    return band;
  };
  const cv::Mat1f band = band_of(level.channels[0]);

  const Region outside = Region{bounds(band)} - level.region;
  const auto confine = [&](cv::Mat1f& plane) {
    for_each_pixel(plane, outside, [](float& value) { value = 0; });
  };
  const auto centred = [&](cv::Mat1f plane) {
    confine(plane);
    const auto mean =
        static_cast<float>(cv::sum(plane)[0] / static_cast<double>(level.region.area_px()));
    for_each_pixel(plane, level.region, [mean](float& value) { value -= mean; });
    return Layer{plane, mean};
  };

  const Covariance covariance = patch_covariance(band, level.region);
  const Covariance whitening = whitening_of(covariance);
  cv::Mat1f dots = make_plane(band.size());
  kernels::sum_taps(band, dot_filter(whitening), dots);
  confine(dots);
  rims.calm(dots, 2);
  cv::Mat1f misfit = make_plane(band.size());
  kernels::patch_norms(band, whitening, misfit);
  confine(misfit);
  rims.calm(misfit, 1);

  Split parts{
      {Layer{band}, centred(combine(std::multiplies{}, band, band)), Layer{dots}, centred(misfit)},
      correlations_of(covariance)};
  for (std::size_t index = 1; with_colour && index < level.channels.size(); ++index) {
    cv::Mat1f colour = band_of(level.channels[index]);
    cv::scaleAdd(band, -colour.dot(band) / (band.dot(band) + 1e-12), colour, colour);
    parts.layers[static_cast<std::size_t>(Source::red) + index - 1].plane = colour;
  }
  return parts;
}

}  // namespace blemish::texture
