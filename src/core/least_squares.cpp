#include "core/least_squares.hpp"

#include <Eigen/Cholesky>

namespace blemish {
namespace {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMatrix, 0, Eigen::OuterStride<>> as_eigen(const cv::Mat1d& matrix) {
  return {matrix[0], matrix.rows, matrix.cols, {static_cast<Eigen::Index>(matrix.step1())}};
}

cv::Mat1d as_column(const Eigen::VectorXd& vector) {
  cv::Mat1d column(static_cast<int>(vector.size()), 1);
  std::copy(vector.begin(), vector.end(), column[0]);
  return column;
}

}  // namespace

cv::Mat1d least_squares(const cv::Mat1d& design, const cv::Mat1d& values,
                        const cv::Mat1d& weights) {
  const RowMatrix weighted = as_eigen(weights).col(0).asDiagonal() * as_eigen(design);
  Eigen::MatrixXd normal = weighted.transpose() * as_eigen(design);
  normal.diagonal().array() += 1e-9 * (normal.trace() + 1);
  return as_column(normal.llt().solve(weighted.transpose() * as_eigen(values).col(0)));
}

cv::Mat1d predict(const cv::Mat1d& design, const cv::Mat1d& c) {
  return as_column(as_eigen(design).leftCols(c.rows) * as_eigen(c).col(0));
}

}  // namespace blemish
