#include "blemish/correct/flat_field.hpp"

#include "blemish/color/convert.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/region/mask.hpp"
#include "correct/channels.hpp"

namespace blemish {
namespace {

/// Replaces a run of row `y` by a straight line between its neighbours.
template <class Pixel>
void bridge_run(cv::Mat& image, const Run& run, int y) {
  const int left = run.begin > 0 ? run.begin - 1 : run.end;
  const int right = run.end < image.cols ? run.end : left;
  for (int x = run.begin; x < run.end; ++x) {
    const double along = (x - run.begin + 1.0) / (run.length() + 1);
    for (int channel = 0; channel < image.channels(); ++channel) {
      image.ptr<Pixel>(y, x)[channel] =
          cv::saturate_cast<Pixel>((1 - along) * image.ptr<Pixel>(y, left)[channel] +
                                   along * image.ptr<Pixel>(y, right)[channel]);
    }
  }
}

void bridge_dead_pixels(cv::Mat& image, const Region& dead, bool in_every_row) {
  visit_pixel_type(image, [&]<class Pixel>(Pixel) {
    if (!in_every_row) {
      for (const Run& run : dead.runs()) bridge_run<Pixel>(image, run, run.y);
      return;
    }
    for (int y = 0; y < image.rows; ++y) {
      for (const Run& run : dead.runs()) bridge_run<Pixel>(image, run, y);
    }
  });
}

}  // namespace

FlatField::FlatField(cv::Mat dark, cv::Mat gain, const ColorSpace& space)
    : dark_(std::move(dark)), gain_(std::move(gain)), space_(space) {
  validate_image(gain_);
  require((gain_.type() == CV_16UC1 || gain_.type() == CV_16UC3) && dark_.type() == gain_.type() &&
              dark_.dims == 2 && dark_.size() == gain_.size() && space_.full_scale.has_value(),
          "a flat field needs 16-bit dark and gain arrays of one shape, and a full scale");
  for (const cv::Mat& plane : channel_planes(gain_)) dead_ = dead_ | from_mask(plane == 0);
  for (const Run& run : dead_.runs()) {
    // Whatever lay under a wider gap would be painted over.
    require(run.length() <= 8 && run.length() < gain_.cols, "pixels ", run.begin, " to ",
            run.end - 1, " of row ", run.y,
            " are dead or covered; at most 8 side by side can be filled");
  }
}

cv::Mat FlatField::apply(const cv::Mat& image) const {
  validate_image(image);
  require(image.channels() == 1 || image.channels() == 3, "image has ", image.channels(),
          " channels; use grey or BGR");
  const bool by_column = gain_.rows == 1;
  require<Uninspectable>(image.cols == gain_.cols && (by_column || image.rows == gain_.rows),
                         "the image is ", image.cols, "x", image.rows,
                         ", but the flat field is for ", gain_.cols,
                         by_column ? " columns" : text("x", gain_.rows));
  const kernels::Transfer curve = detail::transfer(image.depth(), space_);
  require<Uninspectable>(
      image.depth() == CV_32F || (image.depth() == CV_8U) == (curve.full_scale <= 255),
      "the image has ", 8 * image.elemSize1(), " bits, but the flat field is for values up to ",
      curve.full_scale);

  const int channels = std::max(image.channels(), gain_.channels());
  const cv::Mat in = with_channels(image, channels);
  const cv::Mat darks = with_channels(dark_, channels);
  const cv::Mat gains = with_channels(gain_, channels);
  const auto clipped = static_cast<float>(to_linear(clipping_level, space_.encoding));
  cv::Mat out(in.size(), in.type());
  detail::for_each_stretch(in, [&](const cv::Rect& stretch, float* light) {
    const int y = by_column ? 0 : stretch.y;
    kernels::decode(in, stretch, curve, light);
    kernels::flatten_light(light, stretch.width * channels, darks.ptr<std::uint16_t>(y, stretch.x),
                           gains.ptr<std::uint16_t>(y, stretch.x), clipped);
    kernels::encode(light, curve, out, stretch);
  });
  bridge_dead_pixels(out, dead_, by_column);
  return out;
}

std::vector<int> FlatField::dead_columns() const {
  std::vector<int> counts(gain_.cols);
  for (const Run& run : dead_.runs()) {
    for (int x = run.begin; x < run.end; ++x) ++counts[x];
  }
  std::vector<int> columns;
  for (int x = 0; x < gain_.cols; ++x) {
    if (2 * counts[x] > gain_.rows) columns.push_back(x);
  }
  return columns;
}

double FlatField::largest_gain() const {
  return cv::norm(gain_, cv::NORM_INF) / kernels::unit_gain;
}

}  // namespace blemish
