#include <numeric>

#include "blemish/texture/fourier.hpp"
#include "blemish/texture/gabor.hpp"
#include "texture/samples.hpp"

using namespace blemish;

namespace {

/// With the whole two-dimensional filter, at every pixel.
cv::Mat1d gabor_slowly(const cv::Mat& image, double wavelength, double angle) {
  const double sigma = 0.562172 * wavelength;
  const int radius = cvCeil(3.5 * sigma);
  const cv::Mat bell = cv::getGaussianKernel(2 * radius + 1, sigma);
  const cv::Mat1d envelope = bell * bell.t();
  cv::Mat1d even = envelope.clone();
  cv::Mat1d odd = envelope.clone();
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const double phase = 2 * CV_PI * (x * std::cos(angle) + y * std::sin(angle)) / wavelength;
      even(y + radius, x + radius) *= std::cos(phase);
      odd(y + radius, x + radius) *= std::sin(phase);
    }
  }
  cv::Mat values;
  image.convertTo(values, CV_64F);
  cv::filter2D(values, even, -1, even - cv::sum(even)[0] * envelope);
  cv::filter2D(values, odd, -1, odd);
  return cv::Mat{even.mul(even) + odd.mul(odd)};
}

double sum_of(const Features& features, int first, int count) {
  return std::accumulate(&features.values[first], &features.values[first] + count, 0.0);
}

}  // namespace

TEST_CASE("Gabor energies are within 1% of filtering every pixel") {
  const auto [size, depth, angles] = GENERATE(table<cv::Size, int, int>(
      {{{150, 133}, CV_8U, 6}, {{790, 40}, CV_16U, 3}, {{5, 9}, CV_32F, 4}}));
  cv::Mat image = noise_image(size, depth);
  image({0, 0, size.width / 2, size.height / 2}) /= 8;
  const GaborOptions options{{3, 7, 16}, angles};
  std::vector<cv::Mat1d> expected;
  for (const double wavelength : options.wavelengths_px) {
    for (int i = 0; i < angles; ++i) {
      expected.push_back(gabor_slowly(image, wavelength, CV_PI * i / angles));
    }
  }
  // The smallest image has nothing at the longest wavelength but what the cut-off lets through.
  const double floor = size.area() < 100 ? 1e-8 : 0;
  on_every_target([&] {
    const FeatureMaps maps = gabor_maps(image, {1, 1}, options);
    const Features features = gabor_features(image, options);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      INFO(maps.names[i] << " of " << image.size());
      CHECK(cv::norm(cv::Mat1d(maps.values[i]), expected[i]) <
            0.01 * cv::norm(expected[i]) + floor);
      CHECK(features.values[i] == Approx(cv::mean(expected[i])[0]).epsilon(0.01));
    }
  });
}

TEST_CASE("Gabor energies in a region are the means of its maps") {
  const cv::Mat image = noise_image({330, 300}, CV_8U);
  const cv::Mat1b mask = ring_mask(image.size());
  const FeatureMaps maps = gabor_maps(image, {1, 1}, {}, from_mask(mask));
  const Features features = gabor_features(image, {}, from_mask(mask));
  for (const std::string& name : maps.names) {
    CHECK(features[name] == Approx(cv::mean(maps[name], mask)[0]).epsilon(0.01));
  }
}

TEST_CASE("Gabor filters do not respond to brightness, at borders either") {
  for (const int level : {50, 200}) {
    const cv::Mat1b flat(40, 70, level);
    CHECK(cv::norm(gabor_features(flat).values) == 0);
    for (const cv::Mat1f& map : gabor_maps(flat, {1, 1}).values) CHECK(cv::norm(map) == 0);
  }
  // Far from a step, where the image is flat at another level than in its corner.
  cv::Mat1b step(30, 100, 50);
  cv::rectangle(step, cv::Rect{10, 0, 90, 30}, 200, cv::FILLED);
  for (const cv::Mat1f& map : gabor_maps(step, {1, 1}, {{8}}).values) CHECK(map(29, 99) < 1e-8);
}

TEST_CASE("a wave excites the Gabor filter of its own length and angle") {
  const FeatureMaps maps = gabor_maps(grating({120, 120}, 8, 30), {5, 5}, {{4, 8}});
  CHECK(maps["wavelength8.angle30.energy"](60, 60) == Approx(20 * 20 / 4).epsilon(0.001));
  CHECK(maps["wavelength8.angle150.energy"](60, 60) < 0.01);
  CHECK(maps["wavelength4.angle30.energy"](60, 60) < 5);
}

TEST_CASE("a sample grid restores a polynomial, and weighs a region fairly") {
  const detail::SampleGrid grid{{1030, 1400}, 4, 4};
  const auto bowl = [](cv::Point at) { return 1 + std::pow(at.x / 500.0, 3) + at.y * at.y / 1e6; };
  const auto tabulate = [&](const cv::Rect& area, int stride) {
    cv::Mat1f values{area.size()};
    for (int y = 0; y < area.height; ++y) {
      for (int x = 0; x < area.width; ++x)
        values(y, x) = bowl(stride * (area.tl() + cv::Point{x, y}));
    }
    return values;
  };
  const cv::Mat1f truth = tabulate({{}, grid.image}, 1);
  CHECK(gap(grid.enlarged(tabulate(grid.samples(), 4)), truth) < 1e-5);
  const cv::Mat1b mask = ring_mask(grid.image);
  CHECK(grid.weights(from_mask(mask)).dot(tabulate(grid.samples(), 4)) ==
        Approx(cv::mean(truth, mask)[0]).epsilon(1e-6));
}

TEST_CASE("a wave falls in its own ring and wedge") {
  const auto [wavelength, ring, wedge] =
      GENERATE(table<double, int, int>({{2.4, 0, 0}, {4.8, 2, 2}, {6.7, 3, 7}, {3.3, 1, 4}}));
  const FeatureMaps maps = fourier_maps(grating({200, 170}, wavelength, 22.5 * wedge));
  CHECK(maps[text("ring", ring)](80, 90) == Approx(20 * 20 / 2).epsilon(0.03));
  CHECK(maps[text("wedge", wedge)](80, 90) == Approx(20 * 20 / 2).epsilon(0.03));
}

TEST_CASE("rings, like wedges, sum to the variance") {
  const cv::Mat image = noise_image({600, 90}, GENERATE(CV_8U, CV_16U, CV_32F));
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image, mean, deviation);
  const Features features = fourier_features(image);
  CHECK(sum_of(features, 0, 8) == Approx(deviation[0] * deviation[0]).epsilon(0.02));
  CHECK(sum_of(features, 8, 8) == Approx(sum_of(features, 0, 8)).epsilon(1e-4));
  // White noise fills each ring in proportion to its area.
  CHECK(features["ring1"] / sum_of(features, 0, 8) == Approx(CV_PI / 16).epsilon(0.05));
  CHECK(features["ring1"] == Approx(cv::mean(fourier_maps(image)["ring1"])[0]));
  CHECK(cv::norm(fourier_features(cv::Mat1b(9, 80, 200)).values) == 0);
}

TEST_CASE("spectral options that cannot work are refused by name") {
  const cv::Mat image = pinned_image();
  CHECK_THROWS_WITH(gabor_features(image, {{1.5}}), mentions("wavelength must be from 2"));
  CHECK_THROWS_WITH(gabor_features(image, {{std::nan("")}}), mentions("wavelength"));
  CHECK_THROWS_WITH(gabor_features(image, {.angles = 0}), mentions("angles"));
  CHECK_THROWS_WITH(fourier_features(image, {.block_px = 48}), mentions("power of two"));
}
