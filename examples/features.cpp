// Describes a cloth by texture features, then finds a patch that was woven the other way.

#include <blemish/texture/features.hpp>
#include <blemish/texture/gabor.hpp>
#include <blemish/texture/tensor.hpp>
#include <iostream>

namespace {

/// Upright ribs eight pixels apart, turned sideways in `flaw`, under noise.
cv::Mat1b weave(const cv::Rect& flaw) {
  cv::Mat1b cloth(200, 300);
  cv::RNG random{1};
  for (int y = 0; y < cloth.rows; ++y) {
    for (int x = 0; x < cloth.cols; ++x) {
      const int across = flaw.contains(cv::Point{x, y}) ? y : x;
      cloth(y, x) = 120 + 30 * std::sin(across * CV_PI / 4) + random.gaussian(8);
    }
  }
  return cloth;
}

}  // namespace

int main() try {
  const cv::Rect flaw{190, 60, 32, 32};
  const cv::Mat1b cloth = weave(flaw);

  // One vector for the whole image, and one for a region.
  const blemish::FeatureOptions options{.gabor = true};
  const blemish::Features whole = blemish::texture_features(cloth, options);
  const blemish::Features patch = blemish::texture_features(cloth, options, flaw);
  for (const char* name : {"glcm.d1.contrast.mean", "wavelet.level2.horizontal.rms",
                           "gabor.wavelength8.angle90.energy"}) {
    std::cout << name << ": " << whole[name] << " overall, " << patch[name] << " in the flaw\n";
  }

  // One vector for each pixel, as maps or as a tensor.
  const blemish::FeatureMaps maps = blemish::gabor_maps(cloth, {15, 15}, {{8}, 4});
  cv::Point found;
  cv::minMaxLoc(maps["wavelength8.angle90.energy"], nullptr, nullptr, nullptr, &found);
  const xt::xtensor<float, 3> stack = blemish::to_tensor(maps.values);
  const auto energies = xt::view(stack, xt::all(), found.y, found.x);
  const auto strongest = std::max_element(energies.begin(), energies.end()) - energies.begin();
  std::cout << "at " << found << " the strongest filter is " << maps.names[strongest] << '\n';

  return flaw.contains(found) && maps.names[strongest] == "wavelength8.angle90.energy" ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 2;
}
