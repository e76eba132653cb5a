#include <memory>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "blemish/texture/gabor.hpp"
#include "blemish/texture/glcm_maps.hpp"
#include "harness.hpp"

namespace bench {
namespace {

using Maps = std::vector<cv::Mat1f>;

/// Whether each of our maps is within a share of the peer's, in root mean square.
Contest map_contest(const std::function<Maps()>& ours, const std::function<void(Maps&)>& peer,
                    double tolerance) {
  const auto out = std::make_shared<std::array<Maps, 2>>();
  const auto close = [tolerance](const cv::Mat& a, const cv::Mat& b) {
    return cv::norm(a, b, cv::NORM_L2 | cv::NORM_RELATIVE) <= tolerance;
  };
  return {[=] {
            (*out)[0].clear();
            (*out)[0] = ours();
          },
          [=] { peer((*out)[1]); },
          [=] { return std::ranges::equal((*out)[0], (*out)[1], close); }};
}

/// The quickest loop over windows that we know: it builds no matrix, and one look-up for each pair
/// adds to both features.
void loop_over_windows(const cv::Mat& image, int side, Maps& maps) {
  constexpr double unit = 1 << 23;
  std::array<std::uint64_t, 63> terms{};
  for (int d = -31; d <= 31; ++d) {
    terms[d + 31] = (static_cast<std::uint64_t>(d * d) << 32U) + cvRound(unit / (1 + d * d));
  }
  const cv::Mat1b levels = cv::Mat{(image & 0xF8) / 8};
  maps = {cv::Mat1f::zeros(image.size()), cv::Mat1f::zeros(image.size())};
  for (const cv::Point offset : blemish::four_directions()) {
    for (int at = 0; at < image.size().area(); ++at) {
      const cv::Rect window = blemish::grown({at % image.cols, at / image.cols, 1, 1}, side / 2) &
                              blemish::bounds(image);
      const cv::Rect starts = window & (window - offset);
      std::uint64_t sums = 0;
      for (int y = starts.y; y < starts.br().y; ++y) {
        const std::uint8_t* const a = &levels(y, starts.x);
        const std::uint8_t* const b = &levels(y + offset.y, starts.x + offset.x);
        for (int x = 0; x < starts.width; ++x) sums += terms[a[x] - b[x] + 31];
      }
      const double weight = 0.25 / starts.area();
      maps[0][0][at] += static_cast<float>(weight * static_cast<double>(sums >> 32U));
      maps[1][0][at] += static_cast<float>(weight * static_cast<std::uint32_t>(sums) / unit);
    }
  }
}

/// Gabor energies by one forward transform and an inverse for each filter. The filters' spectra,
/// which are real, and all buffers are prepared beforehand.
class GaborByDft {
 public:
  explicit GaborByDft(cv::Size image)
      : size_(cv::getOptimalDFTSize(image.width + 2 * margin),
              cv::getOptimalDFTSize(image.height + 2 * margin)) {
    const blemish::GaborOptions bank;
    for (const double wavelength : bank.wavelengths_px) {
      for (int i = 0; i < bank.angles; ++i) {
        filters_.push_back(spectrum_of(wavelength, std::numbers::pi * i / bank.angles));
      }
    }
  }

  void run(const cv::Mat& image, Maps& energies) {
    energies.resize(filters_.size());
    cv::copyMakeBorder(image, padded_, margin, size_.height - image.rows - margin, margin,
                       size_.width - image.cols - margin,
                       cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
    padded_.convertTo(values_, CV_32F);
    cv::dft(values_, spectrum_, cv::DFT_COMPLEX_OUTPUT);
    product_.create(size_);
    for (std::size_t i = 0; i < filters_.size(); ++i) {
      std::transform(spectrum_[0], spectrum_[0] + size_.area(), filters_[i][0], product_[0],
                     [](const cv::Vec2f& wave, float gain) { return wave * gain; });
      cv::idft(product_, product_);
      cv::Mat1f& energy = energies[i];
      energy.create(image.size());
      for (int y = 0; y < image.rows; ++y) {
        const cv::Vec2f* const row = &product_(margin + y, margin);
        std::transform(row, row + image.cols, energy[y],
                       [](const cv::Vec2f& z) { return z.dot(z); });
      }
    }
  }

 private:
  static constexpr int margin = 63;

  [[nodiscard]] cv::Mat1f spectrum_of(double wavelength, double angle) const {
    const double sigma = 0.562172 * wavelength;
    const int radius = cvCeil(3.5 * sigma);
    const cv::Mat1d bell = cv::getGaussianKernel(2 * radius + 1, sigma);
    const auto gains = [&](int length, double cycles) {
      cv::Mat1d gain = cv::Mat1d::zeros(1, length);
      for (int k = 0; k < length; ++k) {
        const double step = 2 * std::numbers::pi * (static_cast<double>(k) / length - cycles);
        for (int i = -radius; i <= radius; ++i) gain(k) += bell(i + radius) * std::cos(step * i);
      }
      return gain;
    };
    const cv::Mat1d wave = gains(size_.height, std::sin(angle) / wavelength).t() *
                           gains(size_.width, std::cos(angle) / wavelength);
    const cv::Mat1d envelope = gains(size_.height, 0).t() * gains(size_.width, 0);
    return cv::Mat{(wave - wave(0, 0) * envelope) / size_.area()};
  }

  cv::Size size_;
  Maps filters_;
  cv::Mat padded_;
  cv::Mat1f values_;
  cv::Mat2f spectrum_;
  cv::Mat2f product_;
};

Contest gabor_maps_contest(const cv::Mat& image) {
  const auto route = std::make_shared<GaborByDft>(image.size());
  return map_contest(
      [=] {
        return blemish::gabor_maps(image, {1, 1}).values;
      },
      [=](Maps& maps) { route->run(image, maps); }, 0.01);
}

/// Each mean is a map of one pixel.
Contest gabor_means_contest(const cv::Mat& image) {
  const auto route = std::make_shared<GaborByDft>(image.size());
  const auto energies = std::make_shared<Maps>();
  return map_contest(
      [=] {
        Maps means;
        for (const float mean : blemish::gabor_features(image).values)
          means.emplace_back(1, 1, mean);
        return means;
      },
      [=](Maps& means) {
        route->run(image, *energies);
        means.clear();
        for (const cv::Mat1f& map : *energies) means.emplace_back(1, 1, cv::mean(map)[0]);
      },
      0.01);
}

Contest glcm_map_contest(const cv::Mat& image) {
  return map_contest(
      [=] {
        return blemish::glcm_maps(image, {15, 15}).values;
      },
      [=](Maps& maps) { loop_over_windows(image, 15, maps); }, 1e-4);
}

const Registration textures{{
    {"glcm_maps15", "a loop over windows", glcm_map_contest, {"awkward", "crop"}},
    {"gabor_features", "dft, 24 inverses", gabor_means_contest, {"awkward", "crop"}},
    {"gabor_maps", "dft, 24 inverses", gabor_maps_contest, {"awkward", "crop"}},
}};

}  // namespace
}  // namespace bench
