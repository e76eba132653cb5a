#include <memory>
#include <opencv2/imgproc.hpp>

#include "blemish/detect/texture.hpp"
#include "blemish/inspect/prepare.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/synth/fabric.hpp"
#include "harness.hpp"

namespace bench {
namespace {

/// The blur is a yardstick, not a peer: one over the ratio is the detector's cost in blurs. Both
/// run on fabric of the input's size, with one hole that must be found.
Stage texture_detector_stage(const std::string& speed) {
  return {"texture_detector_" + speed,
          "31x31 blur, as a yardstick",
          [speed](const cv::Mat& input) {
            blemish::TeachOptions options{.method = blemish::Method::texture};
            options.start = blemish::start_for(options.method);
            options.start.set("texture.speed", speed);
            const blemish::Recipe recipe = blemish::teach(blemish::generate_fabrics(16), options);
            const auto detector = blemish::TextureDetector::load(recipe.detectors.front());

            const cv::Point hole = cv::Point{input.size()} / 2;
            const blemish::Frame frame = blemish::make_frame(
                blemish::generate_fabric(
                    {.seed = 100, .size = input.size(), .defects = {{.centre = hole}}})
                    .image);
            const auto found = std::make_shared<blemish::Detection>();
            const auto blurred = std::make_shared<cv::Mat>();
            return Contest{
                [=, limit = recipe.options.limit] { *found = detector.detect(frame, {limit}); },
                [=] {
                  cv::blur(frame.grey, *blurred, {31, 31});
                },
                [=] {
                  return std::ranges::any_of(found->candidates, [&](const auto& candidate) {
                    return candidate.region.contains(hole);
                  });
                }};
          },
          {"awkward"}};
}

const Registration texture_detectors{
    {texture_detector_stage("full"), texture_detector_stage("fast")}};

}  // namespace
}  // namespace bench
