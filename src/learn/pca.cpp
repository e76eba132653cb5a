#include "blemish/learn/pca.hpp"

#include <cmath>

#include "learn/blocks.hpp"
#include "learn/solvers.hpp"

namespace blemish {
namespace {

/// (rows - origin)' * (rows - origin) / divisor
cv::Mat1d scatter(const cv::Mat1f& rows, const cv::Mat1f& origin, int divisor) {
  std::vector<double> sums = learn::sum_blocks(
      rows.rows, std::size_t{1} * rows.cols * rows.cols, [&](cv::Range block, auto out) {
        const cv::Mat1f offsets = learn::centred(rows.rowRange(block), origin);
        learn::add_to(out, learn::product(learn::transposed(offsets), offsets));
      });
  return cv::Mat1d(rows.cols, rows.cols, sums.data()) / divisor;
}

int count_components(const cv::Mat1d& variances, const PcaOptions& options) {
  const double wanted = options.variance * cv::sum(variances)[0];
  int count = 1;
  double explained = variances(0);
  while (count < std::min(options.components, variances.cols) && explained < wanted &&
         variances(count) > 1e-6 * variances(0)) {
    explained += variances(count++);
  }
  return count;
}

}  // namespace

Pca Pca::fit(const cv::Mat1f& rows, const PcaOptions& options) {
  validate_training_rows(rows);
  require(options.components >= 1, "components must be positive, but is ", options.components);
  require(options.variance > 0 && options.variance <= 1,
          "variance must be above 0 and at most 1, but is ", options.variance);
  Pca pca;
  pca.mean_ = learn::column_means(rows);

  // The products of pairs of rows have the same spectrum as those of pairs of features.
  const bool wide = rows.cols > rows.rows;
  const cv::Mat1f columns = wide ? cv::Mat1f(learn::centred(rows, pca.mean_).t()) : cv::Mat1f{};
  const learn::Spectrum spectrum =
      learn::spectrum(wide ? scatter(columns, cv::Mat1f::zeros(1, rows.rows), rows.rows)
                           : scatter(rows, pca.mean_, rows.rows));
  const cv::Range kept{0, count_components(spectrum.values, options)};
  spectrum.values.colRange(kept).convertTo(pca.variances_, CV_32F);
  spectrum.vectors.colRange(kept).convertTo(pca.axes_, CV_32F);
  if (wide) pca.axes_ = learn::product(learn::as_is(columns), pca.axes_);

  for (int component = 0; component < kept.end; ++component) {
    cv::Mat1f axis = pca.axes_.col(component);
    const double variance = pca.variances_(component);
    if (variance <= 0) continue;
    const auto [least, most] = std::minmax_element(axis.begin(), axis.end());
    axis *= std::copysign(1 / cv::norm(axis), *least + *most) /
            (options.whiten ? std::sqrt(variance) : 1);
  }
  return pca;
}

cv::Mat1f Pca::project(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  return learn::map_blocks(rows, components(), [&](const cv::Mat1f& block) {
    return learn::product(learn::as_is(learn::centred(block, mean_)), axes_);
  });
}

void Pca::save(Arrays& arrays, const std::string& name) const {
  arrays[name + ".mean"] = mean_;
  arrays[name + ".axes"] = axes_;
  arrays[name + ".variances"] = variances_;
}

Pca Pca::load(const Arrays& arrays, const std::string& name) {
  Pca pca;
  pca.axes_ = load_array(arrays, name + ".axes");
  pca.mean_ = load_array(arrays, name + ".mean", 1, pca.features());
  pca.variances_ = load_array(arrays, name + ".variances", 1, pca.components());
  return pca;
}

}  // namespace blemish
