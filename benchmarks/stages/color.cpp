#include <memory>
#include <opencv2/imgproc.hpp>

#include "blemish/color/convert.hpp"
#include "blemish/correct/flat_field.hpp"
#include "harness.hpp"

namespace bench {
namespace {

/// The input, tinted, with noise in each channel.
cv::Mat tinted(const cv::Mat& grey) {
  cv::Mat bgr;
  cv::merge(std::vector<cv::Mat>{0.7 * grey, 0.9 * grey, grey}, bgr);
  cv::Mat noise(bgr.size(), bgr.type());
  cv::RNG{1}.fill(noise, cv::RNG::UNIFORM, 0, 4);
  return bgr + noise;
}

/// OpenCV interpolates in a table, so the two agree only within its error.
Contest lab_contest(const cv::Mat& grey, int depth) {
  const double scale = blemish::full_scale(depth, {});
  cv::Mat bgr;
  tinted(grey).convertTo(bgr, depth, scale / 255);
  const auto out = std::make_shared<std::array<cv::Mat3f, 3>>();
  return {[=] { blemish::to_lab(bgr, (*out)[0]); },
          [=] {
            if (depth != CV_32F) bgr.convertTo((*out)[2], CV_32F, 1 / scale);
            cv::cvtColor(depth == CV_32F ? bgr : (*out)[2], (*out)[1], cv::COLOR_BGR2Lab);
          },
          [=] { return cv::norm((*out)[0], (*out)[1], cv::NORM_INF) < 0.6; }};
}

/// Linear pixels, for which OpenCV needs two calls. It keeps no clipped pixel clipped.
Contest flat_field_contest(const cv::Mat& grey) {
  const cv::Mat1b white(grey.size());
  for (int x = 0; x < white.cols; ++x) white.col(x) = 210 - 40.0 * x / white.cols;
  const cv::Mat1b dark(grey.size(), 4);
  const cv::Mat image = cv::min(grey, 250);
  const auto field =
      blemish::FlatField::fit({white}, {dark}, {.encoding = blemish::Encoding::linear});
  cv::Mat gain;
  field.gain().convertTo(gain, CV_32F, 1 / blemish::kernels::unit_gain);
  const auto out = std::make_shared<std::array<cv::Mat, 3>>();
  return {[=] { (*out)[0] = field.apply(image); },
          [=] {
            cv::subtract(image, dark, (*out)[2]);
            cv::multiply((*out)[2], gain, (*out)[1], 1, CV_8U);
          },
          [=] { return cv::norm((*out)[0], (*out)[1], cv::NORM_INF) <= 1; }};
}

Stage lab_stage(const std::string& bits, int depth) {
  return {"lab_" + bits,
          depth == CV_32F ? "cvtColor" : "convertTo, cvtColor",
          [=](const cv::Mat& grey) { return lab_contest(grey, depth); },
          {"large", "awkward", "crop"}};
}

const Registration colors{{
    lab_stage("8u", CV_8U),
    lab_stage("16u", CV_16U),
    lab_stage("32f", CV_32F),
    {"flat_field", "subtract, multiply", flat_field_contest, {"large", "awkward", "crop"}},
}};

}  // namespace
}  // namespace bench
