#include "blemish/learn/descend.hpp"

#include <Eigen/Core>
#include <cmath>
#include <map>

namespace blemish {

std::vector<double> descend(const Objective& objective, std::vector<double> start,
                            const DescentOptions& options, const Progress& progress) {
  constexpr double mean_memory = 0.9;
  constexpr double square_memory = 0.999;
  std::vector<double> slopes(start.size());
  auto x = Eigen::ArrayXd::Map(start.data(), std::ssize(start));
  auto gradient = Eigen::ArrayXd::Map(slopes.data(), x.size());
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(x.size());
  Eigen::ArrayXf square = mean;
  for (int step = 0; step < options.steps; ++step) {
    report_progress(progress, "fitting", step, options.steps);
    const double value = objective(start, slopes);
    require(std::isfinite(value), "the objective is ", value, " at step ", step);
    gradient += options.strength * x;
    mean = mean_memory * mean + (1 - mean_memory) * gradient.cast<float>();
    square = square_memory * square + (1 - square_memory) * gradient.cast<float>().square();
    const double rate = options.rate * std::min(2 - 2.0 * step / options.steps, 1.0);
    // Both averages start at zero, which these factors undo.
    const double length = rate * std::sqrt(1 - std::pow(square_memory, step + 1)) /
                          (1 - std::pow(mean_memory, step + 1));
    x = (1 - rate * options.decay) * x - length * (mean / (square + 1e-18F).sqrt()).cast<double>();
  }
  return start;
}

ClassDraws::ClassDraws(const std::vector<int>& classes, const std::vector<int>& rows) {
  require(!rows.empty(), "there are no rows to draw from");
  std::map<int, std::vector<int>> by_class;
  for (const int row : rows) by_class[classes.at(row)].push_back(row);
  for (auto& [label, members] : by_class) members_.push_back(std::move(members));
}

int ClassDraws::next(cv::RNG& random) const {
  const std::vector<int>& members = members_[random(members_.size())];
  return members[random(members.size())];
}

}  // namespace blemish
