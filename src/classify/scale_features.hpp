#pragma once

#include <opencv2/core.hpp>

#include "blemish/region/region.hpp"
#include "blemish/texture/named.hpp"

namespace blemish::classify {

/// The finest detail of an image whose mean is about 1: its strength, tails, patterns, direction
/// and evenness. Each feature is shaped so that a straight boundary between classes suits it.
[[nodiscard]] Features scale_features(const cv::Mat1f& image, const Region& region);

}  // namespace blemish::classify
