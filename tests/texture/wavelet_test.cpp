#include "blemish/texture/wavelet_features.hpp"
#include "texture/samples.hpp"

using namespace blemish;

namespace {

cv::Mat1d filter_slowly(const cv::Mat1d& image, const std::vector<float>& across,
                        const std::vector<float>& down, cv::Size size, int stride, int spacing) {
  const int taps = static_cast<int>(down.size());
  const int first = stride == 2 ? 2 - taps : spacing * (1 - taps / 2);
  cv::Mat1d band = cv::Mat1d::zeros(size);
  for (int at = 0; at < size.area(); ++at) {
    const cv::Point start = stride * cv::Point{at % size.width, at / size.width};
    for (int k = 0; k < taps * taps; ++k) {
      const int i = k % taps;
      const int j = k / taps;
      band(at) += across[i] * down[j] *
                  mirrored_at(image, start.x + first + spacing * i, start.y + first + spacing * j);
    }
  }
  return band;
}

/// The details of each level in turn, and then the approximation.
std::vector<cv::Mat> transform_slowly(cv::Mat1d image, const WaveletOptions& options, int stride) {
  const WaveletFilters f = wavelet_filters(options.wavelet);
  std::vector<cv::Mat> bands;
  for (int level = 0; level < options.levels; ++level) {
    const cv::Size size =
        stride == 1 ? image.size() : (image.size() + cv::Size{f.taps() - 1, f.taps() - 1}) / 2;
    const auto band = [&](const std::vector<float>& across, const std::vector<float>& down) {
      return filter_slowly(image, across, down, size, stride, stride == 1 ? 1 << level : 1);
    };
    bands.insert(bands.end(), {band(f.low, f.high), band(f.high, f.low), band(f.high, f.high)});
    image = band(f.low, f.low);
  }
  bands.push_back(image);
  return bands;
}

std::vector<cv::Mat> listed(const WaveletBands& all) {
  std::vector<cv::Mat> bands;
  for (const WaveletLevel& level : all.levels) {
    bands.insert(bands.end(), {level.horizontal, level.vertical, level.diagonal});
  }
  bands.push_back(all.approximation);
  return bands;
}

}  // namespace

TEST_CASE("every wavelet is orthonormal, with all its vanishing moments") {
  const std::vector<std::string> names = wavelet_names();
  for (std::size_t index = 0; index < names.size(); ++index) {
    INFO(names[index]);
    const WaveletFilters f = wavelet_filters(static_cast<Wavelet>(index));
    CHECK(f.taps() == (index == 0 ? 2 : 2 * (names[index].back() - '0')));
    for (int n = 0; 2 * n < f.taps(); ++n) {
      double overlap = 0;
      double moment = 0;
      for (int i = 2 * n; i < f.taps(); ++i) overlap += f.low[i] * f.low[i - 2 * n];
      for (int i = 0; i < f.taps(); ++i) moment += f.high[i] * std::pow(4.0 * i / f.taps() - 2, n);
      CHECK(overlap == Approx(n == 0 ? 1 : 0).margin(1e-6));
      CHECK(moment == Approx(0).margin(1e-5));
    }
  }
}

TEST_CASE("coefficients are those of PyWavelets") {
  const auto some = [](const WaveletBands& bands, cv::Point rest, cv::Point fine,
                       cv::Point coarse) {
    std::vector<double> values{bands.approximation(rest)};
    const std::vector<cv::Mat> all = listed(bands);
    for (int i = 0; i < 6; ++i) values.push_back(all[i].at<float>(i < 3 ? fine : coarse));
    return values;
  };
  const auto decimated = [&](Wavelet wavelet) {
    const WaveletBands bands = wavelet_transform(pinned_image(), {wavelet, 2});
    return some(bands, {2, 1}, {1, 0}, bounds(bands.approximation).br() - cv::Point{2, 1});
  };
  check_table(decimated(Wavelet::haar), {487.75, 20, 2, -46, -12.75, -19.25, 44.25});
  check_table(decimated(Wavelet::db4),
              {261.9901, 24.34457, 9.648127, -14.1688, 39.1185, -58.42402, -1.825508});
  check_table(decimated(Wavelet::sym6),
              {253.4025, 20.22817, -11.84152, 24.63164, -40.2893, 10.18125, 29.41829});
  check_table(
      some(stationary_wavelet_transform(pinned_image(), {Wavelet::db2, 2}), {8, 7}, {8, 7}, {8, 7}),
      {445.6622, 1.298072, 35.94038, -1.624442, -3.815622, 30.47502, -15.46083});
}

TEST_CASE("both transforms match their definitions") {
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  const cv::Size size =
      GENERATE(cv::Size{1, 7}, cv::Size{75, 22}, cv::Size{801, 3}, cv::Size{2, 790});
  const int stride = GENERATE(1, 2);
  const cv::Mat image = noise_image(size, depth);
  const WaveletOptions options{depth == CV_8U ? Wavelet::sym4 : Wavelet::db2, 3};
  const std::vector<cv::Mat> expected = transform_slowly(image, options, stride);
  const double tolerance = 2e-6 * cv::norm(expected.back(), cv::NORM_INF);
  on_every_target([&] {
    const auto bands = listed(stride == 2 ? wavelet_transform(image, options)
                                          : stationary_wavelet_transform(image, options));
    for (std::size_t i = 0; i < bands.size(); ++i) CHECK(gap(bands[i], expected[i]) < tolerance);
  });
}

TEST_CASE("the inverse restores an image of any size") {
  const cv::Size size = GENERATE(cv::Size{129, 255}, cv::Size{1, 7}, cv::Size{64, 2});
  const Wavelet wavelet = GENERATE(Wavelet::haar, Wavelet::db3, Wavelet::sym8);
  const cv::Mat image = noise_image(size, CV_8U);
  on_every_target([&] {
    CHECK(gap(inverse_wavelet_transform(wavelet_transform(image, {wavelet, 4})), image) < 1e-3);
  });
}

TEST_CASE("the inverse takes a large image, and refuses bands of the wrong size") {
  const cv::Mat image = noise_image({1101, 1002}, CV_8U);
  CHECK(gap(inverse_wavelet_transform(wavelet_transform(image)), image) < 1e-3);
  CHECK_THROWS_WITH(inverse_wavelet_transform(stationary_wavelet_transform(pinned_image())),
                    mentions("decimated"));
}

TEST_CASE("a defect at the left edge gives nothing at the right") {
  cv::Mat1b image = cv::Mat1b::zeros(255, 129);
  cv::rectangle(image, cv::Rect{0, 100, 2, 9}, 200, cv::FILLED);
  for (const auto& bands : {wavelet_transform(image), stationary_wavelet_transform(image)}) {
    for (const cv::Mat& band : listed(bands)) {
      CHECK(cv::norm(band.colRange(0, band.cols / 2)) > 1);
      CHECK(cv::norm(band.colRange(band.cols / 2, band.cols)) == 0);
    }
  }
}

TEST_CASE("band statistics are those of the bands") {
  const cv::Mat image = noise_image({2111, 9}, CV_16U);
  const cv::Mat1f band = wavelet_transform(image).levels[0].vertical;
  on_every_target([&] {
    const Features features = wavelet_features(image);
    CHECK(features["level1.vertical.mean_abs"] == Approx(cv::mean(cv::abs(band))[0]));
    CHECK(features["level1.vertical.rms"] == Approx(cv::norm(band) / std::sqrt(band.total())));
    CHECK(features["level1.vertical.peak"] == Approx(cv::norm(band, cv::NORM_INF)));
  });
}

TEST_CASE("stripes show in one band, in a region as in maps") {
  const cv::Mat image = grating({200, 160}, 2, 90);
  const WaveletOptions options{Wavelet::sym4, 2};
  const Features features = wavelet_features(image, options, from_mask(ring_mask(image.size())));
  CHECK(features["level1.horizontal.rms"] == Approx(40).epsilon(0.03));
  CHECK(features["level1.vertical.rms"] < 2);
  const FeatureMaps maps = wavelet_maps(image, {9, 9}, options);
  CHECK(gap(maps["level1.horizontal.rms"], cv::Mat1f(image.size(), 40)) < 1e-3);
  CHECK(cv::norm(maps["level2.horizontal.rms"], cv::NORM_INF) < 1e-3);
}

TEST_CASE("uneven light does not turn a region's outline into texture") {
  const cv::Mat image = grating({120, 100}, 480, 0);
  const Features features = wavelet_features(image, {}, from_mask(ring_mask(image.size())));
  // A step to the region's mean would be up to 12 grey levels high.
  CHECK(features["level1.vertical.peak"] < 1.5);
}
