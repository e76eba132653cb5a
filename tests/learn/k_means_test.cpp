#include "blemish/learn/k_means.hpp"

#include <limits>
#include <numeric>

#include "blemish/learn/k_means_1d.hpp"
#include "support/catch.hpp"

using namespace blemish;

namespace {

/// The least cost over every assignment of values to groups, contiguous or not.
double brute_force_cost(const std::vector<double>& values, const std::vector<double>& weights,
                        int groups) {
  double least = std::numeric_limits<double>::infinity();
  for (int code = 0; code < std::pow(groups, values.size()); ++code) {
    std::vector<cv::Vec3d> moments(groups);
    for (int i = 0, rest = code; i < std::ssize(values); ++i, rest /= groups) {
      moments[rest % groups] += weights[i] * cv::Vec3d{1, values[i], values[i] * values[i]};
    }
    double cost = 0;
    for (const cv::Vec3d& m : moments) cost += m[0] > 0 ? m[2] - m[1] * m[1] / m[0] : 0;
    least = std::min(least, cost);
  }
  return least;
}

/// The same by the plain quadratic recurrence.
double quadratic_cost(std::vector<double> values, int groups) {
  std::ranges::sort(values);
  std::vector best(values.size() + 1, std::numeric_limits<double>::infinity());
  best[0] = 0;
  for (int group = 0; group < groups; ++group) {
    for (auto end = std::ssize(values); end > 0; --end) {
      double sum = 0;
      double squares = 0;
      for (auto begin = end - 1; begin >= 0; --begin) {
        sum += values[begin];
        squares += values[begin] * values[begin];
        best[end] = std::min(best[end], best[begin] + squares - sum * sum / (end - begin));
      }
    }
  }
  return best.back();
}

}  // namespace

TEST_CASE("1-D k-means equals brute force") {
  cv::RNG random{8};
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<double> values(random.uniform(1, 8));
    std::vector<double> weights(values.size());
    for (double& value : values) value = trial % 2 == 0 ? random.gaussian(3) : random.uniform(0, 6);
    for (double& weight : weights) weight = random.uniform(0, 5) * random.uniform(0.1, 2.0);
    weights[0] += 0.5;
    const int groups = random.uniform(1, 5);
    const Clusters1d found = k_means_1d(values, groups, weights);
    CHECK(found.cost == Approx(brute_force_cost(values, weights, groups)).margin(1e-9));
    double cost = 0;
    for (int i = 0; i < std::ssize(values); ++i) {
      cost += weights[i] * std::pow(values[i] - found.centres[found.group_of(values[i])], 2);
    }
    CHECK(cost == Approx(found.cost).margin(1e-9));
  }
}

TEST_CASE("1-D k-means is exact on many values, and far from zero") {
  cv::RNG random{9};
  for (const int groups : {2, 3, 4, 5, 7, 12}) {
    std::vector<double> values(2500);
    for (double& value : values) {
      value = groups % 2 == 0 ? random.uniform(-1.0, 1.0) : std::exp(random.gaussian(1.5));
    }
    const double cost = quadratic_cost(values, groups);
    CHECK(k_means_1d(values, groups).cost == Approx(cost).epsilon(1e-10));
    for (double& value : values) value += 1e8;
    CHECK(k_means_1d(values, groups).cost == Approx(cost).epsilon(1e-6));
  }
}

TEST_CASE("1-D k-means is exact where Lloyd's iterations have many resting places") {
  cv::RNG random{10};
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<double> values;
    for (int clump = 0; clump < 9; ++clump) {
      const double centre = random.uniform(0.0, 50.0);
      std::generate_n(std::back_inserter(values), 1 << random.uniform(0, 9),
                      [&] { return centre + random.gaussian(0.5); });
    }
    const int groups = 2 + trial % 7;
    CHECK(k_means_1d(values, groups).cost == Approx(quadratic_cost(values, groups)).epsilon(1e-9));
  }
}

TEST_CASE("1-D k-means describes its groups") {
  const Clusters1d found = k_means_1d(std::vector{11.0, 1.0, 9.0, -1.0, 9.0, 11.0}, 2);
  CHECK(found.centres == std::vector{0.0, 10.0});
  CHECK(found.sizes == std::vector{2.0, 4.0});
  CHECK(found.limits == std::vector{5.0});
  CHECK(found.separations.at(0) == Approx(10));
  CHECK(k_means_1d(std::vector{0.3, 0.3, 0.3}, 3).centres == std::vector{0.3});

  std::vector<double> one_group(20'000);
  cv::RNG{1}.fill(one_group, cv::RNG::NORMAL, 0, 1);
  CHECK(k_means_1d(one_group, 2).separations.at(0) == Approx(2.65).margin(0.05));
  CHECK_THROWS_WITH(k_means_1d(one_group, 20'000), mentions("too many"));
  CHECK_THROWS_WITH(k_means_1d({}, 2), mentions("no values"));
  CHECK_THROWS_WITH(k_means_1d(std::vector{1.0, std::nan("")}, 2), mentions("value 1"));
  CHECK_THROWS_WITH(k_means_1d(std::vector{1.0}, 2, std::vector{-1.0}), mentions("weight 0"));
}

TEST_CASE("k-means++ finds a small, distant group from any seed, and repeats itself") {
  cv::Mat1f rows(1000, 3);
  cv::RNG{2}.fill(rows, cv::RNG::NORMAL, 0, 0.1);
  rows.rowRange(900, 980) += 20;
  rows.rowRange(980, 1000) -= 30;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    const Clusters found = k_means(rows, {.clusters = 3, .seed = seed});
    CHECK(std::ranges::count(found.nearest, found.nearest[900]) == 80);
    CHECK(std::ranges::count(found.nearest, found.nearest[980]) == 20);
    CHECK(cv::norm(k_means(rows, {.clusters = 3, .seed = seed}).centres, found.centres) == 0);
  }
}
