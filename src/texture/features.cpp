#include "blemish/texture/features.hpp"

#include "blemish/texture/haralick.hpp"
#include "blemish/texture/lbp.hpp"
#include "blemish/texture/wavelet_features.hpp"

namespace blemish {

Features texture_features(const cv::Mat& image, const FeatureOptions& options, const Roi& roi) {
  FeatureOptions checked = options;
  OptionTable{checked}.validate();
  Features all;
  for (int i = 0; options.glcm && i < options.glcm_distances; ++i) {
    const GlcmOptions glcm{four_directions(1 << i), options.glcm_levels, options.black,
                           options.white};
    all.append(text("glcm.d", 1 << i, "."), glcm_features(image, glcm, roi));
  }
  for (int i = 0; options.lbp && i < options.lbp_radii; ++i) {
    const LbpOptions lbp{
        .radius = std::exp2(i),
        .labels = options.lbp_oriented ? LbpLabels::uniform : LbpLabels::rotation_invariant};
    all.append(text("lbp.r", 1 << i, "."), lbp_features(image, lbp, roi));
  }
  if (options.wavelets) {
    all.append("wavelet.", wavelet_features(image, {options.wavelet, options.wavelet_levels}, roi));
  }
  require(all.size() > 0, "no family of features is chosen");
  return all;
}

}  // namespace blemish
