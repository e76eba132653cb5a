#include "blemish/shade/inks.hpp"

#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <utility>

#include "shade/channels.hpp"

namespace blemish {
namespace {

using shade::Colors;
using Group = std::vector<cv::Vec3f>;

constexpr std::size_t most_inks = 8;
constexpr double least_ink_share = 0.03;
constexpr float least_spread = 0.15F;  ///< Rounding to 8 bits gives that much.

/// Tukey's biweight, from the median. It reaches 4 sigmas of normal noise.
Ink peak_of(Colors group) {
  constexpr float squared_reach = 6 * 6;
  const auto spread_of = [](Colors colors, const cv::Vec3f& centre) {
    cv::Vec3f spread = shade::reach(colors, centre, 0.5);
    for (float& value : spread.val) value = std::max(value, least_spread);
    return spread;
  };
  Ink ink{shade::quantiles(group, 0.5), {}};
  ink.spread = spread_of(group, ink.color);
  for (int round = 0; round < 3; ++round) {
    Group inside;
    cv::Vec3d sum;
    double total = 0;
    const cv::Vec3f scale = ink.per_spread();
    for (const cv::Vec3f& color : group) {
      const double room = 1 - shade::squared_length((color - ink.color).mul(scale)) / squared_reach;
      if (room <= 0) continue;
      inside.push_back(color);
      sum += cv::Vec3d{color} * (room * room);
      total += room * room;
    }
    if (inside.empty()) break;
    ink.color = sum / total;
    if (round < 2) ink.spread = spread_of(inside, ink.color);
  }
  return ink;
}

/// A plane that parts two inks.
struct Valley {
  cv::Vec3f axis;
  float place = 0;
  double floor = 0;  ///< The density there, as a share of the lower of the two peaks.
};

std::optional<Valley> deepest_valley(Colors colors, const cv::Vec3f& axis, double least_count) {
  constexpr int bins = 128;
  constexpr float least_distance = 2.5F;  // Between the peaks, in delta E.
  std::vector<float> places(colors.size());
  std::ranges::transform(colors, places.begin(),
                         [&](const cv::Vec3f& color) { return color.dot(axis); });
  const float low = quantile(places, 0.002) - 1;
  const float step = std::max((quantile(places, 0.998) + 1 - low) / bins, 0.2F);
  cv::Mat1f density = cv::Mat1f::zeros(1, bins);
  for (const float place : places) {
    if (const int bin = cvFloor((place - low) / step); bin >= 0 && bin < bins) ++density(bin);
  }
  cv::GaussianBlur(density, density, {13, 1}, 2, 0, cv::BORDER_CONSTANT);

  std::optional<Valley> deepest;
  const std::span<const float> all{density[0], bins};
  for (int bin = 1; bin < bins - 1; ++bin) {
    const std::span left = all.first(bin);
    const std::span right = all.subspan(bin);
    const auto left_peak = std::ranges::max_element(left);
    const auto right_peak = std::ranges::max_element(right);
    const float count =
        std::min(std::reduce(left.begin(), left.end()), std::reduce(right.begin(), right.end()));
    const auto apart = static_cast<float>(&*right_peak - &*left_peak) * step;
    if (count < least_count || apart < least_distance) continue;
    const double floor = all[bin] / std::min(*left_peak, *right_peak);
    if (!deepest || floor < deepest->floor)
      deepest = {axis, low + step * static_cast<float>(bin), floor};
  }
  return deepest;
}

/// Looks along the principal axes of the colours, and along L*, a* and b*.
std::optional<Valley> deepest_valley(const Group& colors, double least_count) {
  constexpr double highest_floor = 0.35;
  const cv::Mat rows = cv::Mat{colors}.reshape(1, static_cast<int>(colors.size()));
  cv::Mat1f axes = cv::PCA{rows, cv::noArray(), cv::PCA::DATA_AS_ROW}.eigenvectors;
  axes.push_back(cv::Mat1f{cv::Mat1f::eye(3, 3)});
  std::optional<Valley> deepest;
  for (int row = 0; row < axes.rows; ++row) {
    const auto valley = deepest_valley(colors, cv::Vec3f{axes[row]}, least_count);
    if (valley && valley->floor < (deepest ? deepest->floor : highest_floor)) deepest = valley;
  }
  return deepest;
}

std::vector<Group> group_by_nearest(Colors centres, Colors colors) {
  std::vector<Group> groups(centres.size());
  for (const cv::Vec3f& color : colors) groups[shade::nearest(centres, color)].push_back(color);
  return groups;
}

/// Lloyd's iterations with medians. Returns the total distance from the centres.
double settle(Group& centres, Colors colors) {
  for (int round = 0; round < 4; ++round) {
    const std::vector<Group> groups = group_by_nearest(centres, colors);
    for (std::size_t ink = 0; ink < centres.size(); ++ink) {
      if (!groups[ink].empty()) centres[ink] = shade::quantiles(shade::flattest(groups[ink]), 0.5);
    }
  }
  return std::transform_reduce(colors.begin(), colors.end(), 0.0, std::plus{},
                               [&](const cv::Vec3f& color) {
                                 return cv::norm(color - centres[shade::nearest(centres, color)]);
                               });
}

/// The inks may have stayed while their shares moved the mean, or have moved with it.
Group rough_centres(std::span<const Ink> palette, Colors colors) {
  Group few;
  for (std::size_t index = 0; index < colors.size(); index += 7) few.push_back(colors[index]);
  const cv::Vec3f drift = shade::mean_color(few) - mixed_color(palette, palette);
  Group stayed;
  Group moved;
  for (const Ink& ink : palette) {
    stayed.push_back(ink.color);
    moved.push_back(ink.color + drift);
  }
  return settle(moved, few) < 0.98 * settle(stayed, few) ? moved : stayed;
}

/// A vein about as thin as a cell never shows its full colour, but a blend with the ground. That
/// much of its move is undone: a third of the way at most, and less the more solid the ink is.
void restore_thin_ink(const cv::Vec3f& from_ground, const cv::Vec3f& ground, float thinness,
                      Ink& ink) {
  const float strength = (ink.color - ground).dot(from_ground) / shade::squared_length(from_ground);
  ink.color += from_ground * std::clamp(1 - strength, 0.0F, thinness / 3);
}

Ink ink_of(const Group& group, std::size_t all) {
  Ink ink = peak_of(shade::flattest(group));
  ink.share = static_cast<float>(group.size()) / static_cast<float>(all);
  return ink;
}

}  // namespace

std::vector<Ink> find_inks(std::span<const cv::Vec3f> colors) {
  require(!colors.empty(), "there are no colours in which to find inks");
  const Colors calm = colors.first((colors.size() + 1) / 2);
  const double least_count = std::max(least_ink_share * static_cast<double>(calm.size()), 20.0);
  std::vector<Group> groups{{calm.begin(), calm.end()}};
  for (std::size_t next = 0; next < groups.size() && groups.size() < most_inks;) {
    Group& group = groups[next];
    if (const std::optional<Valley> valley = deepest_valley(group, least_count)) {
      const auto beyond = std::ranges::stable_partition(
          group, [&](const cv::Vec3f& color) { return color.dot(valley->axis) < valley->place; });
      Group other{beyond.begin(), beyond.end()};
      group.erase(beyond.begin(), beyond.end());
      groups.push_back(std::move(other));
    } else {
      ++next;
    }
  }
  std::vector<Ink> inks(groups.size());
  std::ranges::transform(groups, inks.begin(),
                         [&](const Group& group) { return ink_of(group, calm.size()); });
  return follow_inks(inks, colors);
}

std::vector<Ink> follow_inks(std::span<const Ink> palette, std::span<const cv::Vec3f> colors) {
  require(!colors.empty(), "there are no colours in which to follow inks");
  if (palette.size() <= 1) return {ink_of({colors.begin(), colors.end()}, colors.size())};
  const Group centres = rough_centres(palette, colors);
  const std::vector<Group> groups = group_by_nearest(centres, colors);
  std::vector<Ink> inks{palette.begin(), palette.end()};
  for (std::size_t index = 0; index < inks.size(); ++index) {
    inks[index].share = 0;
    if (!groups[index].empty()) inks[index] = ink_of(groups[index], colors.size());
  }

  const std::vector<Group> calm = group_by_nearest(centres, colors.first(colors.size() / 2));
  const auto ground = std::ranges::max_element(inks, {}, &Ink::share) - inks.begin();
  for (std::size_t index = 0; index < inks.size(); ++index) {
    // An ink that is solid somewhere has its part of the calmer half.
    if (std::cmp_equal(index, ground) || 8 * calm[index].size() >= groups[index].size()) continue;
    const float solid =
        static_cast<float>(8 * calm[index].size()) / static_cast<float>(groups[index].size());
    restore_thin_ink(palette[index].color - palette[ground].color, inks[ground].color, 1 - solid,
                     inks[index]);
  }
  return inks;
}

}  // namespace blemish
