// Lets texture.py call the texture features through ctypes, so that they run beside their Python
// peers in one process and on the same buffer.

#include <cstdio>
#include <map>

#include "blemish/texture/gabor.hpp"
#include "blemish/texture/haralick.hpp"
#include "blemish/texture/hog.hpp"
#include "blemish/texture/lbp.hpp"
#include "blemish/texture/wavelet.hpp"

namespace {

using Arrays = std::vector<cv::Mat>;

Arrays haralick_table(const cv::Mat& image, int levels, int /*unused*/) {
  cv::Mat1d table;
  for (const blemish::Haralick& one : blemish::haralick(image, {.levels = levels})) {
    for (const auto& field : blemish::haralick_fields) table.push_back(one.*field.value);
  }
  return {table};
}

Arrays matrices(const cv::Mat& image, int levels, int /*unused*/) {
  const std::vector<cv::Mat1i> counts = blemish::cooccurrence(image, {.levels = levels});
  return {counts.begin(), counts.end()};
}

/// In the order of PyWavelets: the approximation, and then the details from coarse to fine.
template <auto Transform>
Arrays bands(const cv::Mat& image, int wavelet, int levels) {
  const blemish::WaveletBands all =
      Transform(image, {static_cast<blemish::Wavelet>(wavelet), levels});
  Arrays arrays{all.approximation};
  for (int i = levels - 1; i >= 0; --i) {
    const auto& [horizontal, vertical, diagonal] = all.levels[i];
    arrays.insert(arrays.end(), {horizontal, vertical, diagonal});
  }
  return arrays;
}

Arrays patterns(const cv::Mat& image, int labels, int radius) {
  return {blemish::lbp(image, {8 * radius, 1.0 * radius, static_cast<blemish::LbpLabels>(labels)})};
}

Arrays gradients(const cv::Mat& image, int orientations, int cell) {
  return {blemish::hog_descriptor(image, {orientations, cell})};
}

Arrays gabor(const cv::Mat& image, int wavelength, int angles) {
  const auto maps = blemish::gabor_maps(image, {1, 1}, {{1.0 * wavelength}, angles}).values;
  return {maps.begin(), maps.end()};
}

}  // namespace

/// Runs a method on one thread, with its two arguments, and returns the number of values that it
/// gave, or -1. If there is an `out`, they go there.
extern "C" std::int64_t run_texture(const char* method, std::uint8_t* pixels, int rows, int columns,
                                    int first, int second, double* out) try {
  static const std::map<std::string, Arrays (*)(const cv::Mat&, int, int)> methods{
      {"haralick", haralick_table},
      {"cooccurrence", matrices},
      {"wavelet", bands<blemish::wavelet_transform>},
      {"stationary", bands<blemish::stationary_wavelet_transform>},
      {"lbp", patterns},
      {"hog", gradients},
      {"gabor", gabor}};
  if (cv::getNumThreads() != 1) cv::setNumThreads(1);
  std::int64_t count = 0;
  for (const cv::Mat& array : methods.at(method)(cv::Mat1b(rows, columns, pixels), first, second)) {
    if (out != nullptr) array.convertTo(cv::Mat{array.size(), CV_64F, out + count}, CV_64F);
    count += array.size().area();
  }
  return count;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return -1;
}
