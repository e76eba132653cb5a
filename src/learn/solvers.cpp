#include "learn/solvers.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "blemish/core/error.hpp"

namespace blemish::learn {
namespace {

Eigen::MatrixXd from_symmetric(const cv::Mat1d& matrix) {
  CV_Assert(matrix.isContinuous());
  return Eigen::MatrixXd::Map(matrix[0], matrix.rows, matrix.cols);
}

cv::Mat1d to_opencv(const Eigen::MatrixXd& matrix) {
  cv::Mat1d copy(static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()));
  Eigen::MatrixXd::Map(copy[0], copy.cols, copy.rows) = matrix.transpose();
  return copy;
}

}  // namespace

Spectrum spectrum(const cv::Mat1d& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{from_symmetric(symmetric)};
  require(solver.info() == Eigen::Success, "the features are too large to find their components");
  return {to_opencv(solver.eigenvalues().reverse().transpose()),
          to_opencv(solver.eigenvectors().rowwise().reverse())};
}

cv::Mat1d whitener(const cv::Mat1d& covariance) {
  const Eigen::LLT<Eigen::MatrixXd> factors{from_symmetric(covariance)};
  require(factors.info() == Eigen::Success && cv::checkRange(covariance),
          "a covariance cannot be inverted; standardise the features, or raise the ridge");
  return to_opencv(
      factors.matrixL().solve(Eigen::MatrixXd::Identity(covariance.rows, covariance.cols)));
}

}  // namespace blemish::learn
