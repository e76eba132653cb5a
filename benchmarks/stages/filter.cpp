#include <memory>
#include <opencv2/imgproc.hpp>

#include "blemish/filter/illuminate.hpp"
#include "blemish/filter/mean.hpp"
#include "harness.hpp"

namespace bench {
namespace {

constexpr int isolated = cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED;

using Filter = std::function<void(const cv::Mat& image, cv::Mat& out, cv::Mat& spare)>;

/// Both sides reuse their output. They may differ by the peer's rounding.
Stage filter_stage(std::string name, std::string peer_name, int depth, const Filter& ours,
                   const Filter& peer) {
  return {std::move(name),
          std::move(peer_name),
          [=](const cv::Mat& grey) {
            cv::Mat image = grey;
            if (depth != CV_8U) grey.convertTo(image, depth, 16);
            const auto out = std::make_shared<std::array<cv::Mat, 3>>();
            return Contest{[=] { ours(image, (*out)[0], (*out)[2]); },
                           [=] { peer(image, (*out)[1], (*out)[2]); },
                           [=] { return cv::norm((*out)[0], (*out)[1], cv::NORM_INF) <= 1; }};
          },
          {"large", "awkward", "crop"}};
}

Stage mean_stage(const std::string& bits, int depth, int side) {
  const cv::Size window{side, side};
  return filter_stage(
      "mean" + std::to_string(side) + "_" + bits, "blur", depth,
      [=](const cv::Mat& in, cv::Mat& out, cv::Mat&) { blemish::mean(in, out, {window}); },
      [=](const cv::Mat& in, cv::Mat& out, cv::Mat&) {
        cv::blur(in, out, window, {-1, -1}, isolated);
      });
}

const Registration filters{{
    mean_stage("8u", CV_8U, 3),
    mean_stage("8u", CV_8U, 7),
    mean_stage("8u", CV_8U, 31),
    mean_stage("16u", CV_16U, 31),
    mean_stage("32f", CV_32F, 31),
    filter_stage(
        "emphasize", "blur, addWeighted", CV_8U,
        [](const cv::Mat& in, cv::Mat& out, cv::Mat&) { blemish::emphasize(in, out); },
        [](const cv::Mat& in, cv::Mat& out, cv::Mat& mean) {
          cv::blur(in, mean, {7, 7}, {-1, -1}, isolated);
          cv::addWeighted(in, 1.3, mean, -0.3, 0, out);
        }),
    filter_stage(
        "illuminate", "blur, addWeighted", CV_8U,
        [](const cv::Mat& in, cv::Mat& out, cv::Mat&) { blemish::illuminate(in, out); },
        [](const cv::Mat& in, cv::Mat& out, cv::Mat& mean) {
          cv::blur(in, mean, {101, 101}, {-1, -1}, isolated);
          cv::addWeighted(in, 1, mean, -0.7, 0.7 * 127, out);
        }),
}};

}  // namespace
}  // namespace bench
