#include <fmt/format.h>

#include <algorithm>

#include "blemish/core/statistics.hpp"
#include "blemish/detect/surface/edge.hpp"
#include "inspect/texture_lesson.hpp"

namespace blemish {

texture::PatchReader make_patch_reader(const Backbone& backbone, const TextureLesson& teaching) {
  Lesson& lesson = teaching.lesson;
  std::vector<int> widths;
  std::vector<int> heights;
  lesson.for_each("sizing the parts", spread_over(lesson.good, 15),
                  [&](std::size_t, const Frame& frame, const auto&) {
                    const cv::Rect box =
                        surface::surface_of(frame, teaching.options.edge_margin_px).box();
                    widths.push_back(box.width);
                    heights.push_back(box.height);
                  });
  texture::PatchReader reader{backbone, {median(widths), median(heights)}};
  lesson.note(fmt::format(
      "The texture detector also reads the backbone's map '{}', in tiles of {}x{} pixels. "
      "Smaller parts than that may be rejected.",
      reader.stage().name, reader.tile().width, reader.tile().height));
  return reader;
}

PatchPool::PatchPool(const TextureLesson& teaching) : progress_(teaching.lesson.progress) {
  constexpr std::size_t most_images = 512;
  constexpr std::size_t most_windows = 1024;
  constexpr std::size_t most_patches = 24'576;
  const std::vector<std::size_t> chosen = spread_over(teaching.lesson.good.size(), most_images);
  const auto collect = [&](const View& view) {
    const auto share = static_cast<int>(most_patches / (chosen.size() * view.windows));
    Share& kept = shares_.emplace_back(Share{chosen[view.sample]});
    for (int scale = 0; scale < texture::scale_count; ++scale) {
      // A random share would lose the rare patches, which are those that cause false rejects.
      const cv::Mat1f& rows = view.patches.rows[scale];
      kept.rows[scale] = rows.rows <= share ? rows : pick_rows(rows, cover_rows(rows, share));
    }
  };
  teaching.for_each_view(
      "reading patches", samples_at(teaching.lesson.good, chosen), collect,
      {.cues = false, .patches = true, .most_windows = most_windows / chosen.size()});
}

texture::PatchMemory PatchPool::fit(const std::function<bool(std::size_t)>& keep) const {
  constexpr int most_at_full_size = 4096;
  texture::PatchMemory memory;
  for (int scale = 0; scale < texture::scale_count; ++scale) {
    std::vector<cv::Mat> kept;
    for (const Share& share : shares_) {
      if (keep(share.owner)) kept.push_back(share.rows[scale]);
    }
    cv::Mat1f rows;
    cv::vconcat(kept, rows);
    memory[scale] = Memory::fit(rows, most_at_full_size >> scale, progress_);
  }
  return memory;
}

void PeakFront::add(const cv::Mat1f& scores, const cv::Mat1f& strange, const cv::Mat1f& cover) {
  for (int y = 0; y < scores.rows; ++y) {
    for (int x = 0; x < scores.cols; ++x) {
      const Cell cell{scores(y, x), strange(y, x)};
      const auto beats = [](const Cell& a, const Cell& b) {
        return a.score >= b.score && a.strange >= b.strange;
      };
      if (cover(y, x) <= 0 ||
          std::ranges::any_of(cells_, [&](const Cell& kept) { return beats(kept, cell); })) {
        continue;
      }
      std::erase_if(cells_, [&](const Cell& kept) { return beats(cell, kept); });
      cells_.push_back(cell);
    }
  }
}

double PeakFront::peak(const std::function<float(float, float)>& of) const {
  float highest = -1e9F;
  for (const Cell& cell : cells_) highest = std::max(highest, of(cell.score, cell.strange));
  return highest;
}

}  // namespace blemish
