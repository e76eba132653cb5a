#pragma once

#include <functional>
#include <vector>

#include "blemish/detect/texture.hpp"
#include "inspect/lesson.hpp"

namespace blemish {

/// One window of one teaching image.
struct View {
  std::size_t sample;  ///< Its index in the list that is being read.
  const Frame& frame;
  const std::vector<Mark>& marks;
  const texture::Window& window;
  const texture::Cues& cues;
};

/// What the stages of teaching a texture share.
struct TextureLesson {
  Lesson& lesson;
  TextureOptions options;
  TextureModel model;

  /// Measures the windows of each sample in turn: all of them, or up to `most` spread over each.
  void for_each_view(std::string_view stage, const std::vector<const Sample*>& samples,
                     const std::function<void(const View&)>& work,
                     std::size_t most = std::numeric_limits<std::size_t>::max()) const;
};

/// Samples are held out in runs, because neighbours in a folder are often cut from one piece.
[[nodiscard]] inline std::size_t fold_of(std::size_t index, std::size_t count, std::size_t folds) {
  return index * std::min(folds, count) / count;
}

/// Fits the classes and the voters of the marks, if there are any. Voter `f` has not seen the good
/// samples whose `fold_of`, among as many folds as there are voters, is `f`.
[[nodiscard]] texture::MarkModel learn_marks(const TextureLesson& teaching);

}  // namespace blemish
