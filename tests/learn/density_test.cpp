#include <cmath>
#include <numbers>

#include "blemish/learn/k_means.hpp"
#include "blemish/learn/kernels.hpp"
#include "blemish/learn/mixture.hpp"
#include "blemish/learn/pca.hpp"
#include "blemish/learn/standardizer.hpp"
#include "learn/clouds.hpp"
#include "support/simd.hpp"

using namespace blemish;

TEST_CASE("The product kernel gives the bits of a plain loop, and stays inside its output") {
  const int columns = GENERATE(1, 2, 3, 7, 16, 25, 33);
  const cv::Mat1f left = normal_rows(13, 19, 1);  // It is read transposed.
  const cv::Mat1f right = normal_rows(13, columns, 2);
  const cv::Mat1f offset = normal_rows(1, columns, 3);
  cv::Mat1f expected(20, columns + 1, 7.0F);
  for (int y = 0; y < 19; ++y) {
    for (int x = 0; x < columns; ++x) {
      expected(y, x) = offset(x);
      for (int inner = 0; inner < 13; ++inner) {
        const volatile float term = left(inner, y) * right(inner, x);  // Never fused with the sum.
        expected(y, x) += term;
      }
    }
  }
  on_every_target([&] {
    cv::Mat1f out(expected.size(), 7.0F);
    kernels::multiply({{left[0], 19, 13, 1, left.step1()},
                       {right[0], 13, columns, right.step1(), 1},
                       offset[0],
                       out[0],
                       out.step1()});
    CHECK(largest_difference(out, expected) == 0);
  });
}

TEST_CASE("Standardised features have mean 0 and deviation 1, and a constant one is centred") {
  const cv::Mat1f rows({2, 3}, {1, 1000.5F, 0.1F, 5, 1001.5F, 0.1F});
  const cv::Mat1f expected({2, 3}, {-1, -1, 0, 1, 1, 0});
  Arrays arrays;
  Standardizer::fit(rows).save(arrays, "s");
  CHECK(largest_difference(Standardizer::load(arrays, "s").apply(rows), expected) == 0);
  CHECK_THROWS_WITH(Standardizer::fit(rows).apply(rows.colRange(0, 2)), mentions("2 features"));
  CHECK_THROWS_WITH(Standardizer{}.apply(rows), mentions("not been fitted"));
  CHECK_THROWS_WITH(Standardizer::fit(cv::Mat1f({1, 2}, {0, NAN})), mentions("feature 1 of row 0"));
}

TEST_CASE("Principal components agree with OpenCV's, for tall and for wide data") {
  const cv::Size size = GENERATE(cv::Size{9, 3000}, cv::Size{200, 12});
  const cv::Mat1f rows =
      normal_rows(size.height, size.width, 1) * normal_rows(size.width, size.width, 2) + 50;
  const Pca pca = Pca::fit(rows, {.components = 5});
  const cv::PCA peer{cv::Mat1d(rows), cv::noArray(), cv::PCA::DATA_AS_ROW, 5};
  CHECK(largest_difference(cv::Mat1d(pca.variances()).t() / peer.eigenvalues,
                           cv::Mat1d::ones(5, 1)) < 1e-4);
  CHECK(largest_difference(cv::abs(cv::Mat1d(pca.project(rows))),
                           cv::abs(peer.project(cv::Mat1d(rows)))) < 2e-3);

  Arrays arrays;
  Pca::fit(rows, {.components = 5, .whiten = true}).save(arrays, "pca");
  const cv::Mat1f white = Pca::load(arrays, "pca").project(rows);
  CHECK(largest_difference(white.t() * white / white.rows, cv::Mat1f::eye(5, 5)) < 1e-4);
  arrays["pca.mean"] = cv::Mat1f(1, 2, 0.0F);
  CHECK_THROWS_WITH(Pca::load(arrays, "pca"), mentions("'pca.mean' has 2 columns"));
}

TEST_CASE("PCA keeps no more components than the data has, or than the share needs") {
  const cv::Mat1f rows = normal_rows(500, 2, 1) * normal_rows(2, 6, 2);
  CHECK(Pca::fit(rows).components() == 2);
  rows.col(0) *= 100;
  CHECK(Pca::fit(rows, {.variance = 0.9}).components() == 1);
  const cv::Mat1f flat(GENERATE(2, 20), 6, 3.0F);
  CHECK(largest_difference(Pca::fit(flat, {.whiten = true}).project(flat),
                           cv::Mat1f::zeros(flat.rows, 1)) == 0);
}

TEST_CASE("k-means finds separate clouds, and no more clusters than there are different rows") {
  const Examples examples = clouds(300, 4, 3, 30, 1);
  const Clusters clusters = k_means(examples.rows, {.clusters = 3});
  for (int row = 0; row < 300; ++row) {
    CHECK(clusters.centres(clusters.nearest[row], row % 3) == Approx(30).margin(0.4));
  }
  CHECK(k_means(cv::Mat1f({4, 1}, {1, 2, 1, 2})).centres.rows == 2);
}

TEST_CASE("One Gaussian has the density of the sample's mean and covariance") {
  const int features = GENERATE(1, 8, 19);
  const cv::Mat1f mixing =
      normal_rows(features, features, 2) + 8 * cv::Mat1f::eye(features, features);
  const cv::Mat1f rows = normal_rows(700, features, 1) * mixing + 100;
  cv::Mat1d covariance;
  cv::Mat1d mean;
  cv::calcCovarMatrix(cv::Mat1d(rows), covariance, mean,
                      cv::COVAR_NORMAL | cv::COVAR_ROWS | cv::COVAR_SCALE);
  const cv::Mat1f logs =
      GaussianMixture::fit(rows, {.components = 1, .ridge = 1e-9}).log_density(rows);
  for (int row = 0; row < rows.rows; row += 99) {
    const double distance = cv::Mahalanobis(cv::Mat1d(rows.row(row)), mean, covariance.inv());
    const double volume = cv::determinant(2 * std::numbers::pi * covariance);
    CHECK(logs(row) == Approx(-(distance * distance + std::log(volume)) / 2).margin(1e-3));
  }
}

TEST_CASE("A mixture recovers overlapping components, and its density integrates to 1") {
  const cv::Mat1f rows = normal_rows(20000, 1, 1);
  rows.rowRange(0, 5000) = rows.rowRange(0, 5000) * 0.5 + 3;
  const MixtureOptions options{.components = 2, .iterations = 200, .tolerance = 1e-7};
  const GaussianMixture mixture = GaussianMixture::fit(rows, options);
  const int small = mixture.weights()(0) < 0.5 ? 0 : 1;
  CHECK(mixture.weights()(small) == Approx(0.25).margin(0.01));
  CHECK(mixture.means()(small) == Approx(3).margin(0.03));
  CHECK(mixture.means()(1 - small) == Approx(0).margin(0.03));
  cv::Mat1f grid(2000, 1);
  for (int row = 0; row < grid.rows; ++row) grid(row) = (row - 1000) * 0.01F;
  cv::Mat1f density;
  cv::exp(mixture.log_density(grid), density);
  CHECK(cv::sum(density)[0] * 0.01 == Approx(1).margin(1e-4));
}

TEST_CASE("A mixture is the same on any number of threads and after reloading") {
  cv::Mat1f rows = clouds(5000, 10, 3, 3, 1).rows;
  CHECK(difference_by_threads([&] { return GaussianMixture::fit(rows).log_density(rows); }) == 0);
  const GaussianMixture mixture = GaussianMixture::fit(rows);
  Arrays arrays;
  mixture.save(arrays, "m");
  CHECK(largest_difference(GaussianMixture::load(arrays, "m").log_density(rows.row(777)),
                           mixture.log_density(rows).row(777)) == 0);
  arrays["m.weights"] = cv::Mat1f(-mixture.weights());
  CHECK_THROWS_WITH(GaussianMixture::load(arrays, "m"), mentions("no density"));
  CHECK_THROWS_AS(GaussianMixture::fit(rows, {}, [](auto...) { return false; }), Cancelled);

  rows(1, 9) = NAN;
  const cv::Mat1f logs = mixture.log_density(rows.rowRange(0, 2));
  CHECK((std::isfinite(logs(0)) && std::isnan(logs(1))));
  CHECK(mixture.log_density({}).empty());
}

TEST_CASE("A mixture of too few or of equal rows has one finite component") {
  const cv::Mat1f rows = GENERATE(normal_rows(3, 10, 1), cv::Mat1f(100, 10, 2.0F));
  const GaussianMixture mixture = GaussianMixture::fit(rows);
  CHECK(mixture.components() == 1);
  CHECK(cv::checkRange(mixture.log_density(rows)));
}
