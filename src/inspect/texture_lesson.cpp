#include "inspect/texture_lesson.hpp"

#include <memory>
#include <utility>

#include "blemish/core/tiles.hpp"
#include "blemish/detect/surface/edge.hpp"

namespace blemish {
namespace {

/// A teaching image that has windows waiting to be measured.
struct OpenSample {
  Frame frame;
  std::vector<Mark> marks;
  Region surface;
};

}  // namespace

texture::Patches PatchCache::find(const Sample* sample, const texture::Window& window) const {
  const auto found = kept_.find({sample, window.core.x, window.core.y});
  if (found == kept_.end()) return {};
  texture::Patches patches{found->second.tiles, {}};
  for (int scale = 0; scale < texture::scale_count; ++scale) {
    found->second.rows[scale].convertTo(patches.rows[scale], CV_32F);
  }
  return patches;
}

void PatchCache::offer(const Sample* sample, const texture::Window& window,
                       const texture::Patches& patches) {
  constexpr std::size_t most_bytes = std::size_t{384} << 20;
  if (bytes_ >= most_bytes) return;
  const auto [place, is_new] = kept_.try_emplace({sample, window.core.x, window.core.y});
  if (!is_new) return;
  place->second.tiles = patches.tiles;
  for (int scale = 0; scale < texture::scale_count; ++scale) {
    cv::Mat& rows = place->second.rows[scale];
    patches.rows[scale].convertTo(rows, CV_16F);
    bytes_ += rows.total() * rows.elemSize();
  }
}

void TextureLesson::for_each_view(std::string_view stage, const std::vector<const Sample*>& samples,
                                  const std::function<void(const View&)>& work,
                                  const Wanted& wanted) const {
  const texture::PatchReader* const reader =
      wanted.patches && model.patches ? &model.patches->reader : nullptr;
  // A batch takes windows from several images, so that small ones keep the threads busy too.
  std::vector<std::pair<View, std::shared_ptr<const OpenSample>>> waiting;
  const auto finish_batch = [&] {
    auto batch = std::exchange(waiting, {});
    parallel_for(static_cast<int>(batch.size()), [&](int at) {
      auto& [view, open] = batch[at];
      if (wanted.cues) {
        view.cues = measure_cues(view.frame, open->surface, view.window,
                                 {options.speed, model.grey_level, !lesson.defective.empty()});
      }
      if (reader == nullptr) return;
      view.patches = cache.find(samples[view.sample], view.window);
      if (!view.patches.tiles.empty()) return;
      view.patches = reader->read(view.frame, open->surface, view.window, model.grey_level);
    });
    for (const auto& [view, open] : batch) {
      if (reader != nullptr) cache.offer(samples[view.sample], view.window, view.patches);
      work(view);
    }
  };
  lesson.for_each(stage, samples, [&](std::size_t sample, const Frame& frame, const auto& marks) {
    const auto open = std::make_shared<const OpenSample>(
        OpenSample{frame, marks, surface::surface_of(frame, options.edge_margin_px)});
    require<Uninspectable>(!open->surface.empty(), "the part is narrower than its edge margins");
    const std::vector<texture::Window> windows = texture::windows_over(open->surface, frame.origin);
    const std::vector<std::size_t> chosen = spread_over(windows.size(), wanted.most_windows);
    for (const std::size_t index : chosen) {
      waiting.emplace_back(View{sample, chosen.size(), open->frame, open->marks, windows[index]},
                           open);
      if (std::ssize(waiting) < std::max(cv::getNumThreads(), 4)) continue;
      report_progress(lesson.progress, stage, sample, samples.size());
      finish_batch();
    }
  });
  finish_batch();
}

}  // namespace blemish
