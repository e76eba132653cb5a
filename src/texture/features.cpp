#include "blemish/texture/features.hpp"

#include "blemish/texture/fourier.hpp"
#include "blemish/texture/gabor.hpp"
#include "blemish/texture/glcm_maps.hpp"
#include "blemish/texture/haralick.hpp"
#include "blemish/texture/hog.hpp"
#include "blemish/texture/lbp.hpp"
#include "blemish/texture/multifractal.hpp"
#include "blemish/texture/wavelet_features.hpp"

namespace blemish {
namespace {

struct FamilyVectors {
  const cv::Mat& image;
  const Roi& roi;

  Features operator()(const GlcmOptions& own) const { return glcm_features(image, own, roi); }
  Features operator()(const LbpOptions& own) const { return lbp_features(image, own, roi); }
  Features operator()(const WaveletOptions& own) const { return wavelet_features(image, own, roi); }
  Features operator()(const GaborOptions& own) const { return gabor_features(image, own, roi); }
  Features operator()(const HogOptions& own) const { return hog_features(image, own, roi); }
  Features operator()(const FourierOptions& own) const { return fourier_features(image, own, roi); }
  Features operator()(const MultifractalOptions& own) const {
    return multifractal_features(image, own, roi);
  }
};

struct FamilyMaps {
  const cv::Mat& image;
  cv::Size window;
  const Roi& roi;

  FeatureMaps operator()(const GlcmOptions& own) const {
    return glcm_maps(image, window, own, roi);
  }
  FeatureMaps operator()(const LbpOptions& own) const { return lbp_maps(image, window, own, roi); }
  FeatureMaps operator()(const WaveletOptions& own) const {
    return wavelet_maps(image, window, own, roi);
  }
  FeatureMaps operator()(const GaborOptions& own) const {
    return gabor_maps(image, window, own, roi);
  }
  FeatureMaps operator()(const HogOptions& own) const { return hog_maps(image, window, own, roi); }
  FeatureMaps operator()(const FourierOptions& own) const { return fourier_maps(image, own, roi); }
  FeatureMaps operator()(const MultifractalOptions& own) const {
    return multifractal_maps(image, window, own, roi);
  }
};

/// Joins what `compute(family's options)` gives for each chosen family.
template <class Result, class Compute>
Result join_families(FeatureOptions options, const Compute& compute) {
  OptionTable{options}.validate();
  Result all;
  for (int i = 0; options.glcm && i < options.glcm_distances; ++i) {
    all.append(text("glcm.d", 1 << i, "."),
               compute(GlcmOptions{four_directions(1 << i), options.glcm_levels, options.black,
                                   options.white}));
  }
  for (int i = 0; options.lbp && i < options.lbp_radii; ++i) {
    const auto labels = options.lbp_oriented ? LbpLabels::uniform : LbpLabels::rotation_invariant;
    all.append(text("lbp.r", 1 << i, "."),
               compute(LbpOptions{.radius = std::exp2(i), .labels = labels}));
  }
  if (options.wavelets) {
    all.append("wavelet.", compute(WaveletOptions{options.wavelet, options.wavelet_levels}));
  }
  if (options.gabor) {
    GaborOptions bank{.wavelengths_px = {}, .angles = options.gabor_angles};
    for (int i = 0; i < options.gabor_scales; ++i) bank.wavelengths_px.push_back(4 << i);
    all.append("gabor.", compute(bank));
  }
  if (options.hog) all.append("hog.", compute(HogOptions{}));
  if (options.fourier) all.append("fourier.", compute(FourierOptions{}));
  if (options.multifractal) all.append("multifractal.", compute(MultifractalOptions{}));
  require(all.size() > 0, "no family of features is chosen");
  return all;
}

}  // namespace

Features texture_features(const cv::Mat& image, const FeatureOptions& options, const Roi& roi) {
  return join_families<Features>(options, FamilyVectors{image, roi});
}

FeatureMaps texture_maps(const cv::Mat& image, cv::Size window, const FeatureOptions& options,
                         const Roi& roi) {
  return join_families<FeatureMaps>(options, FamilyMaps{image, window, roi});
}

}  // namespace blemish
