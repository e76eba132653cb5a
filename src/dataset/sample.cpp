#include "blemish/dataset/sample.hpp"

#include <algorithm>
#include <cstring>

namespace blemish {

// Recipes store fingerprints, so this must never change. Each step is the finaliser of SplitMix64.
std::uint64_t fingerprint(const cv::Mat& image) {
  std::uint64_t hash = 0;
  const auto absorb = [&hash](std::uint64_t word) {
    hash = (hash ^ word) + 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
    hash ^= hash >> 31;
  };
  for (const int field : {image.cols, image.rows, image.channels(), image.depth()}) absorb(field);
  const std::size_t row_bytes = image.cols * image.elemSize();
  for (int y = 0; y < image.rows; ++y) {
    for (std::size_t offset = 0; offset < row_bytes; offset += sizeof hash) {
      std::uint64_t word = 0;
      std::memcpy(&word, image.ptr(y) + offset, std::min(sizeof word, row_bytes - offset));
      absorb(word);
    }
  }
  return hash;
}

}  // namespace blemish
