#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "blemish/color/convert.hpp"
#include "blemish/core/statistics.hpp"
#include "blemish/correct/flat_field.hpp"
#include "correct/channels.hpp"

namespace blemish {
namespace {

void add_rows(const cv::Mat& image, std::vector<cv::Mat>& rows) {
  for (int y = 0; y < image.rows; ++y) rows.push_back(image.row(y));
}

/// The samples of every place: whole frames, or each row of a line-scan camera's.
std::vector<cv::Mat> exposures_of(const std::vector<cv::Mat>& frames, const cv::Mat& first_white,
                                  int channels, Sensor sensor) {
  std::vector<cv::Mat> exposures;
  for (const cv::Mat& frame : frames) {
    validate_image(frame);
    require(frame.channels() == 1 || frame.channels() == 3, "a frame has ", frame.channels(),
            " channels; use grey or BGR");
    require(frame.cols == first_white.cols &&
                (sensor == Sensor::line || frame.rows == first_white.rows),
            "the dark and white frames must have one size, but there are ", first_white.cols, "x",
            first_white.rows, " and ", frame.cols, "x", frame.rows);
    require(frame.depth() == first_white.depth(),
            "the dark and white frames must have one pixel type");
    require(cv::checkRange(frame), "a dark or white frame holds a NaN or an infinity");
    const cv::Mat whole = with_channels(frame, channels);
    if (sensor == Sensor::area) {
      exposures.push_back(whole);
    } else {
      add_rows(whole, exposures);
    }
  }
  return exposures;
}

/// The mean of the values near their median. It reorders them, and overwrites `distances`.
float mean_near_median(std::vector<float>& values, std::vector<float>& distances,
                       float least_reach) {
  const float middle = quantile(values, 0.5);
  std::ranges::transform(values, distances.begin(),
                         [=](float value) { return std::abs(value - middle); });
  const float reach = std::max(6 * quantile(distances, 0.5), least_reach);  // Four sigma.
  double sum = 0;
  int count = 0;
  for (const float value : values) {
    if (std::abs(value - middle) > reach) continue;
    sum += value;
    ++count;
  }
  return static_cast<float>(sum / count);
}

/// `mean_near_median` at every place, as floats.
cv::Mat usual_values(const std::vector<cv::Mat>& exposures, float least_reach) {
  const cv::Mat& first = exposures.front();
  cv::Mat usual(first.size(), CV_32FC(first.channels()));
  visit_pixel_type(first, [&]<class Pixel>(Pixel) {
    parallel_for(first.rows, [&](int y) {
      std::vector<float> values(exposures.size());
      std::vector<float> distances(exposures.size());
      for (int x = 0; x < first.cols * first.channels(); ++x) {
        std::ranges::transform(exposures, values.begin(),
                               [&](const cv::Mat& exposure) { return exposure.ptr<Pixel>(y)[x]; });
        usual.ptr<float>(y)[x] = mean_near_median(values, distances, least_reach);
      }
    });
  });
  return usual;
}

/// For each channel, the usual linear light at every place.
std::vector<cv::Mat> usual_light(const std::vector<cv::Mat>& exposures, const ColorSpace& space) {
  // The deviation of a few frames can be zero by chance, and noise must not be taken for specks.
  const double least_reach = 0.02 * full_scale(exposures[0].depth(), space);
  return channel_planes(to_linear(usual_values(exposures, least_reach), space));
}

/// What a plane would be without specks, dead pixels and noise: a median of 5x5 block means.
cv::Mat1f surroundings_of(const cv::Mat1f& plane) {
  const int block = plane.rows == 1 ? 4 : std::max(4, plane.cols / 256);
  const cv::Size blocks{std::max(plane.cols / block, 1), std::max(plane.rows / block, 1)};
  cv::Mat1f smooth;
  cv::resize(plane, smooth, blocks, 0, 0, cv::INTER_AREA);
  cv::medianBlur(smooth, smooth, 5);
  cv::resize(smooth, smooth, plane.size());
  return smooth;
}

/// Paints over specks on the target that stayed in place, and returns them. Single pixels, and
/// whole columns, are the sensor's own.
cv::Mat1b remove_still_specks(cv::Mat1f& response, const cv::Mat1f& surroundings) {
  std::vector<cv::Mat> rows;
  add_rows(response / surroundings, rows);
  const cv::Mat1f expected =
      surroundings.mul(cv::repeat(usual_values(rows, 0.02F), response.rows, 1));
  cv::Mat1b specks = cv::abs(response - expected) > 0.04 * surroundings;
  cv::erode(specks, specks, cv::Mat1b::ones(2, 2));
  cv::dilate(specks, specks, cv::Mat1b::ones(6, 6), {2, 2});  // To their size, and a rim of two.
  expected.copyTo(response, specks);
  return specks;
}

/// The gains of one channel, in fixed point.
cv::Mat channel_gains(const cv::Mat1f& white, const cv::Mat1f& dark,
                      const FlatFieldOptions& options) {
  // Noise is cut off before its mean reaches full scale.
  const double ceiling = to_linear(0.98, options.encoding);
  require(cv::norm(surroundings_of(white), cv::NORM_INF) < ceiling,
          "the white frames are clipped; expose them to about 80% of full scale");
  cv::Mat1f response = white - dark;
  const cv::Mat1f surroundings = surroundings_of(response);
  double dimmest = 0;
  double brightest = 0;
  cv::Point place;
  cv::minMaxLoc(surroundings, &dimmest, &brightest, &place);
  require(brightest >= to_linear(0.1, options.encoding),
          "the white frames are too dark, or no brighter than the dark ones");
  const double level = options.white_level.value_or(brightest);
  constexpr double most_gain = 65535 / kernels::unit_gain;
  require(dimmest * most_gain >= level,
          fmt::format("the white frames have {:.0f}% of the light at ({}, {}), and need 13%; the "
                      "target must fill the view",
                      100 * std::max(dimmest, 0.0) / level, place.x, place.y));

  const cv::Mat1b specks = remove_still_specks(response, surroundings);
  cv::Mat gains;
  cv::divide(level * kernels::unit_gain, response, gains);
  gains.setTo(0, (response < 0.5 * surroundings) | (response * most_gain < level) |
                     ((white >= ceiling) & ~specks));
  gains.convertTo(gains, CV_16U);
  return gains;
}

}  // namespace

FlatField FlatField::fit(const std::vector<cv::Mat>& white, const std::vector<cv::Mat>& dark,
                         const FlatFieldOptions& options) {
  require(!white.empty(), "a flat field needs at least one white frame");
  const double level = options.white_level.value_or(1);
  require(level >= 0.01 && level <= 1, "white_level must be from 0.01 to 1, but is ", level);
  const auto is_color = [](const cv::Mat& frame) { return frame.channels() == 3; };
  const int channels =
      std::ranges::any_of(white, is_color) || std::ranges::any_of(dark, is_color) ? 3 : 1;
  const std::vector<cv::Mat> lit = exposures_of(white, white[0], channels, options.sensor);
  const std::vector<cv::Mat> capped = exposures_of(dark, white[0], channels, options.sensor);

  double ceiling = 0;
  for (const cv::Mat& frame : white) ceiling = std::max(ceiling, sensor_ceiling(frame));
  const ColorSpace space{.encoding = options.encoding,
                         .full_scale = options.full_scale.value_or(ceiling)};
  const std::vector<cv::Mat> whites = usual_light(lit, space);
  const std::vector<cv::Mat> darks =
      capped.empty() ? std::vector<cv::Mat>(channels, cv::Mat1f(whites[0].size(), 0.0F))
                     : usual_light(capped, space);
  std::vector<cv::Mat> gains(channels);
  for (int channel = 0; channel < channels; ++channel) {
    gains[channel] = channel_gains(whites[channel], darks[channel], options);
  }

  cv::Mat gain;
  cv::Mat offset;
  cv::merge(gains, gain);
  cv::merge(darks, offset);
  offset.convertTo(offset, CV_16U, kernels::unit_dark);
  return {offset, gain, space};
}

}  // namespace blemish
