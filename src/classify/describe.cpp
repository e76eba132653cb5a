#include "blemish/classify/describe.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/region/measure.hpp"
#include "blemish/region/pixels.hpp"
#include "blemish/texture/features.hpp"
#include "blemish/texture/patch.hpp"
#include "classify/scale_features.hpp"
#include "classify/spread.hpp"

namespace blemish {
namespace {

using classify::Spread;

/// The pixels of a region's box, as shares of the region's mean grey level.
struct Swatch {
  cv::Rect box;
  Region region;      ///< Within the box.
  double brightness;  ///< That mean, as a share of the pixel type's range.
  cv::Mat1f grey;     ///< Continued smoothly outside the region.
  cv::Mat1f red;      ///< Red minus green; zero for a grey frame.
  cv::Mat1f yellow;   ///< Green minus blue.

  Swatch(const Frame& frame, const Region& within) {
    const detail::Patch patch{frame.grey, within};
    box = patch.box;
    region = patch.region;
    const int depth = frame.grey.depth();
    const double range = depth == CV_32F ? 1 : std::exp2(depth == CV_8U ? 8 : 16) - 1;
    const double level = std::max(mean_grey(patch.image, region), 1e-5 * range);
    brightness = level / range;
    patch.filled().convertTo(grey, CV_32F, 1 / level);
    std::vector<cv::Mat1f> bgr{grey, grey, grey};
    if (frame.pixels.channels() > 1) {
      cv::Mat scaled;
      frame.pixels(box).convertTo(scaled, CV_32F, 1 / level);
      bgr.clear();
      cv::split(scaled, bgr);
    }
    red = bgr[2] - bgr[1];
    yellow = bgr[1] - bgr[0];
  }
};

Features tone_features(const cv::Mat1f& map, const Region& region) {
  Spread tone{map, region};
  Features features = tone.quantiles({500, 250, 750, 20, 980});
  for (float& value : features.values) value = std::asinh(10 * value);
  features.add("deviation", std::log(tone.deviation));
  features.add("skew", std::asinh(tone.skewness));
  features.add("kurtosis", std::log1p(tone.kurtosis));
  return features;
}

/// The library's features, on grey levels that span the region's own range.
Features classic_features(const Swatch& swatch) {
  const Spread tone{swatch.grey, swatch.region};
  Features features = texture_features(swatch.grey,
                                       {.glcm_distances = 1,
                                        .black = tone.mean - 3 * tone.deviation,
                                        .white = tone.mean + 3 * tone.deviation,
                                        .lbp_radii = 2},
                                       swatch.region);
  for (std::size_t index = 0; index < features.size(); ++index) {
    const std::string& name = features.names[index];
    float& value = features.values[index];
    if (name.starts_with("lbp")) value = std::sqrt(value);
    if (name.starts_with("wavelet")) value = std::log(value + classify::faint);
    if (name.starts_with("glcm")) value = std::asinh(value);
  }
  return features;
}

Features describe_swatch(const Swatch& swatch) {
  constexpr int scales = 4;
  Features features;
  features.add("brightness", std::log(swatch.brightness));
  features.append("grey.", tone_features(swatch.grey - 1, swatch.region));
  features.append("red.", tone_features(swatch.red, swatch.region));
  features.append("yellow.", tone_features(swatch.yellow, swatch.region));
  cv::Mat1f image = swatch.grey;
  Region region = swatch.region;
  float finer_contrast = 0;
  for (int scale = 0; scale < scales; ++scale) {
    Features own = classify::scale_features(image, region);
    if (scale > 0) own.add("growth", own["contrast"] - finer_contrast);
    finer_contrast = own["contrast"];
    features.append(text("scale", 1 << scale, '.'), own);
    cv::Mat1f half;
    cv::pyrDown(image, half);
    image = half;
    region = shrink(region, 2);
  }
  features.append("", classic_features(swatch));
  return features;
}

Features shape_features(const Frame& frame, const Region& candidate, const Region& around) {
  const Measures measures = measure(candidate);
  const Region rim = boundary(candidate);
  const auto area = static_cast<double>(measures.area_px);
  const auto share = [](const Region& some, const Region& all) {
    return static_cast<double>(some.area_px()) / static_cast<double>(all.area_px());
  };
  Features features;
  features.add("area", std::log(area));
  features.add("length", std::log(measures.length_mm));
  features.add("width", std::log(measures.width_mm));
  features.add("thickness", std::log(measures.thickness_mm()));
  features.add("elongation", std::log(measures.elongation));
  features.add("fill", area / (measures.length_mm * measures.width_mm));
  features.add("rim", share(rim, candidate));
  features.add("upright", std::log(1.0 * measures.box.height / measures.box.width));
  features.add("off_part", std::sqrt(share(around - frame.part.region, around)));
  return features;
}

/// How the candidate's values differ from those around it.
Features difference_features(const cv::Mat1f& map, const Region& candidate, const Region& ring) {
  Spread inside{map, candidate};
  const Spread outside{map, ring};
  Features features = inside.quantiles({500, 100, 900, 0, 1000});
  for (float& value : features.values) {
    value = std::asinh((value - outside.mean) / outside.deviation);
  }
  features.add("shift", std::asinh(20 * (inside.mean - outside.mean)));
  features.add("roughness", std::log(inside.deviation / outside.deviation));
  return features;
}

}  // namespace

Features describe_surface(const Frame& frame, const Region& region) {
  return describe_swatch({frame, region});
}

Features describe_candidate(const Frame& frame, const Region& candidate) {
  constexpr int margin = 8;
  const Region seen = candidate & bounds(frame.grey);
  require(!seen.empty(), "the candidate holds no pixel of the frame");
  const Region around = dilate(seen, rectangle({2 * margin + 1, 2 * margin + 1}));
  const Swatch swatch{frame, (around & frame.part.region) | seen};
  const Region inside = translate(seen, -swatch.box.tl());
  Region ring = swatch.region - inside;
  if (ring.empty()) ring = inside;

  Features features = describe_swatch(swatch);
  features.append("shape.", shape_features(frame, seen, around));
  features.append("difference.grey.", difference_features(swatch.grey, inside, ring));
  features.append("difference.red.", difference_features(swatch.red, inside, ring));
  features.append("difference.yellow.", difference_features(swatch.yellow, inside, ring));
  return features;
}

}  // namespace blemish
