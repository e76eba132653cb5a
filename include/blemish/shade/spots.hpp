#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "blemish/color/delta_e.hpp"
#include "blemish/region/region.hpp"

// A colour spot is a place whose colour the masters have nowhere. `detail` is that of `Appearance`.

namespace blemish {

/// The colours that masters show: at most 256, with none of theirs far from all of these.
using Gamut = std::vector<cv::Vec3f>;

/// Adds the colours of a master.
void widen_gamut(Gamut& gamut, const cv::Mat3f& detail, const Region& face);

/// Delta E00 from each cell, blurred with its neighbours, to the nearest colour of the gamut. It is
/// zero outside the face.
[[nodiscard]] cv::Mat1f spot_map(const Gamut& gamut, const cv::Mat3f& detail, const Region& face,
                                 const DeltaE2000Options& options = {});

}  // namespace blemish
