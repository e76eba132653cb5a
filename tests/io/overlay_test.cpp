#include "blemish/io/overlay.hpp"

#include "support/catch.hpp"

namespace blemish {
namespace {

TEST_CASE("a defect that fills the frame still shows in the overlay") {
  const cv::Mat1b image(64, 64, 128);
  const Report report{.defects = {{"defect", Region{cv::Rect{0, 0, 64, 64}}}}};
  const cv::Mat3b overlay = draw_overlay(image, report);
  CHECK(overlay(32, 63) == cv::Vec3b{40, 40, 255});
  CHECK(overlay(32, 32) == cv::Vec3b::all(128));
}

}  // namespace
}  // namespace blemish
