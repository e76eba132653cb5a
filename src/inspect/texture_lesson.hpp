#pragma once

#include <functional>
#include <map>
#include <vector>

#include "blemish/detect/texture.hpp"
#include "inspect/lesson.hpp"

namespace blemish {

/// One window of one teaching image.
struct View {
  std::size_t sample;   ///< Its index in the list that is being read.
  std::size_t windows;  ///< How many of that sample are read.
  const Frame& frame;
  const std::vector<Mark>& marks;
  texture::Window window;
  texture::Cues cues{};
  texture::Patches patches{};
};

/// What to measure in each sample.
struct Wanted {
  bool cues = true;
  bool patches = false;                                                ///< If there is a backbone.
  std::size_t most_windows = std::numeric_limits<std::size_t>::max();  ///< Spread over it.
};

/// Samples are held out in runs, because neighbours in a folder are often cut from one piece.
[[nodiscard]] inline std::size_t fold_of(std::size_t index, std::size_t count, std::size_t folds) {
  return index * std::min(folds, count) / count;
}

/// Patches are slow to read and are needed several times, so the first 384 MB of them are kept, in
/// half precision.
class PatchCache {
 public:
  /// Without tiles if they were not kept.
  [[nodiscard]] texture::Patches find(const Sample* sample, const texture::Window& window) const;
  void offer(const Sample* sample, const texture::Window& window, const texture::Patches& patches);

 private:
  struct Packed {
    std::vector<texture::Patches::Tile> tiles;
    std::array<cv::Mat, texture::scale_count> rows;
  };

  std::map<std::tuple<const Sample*, int, int>, Packed> kept_;
  std::size_t bytes_ = 0;
};

/// What the stages of teaching a texture share.
struct TextureLesson {
  Lesson& lesson;
  TextureOptions options;
  TextureModel model;
  mutable PatchCache cache{};

  /// Measures windows side by side, and hands them to `work` in order.
  void for_each_view(std::string_view stage, const std::vector<const Sample*>& samples,
                     const std::function<void(const View&)>& work, const Wanted& wanted) const;

  /// Voters and memories of patches cost more than sound models, so they have fewer folds.
  [[nodiscard]] std::size_t quarters() const {
    return std::min<std::size_t>(lesson.good.size(), 4);
  }
  [[nodiscard]] std::size_t quarter_of(std::size_t good) const {
    return fold_of(good, lesson.good.size(), quarters());
  }
};

/// Fits the classes and the voters of the marks, if there are any. Voter `q` has not seen the good
/// samples of quarter `q`.
void learn_marks(TextureLesson& teaching);

/// Its tiles suit the size of the good parts.
[[nodiscard]] texture::PatchReader make_patch_reader(const Backbone& backbone,
                                                     const TextureLesson& teaching);

/// A bounded number of patches of the good images, among them the rarest of each window.
class PatchPool {
 public:
  explicit PatchPool(const TextureLesson& teaching);

  /// Of the good samples whose indices `keep` accepts.
  [[nodiscard]] texture::PatchMemory fit(const std::function<bool(std::size_t)>& keep) const;

 private:
  struct Share {
    std::size_t owner;
    std::array<cv::Mat1f, texture::scale_count> rows{};
  };

  std::vector<Share> shares_;
  Progress progress_;
};

/// The cells of an image that no other beats in both a score and strangeness. Its peak under any
/// `Blend` is among them, so the blend can be fitted after the images have been read.
class PeakFront {
 public:
  void add(const cv::Mat1f& scores, const cv::Mat1f& strange, const cv::Mat1f& cover);

  /// The highest `of(score, strange)`.
  [[nodiscard]] double peak(const std::function<float(float, float)>& of) const;

 private:
  struct Cell {
    float score;
    float strange;
  };

  std::vector<Cell> cells_;
};

}  // namespace blemish
