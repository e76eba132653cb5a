#include <memory>
#include <opencv2/imgproc.hpp>

#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/synth/tile.hpp"
#include "harness.hpp"

namespace bench {
namespace {

/// A whole inspection of a tile on a conveyor, beside a conversion whose float input is ready and
/// whose output is reused.
Stage shade_stage(const std::string& name, blemish::Print print) {
  return {"grade_" + name,
          "cvtColor to float Lab alone",
          [print](const cv::Mat& input) {
            const cv::Size size = input.size() * 4 / 5;
            const auto tile = [&](std::uint64_t seed, double lighter) {
              const cv::Mat3f face =
                  blemish::generate_face({.seed = seed, .size = size, .print = print});
              return blemish::photograph(face + cv::Scalar{lighter},
                                         {.seed = seed, .on_conveyor = true});
            };
            const blemish::Sample master{
                "master", "good", [image = tile(1, 0)] { return blemish::MarkedImage{image}; }};
            const blemish::Inspector inspector{
                blemish::teach({master}, {.method = blemish::Method::shade})};
            const cv::Mat image = tile(2, 1.7);
            cv::Mat floats;
            image.convertTo(floats, CV_32F, 1.0 / 255);
            const auto report = std::make_shared<blemish::Report>();
            const auto lab = std::make_shared<cv::Mat>();
            return Contest{[=] { *report = inspector.inspect(image); },
                           [=] { cv::cvtColor(floats, *lab, cv::COLOR_BGR2Lab); },
                           [=] { return report->label == "slight"; }};
          },
          {"tile", "awkward"}};
}

const Registration shades{{shade_stage("plain", blemish::Print::plain),
                           shade_stage("three_inks", blemish::Print::three_inks)}};

}  // namespace
}  // namespace bench
