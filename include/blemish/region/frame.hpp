#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "blemish/core/pitch.hpp"
#include "blemish/region/region.hpp"

namespace blemish {

/// A place where the conveyor shows inside the ideal outline of a part.
struct Notch {
  Region region;
  double depth_px = 0;  ///< Its greatest distance from the outline.
  bool at_corner = false;
};

/// Where the part lies in an image.
struct Part {
  Region region;  ///< Inside the ideal outline, so notches included.
  bool on_conveyor = false;
  std::vector<Notch> notches{};
  std::vector<cv::Point2d> corners{};  ///< Those of the ideal outline that are in view.
  double roughness_px = 0;  ///< How far a sound edge strays from the outline (one sigma).
};

/// What each step of an inspection works on. It borrows its pixels.
struct Frame {
  cv::Mat pixels;  ///< Grey or BGR; 8-bit, 16-bit or float.
  cv::Mat grey;    ///< The luma of `pixels`, of the same depth.
  Part part;
  Pitch pitch{};
  cv::Point2l origin{};   ///< Where the top left pixel lies on the roll.
  cv::Mat reference{};    ///< An image of a sound part, for the steps that compare with one.
  cv::Mat uncorrected{};  ///< The image as it was given, before any flat field.
};

}  // namespace blemish
