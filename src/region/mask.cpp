#include "blemish/region/mask.hpp"

#include "blemish/core/image.hpp"

namespace blemish {

Region from_mask(const cv::Mat& mask) {
  validate_grey(mask);
  const cv::Mat set = mask != 0;
  std::vector<Run> runs;
  for (int y = 0; y < set.rows; ++y) {
    for (int x = 0; x < set.cols; ++x) {
      if (set.at<std::uint8_t>(y, x) != 0) runs.push_back({y, x, x + 1});
    }
  }
  return Region{std::move(runs)};
}

}  // namespace blemish
