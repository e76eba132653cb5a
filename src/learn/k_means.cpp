#include "blemish/learn/k_means.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <opencv2/core/hal/hal.hpp>

namespace blemish {
namespace {

/// Each row's nearest centre so far, and its squared distance.
struct Assignment {
  std::vector<int> nearest;
  std::vector<float> squares;

  explicit Assignment(int rows) : nearest(rows), squares(rows, std::numeric_limits<float>::max()) {}

  void offer(const cv::Mat1f& rows, const cv::Mat1f& centres, int centre) {
    for (int row = 0; row < rows.rows; ++row) {
      const float square = cv::hal::normL2Sqr_(rows[row], centres[centre], rows.cols);
      if (square >= squares[row]) continue;
      squares[row] = square;
      nearest[row] = centre;
    }
  }
};

/// Draws rows, each with a chance in proportion to its squared distance from those drawn before.
Clusters seed_clusters(const cv::Mat1f& rows, const KMeansOptions& options) {
  cv::RNG random{options.seed};
  Assignment assignment{rows.rows};
  cv::Mat1f centres;
  std::vector<double> totals(rows.rows);
  while (centres.rows < options.clusters) {
    std::inclusive_scan(assignment.squares.begin(), assignment.squares.end(), totals.begin(),
                        std::plus{}, 0.0);
    const auto drawn = std::ranges::upper_bound(totals, random.uniform(0.0, totals.back()));
    if (drawn == totals.end()) break;
    centres.push_back(rows.row(static_cast<int>(drawn - totals.begin())));
    assignment.offer(rows, centres, centres.rows - 1);
  }
  return {centres, assignment.nearest};
}

void move_centres(const cv::Mat1f& rows, Clusters& clusters) {
  cv::Mat1d sums(clusters.centres.size(), 0.0);
  std::vector<int> sizes(sums.rows);
  for (int row = 0; row < rows.rows; ++row) {
    const int centre = clusters.nearest[row];
    std::transform(rows[row], rows[row] + rows.cols, sums[centre], sums[centre], std::plus{});
    ++sizes[centre];
  }
  for (int centre = 0; centre < sums.rows; ++centre) {
    if (sizes[centre] == 0) continue;
    sums.row(centre).convertTo(clusters.centres.row(centre), CV_32F, 1.0 / sizes[centre]);
  }
}

}  // namespace

Clusters k_means(const cv::Mat1f& rows, const KMeansOptions& options) {
  validate_training_rows(rows);
  require(options.clusters >= 1, "clusters must be positive, but is ", options.clusters);
  Clusters clusters = seed_clusters(rows, options);
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    move_centres(rows, clusters);
    Assignment assignment{rows.rows};
    for (int centre = 0; centre < clusters.centres.rows; ++centre) {
      assignment.offer(rows, clusters.centres, centre);
    }
    if (assignment.nearest == clusters.nearest) break;
    clusters.nearest = std::move(assignment.nearest);
  }
  return clusters;
}

}  // namespace blemish
