#include "blemish/learn/standardizer.hpp"

#include <cmath>

#include "learn/blocks.hpp"

namespace blemish {

Standardizer Standardizer::fit(const cv::Mat1f& rows) {
  validate_training_rows(rows);
  Standardizer fitted;
  fitted.mean_ = learn::column_means(rows);
  const float* const mean = fitted.mean_[0];
  const std::vector<double> squares =
      learn::sum_blocks(rows.rows, rows.cols, [&](cv::Range block, std::span<double> sums) {
        for (int row = block.start; row < block.end; ++row) {
          for (int x = 0; x < rows.cols; ++x) sums[x] += std::pow(rows(row, x) - mean[x], 2);
        }
      });
  fitted.gain_.create(1, rows.cols);
  for (int x = 0; x < rows.cols; ++x) {
    const double deviation = std::sqrt(squares[x] / rows.rows);
    const double rounding = 1e-6 * std::abs(mean[x]) + 1e-30;
    fitted.gain_(x) = deviation > rounding ? 1 / deviation : 1;
  }
  return fitted;
}

cv::Mat1f Standardizer::apply(const cv::Mat1f& rows) const {
  validate_features(rows, features());
  cv::Mat1f out = learn::centred(rows, mean_);
  for (int row = 0; row < out.rows; ++row) {
    std::transform(out[row], out[row] + out.cols, gain_[0], out[row], std::multiplies{});
  }
  return out;
}

void Standardizer::save(Arrays& arrays, const std::string& name) const {
  arrays[name + ".mean"] = mean_;
  arrays[name + ".gain"] = gain_;
}

Standardizer Standardizer::load(const Arrays& arrays, const std::string& name) {
  Standardizer loaded;
  loaded.mean_ = load_array(arrays, name + ".mean", 1);
  loaded.gain_ = load_array(arrays, name + ".gain", 1, loaded.features());
  return loaded;
}

}  // namespace blemish
