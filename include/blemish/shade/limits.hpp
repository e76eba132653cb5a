#pragma once

#include <algorithm>
#include <vector>

#include "blemish/core/error.hpp"
#include "blemish/learn/k_means_1d.hpp"
#include "blemish/shade/shade.hpp"

namespace blemish {

struct FittedLimits {
  ShadeLimits limits{};
  bool slight_is_fitted = false;  ///< Otherwise it is the default.
  bool large_is_fitted = false;
  Clusters1d groups{};  ///< Those that the tiles really form; at most three.
};

namespace detail {

/// k-means also cuts what is one group. Two are real if a gap lies between them, and if they lie
/// further apart than the eye and the measurement can blur.
[[nodiscard]] inline bool groups_are_real(const Clusters1d& groups, double noise_floor) {
  for (std::size_t gap = 0; gap < groups.limits.size(); ++gap) {
    const double lower = groups.centres[gap];
    const double upper = groups.centres[gap + 1];
    const bool apart = upper - lower >= std::max(0.2, noise_floor) && upper >= 1.5 * lower;
    if (!apart || groups.separations[gap] < 4) return false;
  }
  return true;
}

}  // namespace detail

/// Puts limits midway between the groups that k-means finds in the D of production tiles.
///
/// It invents no grade. Three groups are the three grades if each lies where its grade can lie;
/// fewer take the grades that the default limits give to their centres. A limit that no gap shows
/// stays at its default, raised if need be to clear `noise_floor`, the D among the masters. Gross
/// differences are left out, or they would take a group for themselves and merge two others.
[[nodiscard]] inline FittedLimits fit_shade_limits(std::vector<double> differences,
                                                   double noise_floor = 0) {
  require(noise_floor >= 0, "noise_floor must not be negative, but is ", noise_floor);
  ShadeLimits usual;
  usual.slight = std::max(usual.slight, 1.5 * noise_floor);
  usual.large = std::max(usual.large, 2 * noise_floor);
  FittedLimits fitted{usual};
  std::erase_if(differences, [&](double d) { return d > 3 * usual.large; });
  if (differences.empty()) return fitted;
  for (int count = 3; count > 0; --count) {
    fitted.groups = k_means_1d(differences, count);
    if (detail::groups_are_real(fitted.groups, noise_floor)) break;
  }

  const std::vector<double>& centres = fitted.groups.centres;
  std::vector<Grade> grades(centres.size());
  std::ranges::transform(centres, grades.begin(), [&](double d) { return usual.grade(d); });
  if (centres.size() == 3 && grades[0] == Grade::none && centres[1] <= 1.2 * usual.large &&
      centres[2] > 0.75 * usual.large) {
    grades = {Grade::none, Grade::slight, Grade::large};
  }
  for (std::size_t gap = 0; gap + 1 < grades.size(); ++gap) {
    if (grades[gap] == grades[gap + 1]) continue;
    const bool large = grades[gap + 1] == Grade::large;
    (large ? fitted.limits.large : fitted.limits.slight) = fitted.groups.limits[gap];
    (large ? fitted.large_is_fitted : fitted.slight_is_fitted) = true;
  }
  // A wide gap is no reason to pass what lies in it, least of all if no tile was slight.
  const bool saw_slight = std::ranges::count(grades, Grade::slight) > 0;
  fitted.limits.slight = std::min(fitted.limits.slight, 1.75 * usual.slight);
  fitted.limits.large = std::min(fitted.limits.large, (saw_slight ? 1.5 : 1) * usual.large);
  return fitted;
}

}  // namespace blemish
