#include "blemish/texture/saliency.hpp"

#include <complex>
#include <limits>

#include "texture/samples.hpp"

using namespace blemish;

namespace {

std::vector<cv::Mat1f> all_saliencies(const cv::Mat& image, const Roi& roi = {}) {
  return {phase_only_saliency(image, {}, roi), spectral_residual_saliency(image, {}, roi),
          boolean_map_saliency(image, {}, roi), mcue2_saliency(image, {}, roi)};
}

cv::Mat1f grainy(cv::Size size) {
  cv::Mat1f image{size};
  cv::RNG(5).fill(image, cv::RNG::NORMAL, 0, 3);
  return image;
}

cv::Point peak_place(const cv::Mat1f& map) {
  cv::Point place;
  cv::minMaxLoc(map, nullptr, nullptr, nullptr, &place);
  return place;
}

cv::Mat1d with_unit_peak(const cv::Mat& map) { return cv::Mat{map / cv::norm(map, cv::NORM_INF)}; }

using Waves = cv::Mat_<std::complex<double>>;

Waves fourier_slowly(const Waves& in, int sign) {
  Waves out = Waves::zeros(in.size());
  for (int k = 0; k < in.size().area(); ++k) {
    for (int i = 0; i < in.size().area(); ++i) {
      const int down = (k / in.cols) * (i / in.cols);
      const int across = (k % in.cols) * (i % in.cols);
      const double turns = 1.0 * down / in.rows + 1.0 * across / in.cols;
      out(k) += in(i)*std::polar(1.0, sign * 2 * CV_PI * turns);
    }
  }
  return out;
}

/// The squared image of F over the geometric mean of |F| within `reach` frequencies, unsmoothed.
cv::Mat1d whitened_power_slowly(const cv::Mat& image, int reach) {
  const cv::Mat1f turned = detail::looped_rows(cv::Mat{detail::levelled({image, {}}).t()});
  const cv::Mat1f loop = detail::looped_rows(cv::Mat{turned.t()});
  Waves waves(loop.size());
  std::copy(loop.begin(), loop.end(), waves.begin());
  waves = fourier_slowly(waves, -1);
  waves(0, 0) = std::max(std::abs(waves(0, 1)), std::abs(waves(1, 0)));
  Waves white = waves.clone();
  for (int k = 0; k < loop.size().area(); ++k) {
    for (int dy = -reach; dy <= reach; ++dy) {
      for (int dx = -reach; dx <= reach; ++dx) {
        const auto wave =
            waves((k / loop.cols + dy + loop.rows) % loop.rows, (k + dx + loop.cols) % loop.cols);
        white(k) /= std::pow(std::abs(wave), std::pow(2 * reach + 1, -2));
      }
    }
  }
  white(0, 0) = 0;
  white = fourier_slowly(white, 1)(bounds(image));
  cv::Mat1d power(image.size());
  std::transform(white.begin(), white.end(), power.begin(), [](auto z) { return std::norm(z); });
  return cv::Mat{power / cv::mean(power)[0]};
}

/// With flood fills from a frame around the image, unsmoothed.
cv::Mat1d boolean_maps_slowly(const cv::Mat& image, int thresholds) {
  cv::Mat1d levels;
  cv::normalize(cv::Mat1d(image), levels, 0, thresholds, cv::NORM_MINMAX);
  cv::Mat1d sum = cv::Mat1d::zeros(image.size());
  for (int step = 0; step < thresholds; ++step) {
    for (cv::Mat side : {cv::Mat{levels > step + 0.5}, cv::Mat{levels <= step + 0.5}}) {
      cv::copyMakeBorder(side, side, 1, 1, 1, 1, cv::BORDER_CONSTANT, 255);
      cv::floodFill(side, {0, 0}, 0, nullptr, 0, 0, 8);
      cv::Mat1d attention;
      cv::normalize(cv::Mat1d(side({{1, 1}, image.size()})), attention);
      sum += attention;
    }
  }
  return with_unit_peak(sum);
}

}  // namespace

TEST_CASE("The spectral saliencies agree with a direct Fourier sum") {
  const cv::Mat image = noise_image({11, 7}, GENERATE(CV_8U, CV_16U, CV_32F));
  const cv::Mat1f phase = phase_only_saliency(image, {.sigma_px = 0});
  CHECK(gap(phase.mul(phase), whitened_power_slowly(image, 0)) < 1e-3);
  CHECK(gap(spectral_residual_saliency(image, {.sigma_px = 0}), whitened_power_slowly(image, 1)) <
        1e-3);
}

TEST_CASE("One odd pixel has a flat spectrum, so its saliency is the Gaussian itself") {
  cv::Mat1b image(101, 121, 90);
  image(50, 60) = 40;
  const cv::Mat1d bell = cv::getGaussianKernel(19, 3);
  const cv::Mat1d expected = cv::Mat1d::zeros(image.size());
  with_unit_peak(bell * bell.t()).copyTo(expected({51, 41, 19, 19}));
  CHECK(gap(with_unit_peak(phase_only_saliency(image)), expected) < 0.03);
  CHECK(gap(with_unit_peak(spectral_residual_saliency(image)), expected) < 0.03);
  CHECK(gap(boolean_map_saliency(image), expected) < 1e-5);
}

TEST_CASE("Boolean maps agree with flood fills") {
  const cv::Mat image = noise_image({37, 23}, GENERATE(CV_16U, CV_32F));
  CHECK(gap(boolean_map_saliency(image, {.thresholds = 9, .sigma_px = 0}),
            boolean_maps_slowly(image, 9)) < 1e-5);
}

TEST_CASE("MCue2 is the product of its cues") {
  const cv::Mat1b image = noise_image({83, 75}, CV_8U).clone();
  const cv::Mat1d values(image);
  const auto around = [&](int side) {
    cv::Mat1d means;
    cv::blur(values, means, {side, side});
    return cv::Mat1d(means - values);
  };
  cv::Mat1d dx;
  cv::Mat1d dy;
  cv::Sobel(values, dx, CV_64F, 1, 0);
  cv::Sobel(values, dy, CV_64F, 0, 1);
  cv::magnitude(dx, dy, dx);
  const cv::Mat cues =
      with_unit_peak(cv::abs(around(17)) + cv::abs(around(35)) + cv::abs(around(71))) +
      with_unit_peak(dx) + 3 * with_unit_peak(phase_only_saliency(image, {.sigma_px = 0}));
  const cv::Mat1d dark(cv::Mat{around(35) > 15 - 1e-6});
  const cv::Mat1d figures(boolean_map_saliency(image, {.sigma_px = 0}));
  CHECK(gap(mcue2_saliency(image, {.sigma_px = 0}), figures.mul(dark * 3 / 255 + 1).mul(cues)) <
        1e-3);
}

TEST_CASE("The spectral saliencies are quiet at the borders of a sloping surface") {
  cv::Mat1f image = grainy({251, 211});
  image.forEach([](float& value, const int* at) { value += 0.3 * at[0] + 0.4 * at[1]; });
  const cv::Mat1b rim(image.size(), 255);
  rim(grown(bounds(image), -3)) = 0;
  for (const cv::Mat1f& map : {phase_only_saliency(image), spectral_residual_saliency(image)}) {
    CHECK(cv::mean(map, rim)[0] == Approx(cv::mean(map)[0]).epsilon(0.2));
  }
}

TEST_CASE("The spectral saliencies find a pit in a weave, also at the border") {
  const cv::Point pit = GENERATE(cv::Point{70, 40}, cv::Point{1, 60}, cv::Point{129, 95});
  const cv::Mat1f image(grating({131, 97}, 7.3, 33) + grainy({131, 97}));
  image(grown({pit, cv::Size{1, 1}}, 2) & bounds(image)) -= 30;
  CHECK(cv::norm(peak_place(phase_only_saliency(image)) - pit) < 3);
  CHECK(cv::norm(peak_place(spectral_residual_saliency(image)) - pit) < 3);
}

TEST_CASE("Saliency is finite at any size, and zero for a flat image") {
  const cv::Size size = GENERATE(cv::Size{1, 1}, cv::Size{2, 1}, cv::Size{1, 13}, cv::Size{2, 2},
                                 cv::Size{2, 9}, cv::Size{53, 31});
  const int depth = GENERATE(CV_8U, CV_16U, CV_32F);
  cv::Mat image = noise_image(size, depth);
  for (const cv::Mat1f& map : all_saliencies(image)) {
    CHECK(map.size() == size);
    CHECK(cv::checkRange(map, true, nullptr, 0, 1e6));
  }
  image = 77.7;
  for (const cv::Mat1f& map : all_saliencies(image)) CHECK(gap(map, cv::Mat1f::zeros(size)) == 0);
}

TEST_CASE("Saliency does not depend on gain, brightness, stride or threads") {
  const cv::Mat image = noise_image({601, 457}, CV_16U);
  const int threads = cv::getNumThreads();
  cv::setNumThreads(1);
  const auto alone = all_saliencies(image);
  cv::setNumThreads(2);
  const auto shared = all_saliencies(image.clone());
  cv::setNumThreads(threads);
  const auto scaled = all_saliencies(cv::Mat1f(image) / 65536 - 2);
  for (std::size_t i = 0; i < alone.size(); ++i) {
    CHECK(gap(alone[i], shared[i]) == 0);
    CHECK(gap(alone[i], scaled[i]) < 1e-3);
  }
}

TEST_CASE("Saliency sees nothing outside its region") {
  cv::Mat1f image(grainy({120, 100}) + 100);
  image({80, 50, 5, 5}) -= 30;
  const cv::Mat1b mask = cv::Mat1b::zeros(image.size());
  ring_mask({101, 90}).copyTo(mask({10, 5, 101, 90}));
  const auto maps = all_saliencies(image, from_mask(mask));
  image.setTo(std::numeric_limits<float>::quiet_NaN(), ~mask);
  const auto again = all_saliencies(image, from_mask(mask));
  for (std::size_t i = 0; i < maps.size(); ++i) {
    CHECK(gap(maps[i], again[i]) == 0);
    CHECK(cv::norm(maps[i], cv::NORM_INF, ~mask) == 0);
    CHECK(cv::norm(peak_place(maps[i]) - cv::Point{82, 52}) < 3);
  }
}

TEST_CASE("Saliency names what it cannot use") {
  cv::Mat1f image = grainy({20, 20});
  CHECK_THROWS_WITH(phase_only_saliency(image, {.sigma_px = -1}), mentions("sigma_px"));
  CHECK_THROWS_WITH(boolean_map_saliency(image, {.thresholds = 0}), mentions("thresholds"));
  CHECK_THROWS_WITH(mcue2_saliency(image, {.dark_offset = -1}), mentions("offset"));
  CHECK_THROWS_WITH(mcue2_saliency(image, {}, Region{}), mentions("region"));
  CHECK_THROWS_WITH(mcue2_saliency(cv::Mat3b::zeros(4, 4)), mentions("channels"));
  image(3, 4) = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH(phase_only_saliency(image), mentions("NaN"));
  CHECK_THROWS_WITH(spectral_residual_saliency(image), mentions("NaN"));
  CHECK_THROWS_WITH(boolean_map_saliency(image), mentions("NaN"));
  CHECK_THROWS_WITH(mcue2_saliency(image), mentions("NaN"));
}
