#pragma once

#include <variant>

#include "blemish/color/convert.hpp"

// The formulas of color/delta_e.hpp at every pixel of a float L*a*b* image. Away from a formula's
// jumps, maps are within 0.001 of double precision. A NaN gives a NaN.

namespace blemish {

/// What a sample is compared with: an L*a*b* image of its size, or one colour.
using LabReference = std::variant<Lab, cv::Mat>;

namespace detail {

template <class Kernel, class... Options>
[[nodiscard]] cv::Mat1f difference_map(const LabReference& reference, const cv::Mat& sample,
                                       const Kernel& kernel, const Options&... options) {
  validate_color(sample);
  const Lab* const color = std::get_if<Lab>(&reference);
  const cv::Mat against =
      color ? cv::Mat(1, sample.cols, CV_32FC3, cv::Scalar{color->l, color->a, color->b})
            : std::get<cv::Mat>(reference);
  require(sample.type() == CV_32FC3 && against.type() == CV_32FC3,
          "reference and sample must be float L*a*b* images, as to_lab gives them");
  require(color || against.size() == sample.size(), "reference is ", against.cols, "x",
          against.rows, ", but sample is ", sample.cols, "x", sample.rows);
  cv::Mat1f map(sample.size());
  for_each_stretch(sample, [&](const cv::Rect& stretch, float*) {
    const auto [x, y, width, height] = stretch;
    kernel({against.ptr<float>(color ? 0 : y, x), sample.ptr<float>(y, x), width}, options...,
           &map(y, x));
  });
  return map;
}

}  // namespace detail

[[nodiscard]] inline cv::Mat1f delta_e_76(const LabReference& reference, const cv::Mat& sample) {
  return detail::difference_map(reference, sample, kernels::distance_76);
}

[[nodiscard]] inline cv::Mat1f delta_e_94(const LabReference& reference, const cv::Mat& sample,
                                          const DeltaE94Options& options = {}) {
  return detail::difference_map(reference, sample, kernels::distance_94, options);
}

[[nodiscard]] inline cv::Mat1f delta_e_cmc(const LabReference& reference, const cv::Mat& sample,
                                           const CmcOptions& options = {}) {
  return detail::difference_map(reference, sample, kernels::distance_cmc, options);
}

[[nodiscard]] inline cv::Mat1f delta_e_2000(const LabReference& reference, const cv::Mat& sample,
                                            const DeltaE2000Options& options = {}) {
  return detail::difference_map(reference, sample, kernels::distance_2000, options);
}

}  // namespace blemish
