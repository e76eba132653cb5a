#include "blemish/detect/texture/patch_model.hpp"

#include "blemish/core/statistics.hpp"

namespace blemish::texture {

Blend Blend::fit(const std::vector<double>& peaks, double least_sigma,
                 const std::vector<double>& strange_peaks) {
  // A few images can agree by chance, and flawless generated ones agree exactly.
  const double strange_sigma =
      std::max({robust_sigma(strange_peaks), 0.05 * median(strange_peaks), 0.01});
  const double sigma = std::max(robust_sigma(peaks), least_sigma);
  return {static_cast<float>(median(peaks) - sigma),
          static_cast<float>(std::max(median(strange_peaks) - strange_sigma, 0.0)),
          static_cast<float>(sigma / strange_sigma)};
}

cv::Mat1f Blend::operator()(const cv::Mat1f& scores, const cv::Mat1f& strange) const {
  cv::Mat1f blended(scores.size());
  if (scores.empty()) return blended;
  std::transform(scores.begin(), scores.end(), strange.begin(), blended[0], *this);
  return blended;
}

void PatchModel::save(Arrays& arrays) const {
  reader.save(arrays);
  for (int scale = 0; scale < scale_count; ++scale) {
    memory[scale].save(arrays, text("patches", scale));
  }
  arrays["blends"] =
      cv::Mat1f({2, 3}, {with_sound.floor, with_sound.strange_floor, with_sound.gain,
                         with_marks.floor, with_marks.strange_floor, with_marks.gain});
  for (std::size_t index = 0; index < voters.size(); ++index) {
    voters[index].save(arrays, text("patch_voter", index));
  }
}

std::optional<PatchModel> PatchModel::load(const Arrays& arrays, const Engines& engines) {
  if (!arrays.contains("blends") && !arrays.contains("patch_tile")) return {};
  const cv::Mat1f blends = load_array(arrays, "blends", 2, 3);
  PatchModel model{.reader = PatchReader::load(arrays, engines),
                   .with_sound = {blends(0, 0), blends(0, 1), blends(0, 2)},
                   .with_marks = {blends(1, 0), blends(1, 1), blends(1, 2)}};
  for (int scale = 0; scale < scale_count; ++scale) {
    model.memory[scale] = Memory::load(arrays, text("patches", scale));
  }
  for (int index = 0; arrays.contains(text("patch_voter", index, ".output")); ++index) {
    model.voters.push_back(Perceptron::load(arrays, text("patch_voter", index)));
  }
  return model;
}

cv::Mat1f describe_blocks(const Patches& patches, const Window& window) {
  std::array<cv::Mat, scale_count> scales;
  for (int scale = 0; scale < scale_count; ++scale) {
    scales[scale] =
        patches.spread(patches.rows[scale], scale, {{}, blocks_of(window).size}, block_px);
  }
  cv::Mat1f rows;
  cv::hconcat(scales.data(), scales.size(), rows);
  return rows;
}

}  // namespace blemish::texture
