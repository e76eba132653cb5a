#include "blemish/learn/mixture.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "blemish/learn/k_means.hpp"
#include "learn/blocks.hpp"
#include "learn/solvers.hpp"

namespace blemish {
namespace {

/// A component's moments are the weighted sum of v' * v, where v = (row - origin, 1). That square
/// holds the scatter, the sum of the offsets and, last, the sum of the weights.
std::size_t moment_count(int features) { return (features + std::size_t{1}) * (features + 1); }

/// Adds the moments of each component, with a column of `shares` as its weights.
void add_moments(std::span<double> moments, const cv::Mat1f& rows, const cv::Mat1f& shares,
                 const cv::Mat1f& origins) {
  constexpr float least_share = 1e-3F;
  cv::Mat1f offsets(rows.rows, rows.cols + 1);
  for (int component = 0; component < origins.rows; ++component) {
    int count = 0;
    for (int row = 0; row < rows.rows; ++row) {
      if (shares(row, component) < least_share) continue;
      const float root = std::sqrt(shares(row, component));
      std::transform(rows[row], rows[row] + rows.cols, origins[component], offsets[count],
                     [root](float value, float origin) { return root * (value - origin); });
      offsets(count++, rows.cols) = root;
    }
    if (count == 0) continue;
    const cv::Mat1f used = offsets.rowRange(0, count);
    learn::add_to(moments.subspan(component * moment_count(rows.cols)),
                  learn::product(learn::transposed(used), used));
  }
}

/// At most `count` rows, drawn so that no order in them matters.
cv::Mat1f draw_rows(const cv::Mat1f& rows, int count, std::uint64_t seed) {
  if (rows.rows <= count) return rows;
  cv::RNG random{seed};
  std::vector<int> indices(count);
  for (int& index : indices) index = random.uniform(0, rows.rows);
  return pick_rows(rows, indices);
}

}  // namespace

GaussianMixture::GaussianMixture(cv::Mat1f weights, cv::Mat1f means, cv::Mat1f whiteners)
    : weights_(std::move(weights)), means_(std::move(means)), whiteners_(std::move(whiteners)) {
  for (int component = 0; component < components(); ++component) {
    double peak = std::log(weights_(component)) - features() * std::log(2 * std::numbers::pi) / 2;
    for (int x = 0; x < features(); ++x)
      peak += std::log(whiteners_(component * features() + x, x));
    require(std::isfinite(peak), "component ", component, " of the mixture has no density");
    log_peaks_.push_back(static_cast<float>(peak));
  }
}

GaussianMixture GaussianMixture::from_moments(const std::vector<double>& moments,
                                              const cv::Mat1f& origins, double ridge) {
  const int size = origins.cols;
  const auto mass_of = [&](int component) {
    return moments[(component + 1) * moment_count(size) - 1];
  };
  int largest = 0;
  for (int component = 1; component < origins.rows; ++component) {
    if (mass_of(component) > mass_of(largest)) largest = component;
  }

  cv::Mat1f weights;
  cv::Mat1f means;
  cv::Mat1f whiteners;
  for (int component = 0; component < origins.rows; ++component) {
    const double mass = mass_of(component);
    if (mass <= size && component != largest) continue;
    const cv::Mat1d square =
        cv::Mat1d(moments, false).reshape(1, origins.rows).row(component).reshape(1, size + 1) /
        mass;
    const cv::Mat1d shift = square.row(size).colRange(0, size);
    const cv::Mat1d covariance =
        square({0, 0, size, size}) - shift.t() * shift + ridge * cv::Mat1d::eye(size, size);
    weights.push_back(static_cast<float>(mass));
    means.push_back(cv::Mat1f(origins.row(component) + cv::Mat1f(shift)));
    whiteners.push_back(cv::Mat1f(learn::whitener(covariance)));
  }
  return {weights / cv::sum(weights)[0], means, whiteners};
}

GaussianMixture GaussianMixture::fit(const cv::Mat1f& rows, const MixtureOptions& options,
                                     const Progress& progress) {
  validate_training_rows(rows);
  require(options.components >= 1, "components must be positive, but is ", options.components);
  require(options.ridge > 0, "ridge must be positive, but is ", options.ridge);
  const cv::Mat1f few =
      draw_rows(rows, 256 * std::max(options.components, rows.cols), options.seed);
  const double variance = cv::norm(learn::centred(few, learn::column_means(few)), cv::NORM_L2SQR) /
                          static_cast<double>(few.total());
  const double ridge = options.ridge * (variance > 0 ? variance : 1);

  const Clusters clusters = k_means(few, {.clusters = options.components, .seed = options.seed});
  cv::Mat1f members(few.rows, clusters.centres.rows, 0.0F);
  for (int row = 0; row < few.rows; ++row) members(row, clusters.nearest[row]) = 1;
  const auto add_members = [&](cv::Range block, std::span<double> sums) {
    add_moments(sums, few.rowRange(block), members.rowRange(block), clusters.centres);
  };
  GaussianMixture mixture =
      from_moments(learn::sum_blocks(few.rows, members.cols * moment_count(rows.cols), add_members),
                   clusters.centres, ridge);

  // The last sum is that of the log densities.
  const auto expect = [&](cv::Range block, std::span<double> sums) {
    cv::Mat1f shares = mixture.log_joint(rows.rowRange(block)).t();
    sums.back() += cv::sum(learn::normalize_logs(shares))[0];
    add_moments(sums.first(sums.size() - 1), rows.rowRange(block), shares, mixture.means_);
  };
  double before = -std::numeric_limits<double>::infinity();
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    report_progress(progress, "fitting a mixture", iteration, options.iterations);
    std::vector<double> moments =
        learn::sum_blocks(rows.rows, mixture.components() * moment_count(rows.cols) + 1, expect);
    const double likelihood = moments.back() / static_cast<double>(rows.total());
    moments.pop_back();
    mixture = from_moments(moments, mixture.means_, ridge);
    if (std::abs(likelihood - before) < options.tolerance) break;
    before = likelihood;
  }
  return mixture;
}

cv::Mat1f GaussianMixture::log_joint(const cv::Mat1f& rows) const {
  // With a column for each sample, every step runs along whole vectors.
  const cv::Mat1f columns = rows.t();
  const int count = columns.cols;
  constexpr int band = 8;
  cv::Mat1f offsets(columns.size());
  cv::Mat1f whitened(band, count);
  cv::Mat1f logs(components(), count);
  for (int component = 0; component < components(); ++component) {
    for (int y = 0; y < features(); ++y) {
      std::transform(columns[y], columns[y] + count, offsets[y],
                     [mean = means_(component, y)](float value) { return value - mean; });
    }
    float* const log = logs[component];
    std::fill_n(log, count, log_peaks_[component]);
    // Bands of the whitener skip the zeros above its diagonal.
    for (int end = features(); end > 0; end -= band) {
      const int height = std::min(band, end);
      const float* const start = whiteners_[component * features() + end - height];
      kernels::multiply({{start, height, end, whiteners_.step1(), 1},
                         learn::as_is(offsets),
                         nullptr,
                         whitened[0],
                         whitened.step1()});
      for (int y = 0; y < height; ++y) {
        std::transform(log, log + count, whitened[y], log,
                       [](float sum, float value) { return sum - 0.5F * value * value; });
      }
    }
  }
  return logs;
}

cv::Mat1f GaussianMixture::log_density(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  return learn::map_blocks(rows, 1, [&](const cv::Mat1f& block) {
    cv::Mat1f logs = log_joint(block).t();
    return learn::normalize_logs(logs);
  });
}

void GaussianMixture::save(Arrays& arrays, const std::string& name) const {
  arrays[name + ".weights"] = weights_;
  arrays[name + ".means"] = means_;
  arrays[name + ".whiteners"] = whiteners_;
}

GaussianMixture GaussianMixture::load(const Arrays& arrays, const std::string& name) {
  const cv::Mat1f means = load_array(arrays, name + ".means");
  return {load_array(arrays, name + ".weights", means.rows, 1), means,
          load_array(arrays, name + ".whiteners", means.rows * means.cols, means.cols)};
}

}  // namespace blemish
