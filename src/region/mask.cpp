#include "blemish/region/mask.hpp"

#include "blemish/segment/global_threshold.hpp"

namespace blemish {

Region from_mask(const cv::Mat& mask) {
  return dual_threshold(mask.type() == CV_8U || mask.empty() ? mask : mask != 0, {.min = 1});
}

}  // namespace blemish
