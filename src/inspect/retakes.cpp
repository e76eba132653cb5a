#include "inspect/retakes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "learn/blocks.hpp"

namespace blemish {
namespace {

/// A row that keeps the mottling of a piece, and loses its lighting and its straight lines.
cv::Mat1f mottling_of(const Frame& frame, double grey_level) {
  cv::Mat small;
  cv::resize(frame.grey(frame.part.region.box()), small, {48, 48}, 0, 0, cv::INTER_AREA);
  cv::Mat1f logs = small;
  for (float& value : logs) value = std::log(std::max(value, 0.0F) + 0.1 * grey_level + 1e-9);
  cv::Mat1f twists;
  cv::Sobel(logs, twists, CV_32F, 1, 1);
  for (float& twist : twists) twist = std::copysign(std::sqrt(std::abs(twist)), twist);
  return twists.reshape(1, 1);
}

}  // namespace

void gather_retakes(Lesson& lesson) {
  constexpr const char* stage = "looking for retakes";
  constexpr double least_correlation = 0.4;  // Different pieces stay under 0.2.
  const std::size_t count = lesson.good.size();
  // Many that are alike are a kind of part, which must not be held out as a whole.
  const std::size_t most_takes = std::min<std::size_t>(count / 8, 12);
  if (most_takes < 2) return;

  cv::Mat1f rows;
  lesson.for_each(stage, lesson.good, [&](std::size_t, const Frame& frame, const auto&) {
    rows.push_back(mottling_of(frame, lesson.grey_level));
  });
  rows = learn::centred(rows, learn::column_means(rows));
  for (int row = 0; row < rows.rows; ++row) rows.row(row) /= cv::norm(rows.row(row)) + 1e-3;

  std::vector<std::size_t> order;
  std::vector<bool> placed(count);
  const auto place = [&](std::size_t index) {
    order.push_back(index);
    placed[index] = true;
  };
  std::size_t pieces = 0;
  for (std::size_t first = 0; first < count; ++first) {
    if (placed[first]) continue;
    report_progress(lesson.progress, stage, first, count);
    ++pieces;
    const std::size_t start = order.size();
    place(first);
    for (std::size_t at = start; at < order.size(); ++at) {
      const cv::Mat1f take = rows.row(static_cast<int>(order[at]));
      for (std::size_t other = first; other < count && order.size() - start < most_takes; ++other) {
        if (!placed[other] && take.dot(rows.row(static_cast<int>(other))) > least_correlation) {
          place(other);
        }
      }
    }
  }
  if (pieces == count) return;
  lesson.good = samples_at(lesson.good, order);
  lesson.note(fmt::format("{} good images look like retakes of others, and are held out with them.",
                          count - pieces));
}

}  // namespace blemish
