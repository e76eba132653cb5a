#include <algorithm>
#include <array>
#include <complex>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>
#if __has_include(<opencv2/geometry.hpp>)
#include <opencv2/geometry.hpp>
#endif

#include "blemish/core/image.hpp"
#include "blemish/region/algebra.hpp"
#include "blemish/region/shapes.hpp"
#include "core/least_squares.hpp"
#include "segment/outline.hpp"

namespace blemish::outline {
namespace {

constexpr double max_bow = 0.025;  ///< As a share of a side's length.
constexpr double max_slope = 0.12;

/// One side, as the reach of the part along an outward normal, against the place u along the side.
/// The part spans -1 <= u <= 1.
class Side {
 public:
  Side(const Edge& edge, cv::Point2d normal) : normal_(normal), tangent_(-normal.y, normal.x) {
    const auto along = [&](cv::Point pixel) { return tangent_.dot(pixel); };
    const auto [first, last] = std::ranges::minmax(edge.pixels, {}, along);
    middle_ = (along(first) + along(last)) / 2;
    half_length_ = (along(last) - along(first)) / 2 + 1;

    // Bins are two pixels wide, so that a turned edge leaves none empty.
    std::vector<const cv::Point*> outermost(static_cast<std::size_t>(half_length_) + 1);
    for (const cv::Point& pixel : edge.pixels) {
      auto& best = outermost[static_cast<std::size_t>((along(pixel) - along(first)) / 2)];
      if (best == nullptr || normal.dot(pixel - *best) > 0) best = &pixel;
      far_reach_ = std::min(far_reach_, normal.dot(pixel));
    }
    for (const cv::Point* pixel : outermost) {
      if (pixel != nullptr && !edge.is_cut(*pixel)) {
        profile_.emplace_back(place_of(*pixel), normal.dot(*pixel));
      }
    }
  }

  /// The share of the side that the frame does not cut off.
  [[nodiscard]] double share_in_view() const { return std::ssize(profile_) / half_length_; }
  [[nodiscard]] double roughness_px() const { return roughness_px_; }

  /// Whether a gently bowed curve holds at least half of the profile.
  [[nodiscard]] bool fit(double most_bow_px = std::numeric_limits<double>::max()) {
    most_bow_px_ = std::min(most_bow_px, 2 * max_bow * half_length_);
    if (profile_.size() < 6 || !find_consensus()) return false;
    const auto count = static_cast<int>(profile_.size());
    cv::Mat1d design(count, 5, 1.0);
    cv::Mat1d reaches(count, 1);
    for (int row = 0; row < count; ++row) {
      for (int k = 1; k < design.cols; ++k) design(row, k) = design(row, k - 1) * profile_[row].x;
      reaches(row) = profile_[row].y;
    }
    double share = 0;
    for (int round = 0; round < 4; ++round) {
      const cv::Mat1d column(static_cast<int>(terms_.size()), 1, terms_.data());
      const cv::Mat1d errors = reaches - predict(design, column);
      const cv::Mat sound = cv::abs(errors) <= (round == 0 ? tolerance() : 1 + 2 * roughness_px_);
      share = cv::mean(sound)[0] / 255;
      roughness_px_ = std::sqrt(cv::mean(errors.mul(errors), sound)[0]);
      terms_ = least_squares(design.colRange(0, degree_for(share) + 1), reaches, cv::Mat1d(sound));
    }
    return share >= 0.5;
  }

  /// A lens bows opposite sides alike, each by its distance from the frame's centre. A side that
  /// bends much more has lost a long, shallow piece, and is fitted again.
  [[nodiscard]] bool bow_like(const Side& opposite, cv::Point2d centre) {
    const double further = distance_px(centre) / std::max(opposite.distance_px(centre), 1.0);
    const double allowed = 1.5 + 2 * opposite.bow_px() * std::max(further, 1.0);
    return opposite.share_in_view() < 0.6 || bow_px() <= allowed || fit(allowed);
  }

  /// The point of the side that lies level with `point`. Pixel centres lie inside the true edge.
  [[nodiscard]] cv::Point2d level_with(cv::Point2d point) const {
    return point + normal_ * (reach_at(place_of(point)) + 0.5 - normal_.dot(point));
  }

  /// Everything on the part's side of the curve, as far as the part could reach.
  [[nodiscard]] Region inner_half() const {
    const double extent = 1.2 * half_length_ + 8;
    std::vector<cv::Point2d> corners;
    for (int step = -32; step <= 32; ++step) {
      corners.push_back(level_with(tangent_ * (middle_ + extent * step / 32)));
    }
    for (const double end : {extent, -extent}) {
      corners.push_back(tangent_ * (middle_ + end) + normal_ * (far_reach_ - extent / 4));
    }
    return polygon(corners);
  }

 private:
  [[nodiscard]] double place_of(cv::Point2d point) const {
    return (tangent_.dot(point) - middle_) / half_length_;
  }
  [[nodiscard]] double bow_px() const {
    return std::abs(reach_at(0) - (reach_at(-1) + reach_at(1)) / 2);
  }
  [[nodiscard]] double distance_px(cv::Point2d point) const {
    return std::abs(reach_at(0) - normal_.dot(point));
  }
  [[nodiscard]] double tolerance() const { return 1.5 + 0.001 * half_length_; }

  [[nodiscard]] double reach_at(double place) const {
    double reach = 0;
    for (std::size_t power = terms_.size(); power-- > 0;) reach = reach * place + terms_[power];
    return reach;
  }

  /// A curve is trusted to bend only as far as sound edge was seen to hold it.
  [[nodiscard]] int degree_for(double sound_share) const {
    const double seen = sound_share * share_in_view();
    if (seen < 0.4 || half_length_ < 32 || most_bow_px_ < 3) return 1;
    return seen < 0.85 || half_length_ < 256 ? 2 : 4;
  }

  /// The cost of the curve. A chip can lie inside the outline, but nothing should lie outside it.
  [[nodiscard]] double misfit() const {
    double cost = 0;
    for (std::size_t index = 0; index < profile_.size(); index += 1 + profile_.size() / 128) {
      const double error = (profile_[index].y - reach_at(profile_[index].x)) / tolerance();
      cost += std::min(error * error, error > 0 ? 3.0 : 1.0);
    }
    return cost;
  }

  /// Tries the parabolas through each three of a dozen points of the profile, and their chords.
  bool find_consensus() {
    constexpr int knots = 12;
    const auto knot = [&](int k) { return profile_[(2 * k + 1) * profile_.size() / (2 * knots)]; };
    std::vector<double> best;
    double best_cost = std::numeric_limits<double>::max();
    for (int triple = 0; triple < knots * knots * knots; ++triple) {
      const cv::Point2d a = knot(triple / knots / knots);
      const cv::Point2d b = knot(triple / knots % knots);
      const cv::Point2d c = knot(triple % knots);
      if (a.x > b.x || b.x >= c.x) continue;
      const double chord = (c.y - a.y) / (c.x - a.x);
      const double bow = a == b ? 0 : (chord - (b.y - a.y) / (b.x - a.x)) / (c.x - b.x);
      terms_ = {a.y - chord * a.x + bow * a.x * c.x, chord - bow * (a.x + c.x), bow};
      if (std::abs(bow) > most_bow_px_) continue;
      if (std::abs(terms_[1]) > max_slope * half_length_) continue;
      if (const double cost = misfit(); cost < best_cost) {
        std::tie(best, best_cost) = std::pair{terms_, cost};
      }
    }
    terms_ = best;
    return !best.empty();
  }

  cv::Point2d normal_;
  cv::Point2d tangent_;
  double middle_ = 0;
  double half_length_ = 0;
  double far_reach_ = std::numeric_limits<double>::max();
  std::vector<cv::Point2d> profile_;  ///< Place and reach.
  std::vector<double> terms_;         ///< By the power of the place.
  double roughness_px_ = 0;
  double most_bow_px_ = 0;
};

/// The direction, up to quarter turns, that most of the hull's length runs in.
double main_angle(const Edge& edge) {
  std::vector<cv::Point> hull;
  cv::convexHull(edge.pixels, hull);
  std::vector<std::complex<double>> chords;
  for (std::size_t index = 0; index < hull.size(); ++index) {
    const cv::Point from = hull[index];
    const cv::Point to = hull[(index + 1) % hull.size()];
    if (edge.is_cut((from + to) / 2) && edge.is_cut(from) && edge.is_cut(to)) continue;
    const std::complex<double> chord(to.x - from.x, to.y - from.y);
    chords.push_back(std::polar(std::abs(chord), 4 * std::arg(chord)));
  }
  // The second mean leaves out the slant across a missing corner.
  const std::complex<double> rough = std::reduce(chords.begin(), chords.end());
  std::erase_if(chords,
                [&](auto chord) { return std::abs(std::arg(chord * std::conj(rough))) > 0.6; });
  return std::arg(std::reduce(chords.begin(), chords.end(), 1e-6 * rough)) / 4;
}

}  // namespace

std::optional<Outline> fit_rectangle(const Edge& edge) {
  const double angle = main_angle(edge);
  Outline outline{.inside = Region{grown(edge.frame, 8)}};
  std::array<std::optional<Side>, 4> sides;
  for (int turn = 0; turn < 4; ++turn) {
    const double direction = angle + turn * std::numbers::pi / 2;
    Side side{edge, {std::cos(direction), std::sin(direction)}};
    if (side.fit()) {
      sides[turn] = std::move(side);
    } else if (side.share_in_view() > 0.25) {
      return std::nullopt;
    }
  }
  for (int turn = 0; turn < 4; ++turn) {
    std::optional<Side>& side = sides[turn];
    const std::optional<Side>& opposite = sides[(turn + 2) % 4];
    if (!side) continue;
    if (opposite && !side->bow_like(*opposite, edge.frame.br() / 2)) return std::nullopt;
    outline.inside = outline.inside & side->inner_half();
    outline.roughness_px = std::max(outline.roughness_px, side->roughness_px());
    ++outline.sides;
  }
  for (int turn = 0; turn < 4; ++turn) {
    const std::optional<Side>& one = sides[turn];
    const std::optional<Side>& next = sides[(turn + 1) % 4];
    if (!one || !next) continue;
    cv::Point2d corner = edge.pixels.front();
    for (int round = 0; round < 4; ++round) corner = next->level_with(one->level_with(corner));
    if (edge.frame.contains(corner)) outline.corners.push_back(corner);
  }
  return outline.sides > 0 ? std::optional{outline} : std::nullopt;
}

}  // namespace blemish::outline
