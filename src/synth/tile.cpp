#include "blemish/synth/tile.hpp"

#include <opencv2/imgproc.hpp>

#include "blemish/color/convert.hpp"
#include "blemish/color/delta_e.hpp"
#include "blemish/core/statistics.hpp"
#include "synth/scene.hpp"

namespace blemish {
namespace {

/// Normal values with mean 0 and deviation 1, in waves of about `sigma_px`.
cv::Mat1f smooth_noise(cv::Size size, double sigma_px, cv::RNG& random) {
  const int shrink = std::max(cvFloor(sigma_px / 2), 1);
  const int rim = cvCeil(3 * sigma_px / shrink);
  cv::Mat1f coarse(size / shrink + cv::Size{2 * rim + 1, 2 * rim + 1});
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(coarse, coarse, {}, sigma_px / shrink);
  cv::Mat1f field;
  cv::resize(coarse, field, {}, shrink, shrink, cv::INTER_CUBIC);
  return field(cv::Rect{{rim * shrink, rim * shrink}, size}) *
         (2 * std::sqrt(CV_PI) * sigma_px / shrink);
}

float level_below(const cv::Mat1f& field, double share) {
  std::vector<float> values{field.begin(), field.end()};
  return quantile(values, share);
}

/// 1 on the given share of the field, where it is lowest, with edges a pixel or two wide.
cv::Mat1f lowest_share(const cv::Mat1f& field, double share) {
  cv::Mat1f opacity;
  cv::Mat{field <= level_below(field, share)}.convertTo(opacity, CV_32F, 1.0 / 255);
  cv::GaussianBlur(opacity, opacity, {}, 0.7);
  return opacity;
}

void print_ink(const Lab& ink, const cv::Mat1f& opacity, cv::Mat3f& face) {
  const cv::Vec3f color = cv::Vec3d{ink.l, ink.a, ink.b};
  std::transform(
      face.begin(), face.end(), opacity.begin(), face.begin(),
      [&](const cv::Vec3f& under, float share) { return under + (color - under) * share; });
}

void add_lightness(const cv::Mat1f& lightness, cv::Mat3f& face) {
  std::transform(face.begin(), face.end(), lightness.begin(), face.begin(),
                 [](const cv::Vec3f& color, float more) {
                   return color + cv::Vec3f{more, 0, 0};
                 });
}

}  // namespace

cv::Mat3f generate_face(const FaceOptions& options) {
  require(std::min(options.size.width, options.size.height) >= 16, "size must be at least 16x16");
  require(options.cover >= 0 && options.cover <= 1, "cover must be from 0 to 1, but is ",
          options.cover);
  require(options.grain_px >= 0.5, "grain_px must be at least 0.5, but is ", options.grain_px);
  cv::RNG random = synth::random_stream(options.seed, synth::Stream::grain);
  const double side = std::sqrt(options.size.area());
  const auto waves = [&](double share) { return smooth_noise(options.size, share * side, random); };
  cv::Mat3f face(options.size, cv::Vec3d{options.ground.l, options.ground.a, options.ground.b});

  if (options.print == Print::clouds) add_lightness(2 * waves(0.02), face);
  if (options.print == Print::veins || options.print == Print::soft_veins) {
    const cv::Mat1f broad = waves(0.05);
    const cv::Mat1f ridges = cv::abs(broad + 0.2 * waves(0.015));
    cv::Mat1f opacity = lowest_share(ridges, options.cover);
    if (options.print == Print::soft_veins) {
      const double width = level_below(ridges, options.cover);
      cv::exp(ridges.mul(ridges) * (std::log(0.5) / (width * width)), opacity);
    }
    print_ink(options.second, opacity, face);
  }
  if (options.print == Print::three_inks) {
    const double third = random.uniform(0.2, 0.5);
    const double second = random.uniform(std::max(0.2, 0.5 - third), 0.8 - std::max(third, 0.3));
    print_ink(options.second, lowest_share(waves(0.03), second / (1 - third)), face);
    print_ink(options.third, lowest_share(waves(0.03), third), face);
  }
  add_lightness(options.grain * smooth_noise(options.size, options.grain_px, random), face);
  return face;
}

cv::Scalar random_shade(const Lab& color, double delta_e, std::uint64_t seed) {
  cv::RNG random = synth::random_stream(seed, synth::Stream::flaws);
  cv::Vec3d step;
  random.fill(step, cv::RNG::NORMAL, 0, 1);
  for (int round = 0; round < 8 && cv::norm(step) > 0; ++round) {
    step *=
        delta_e / delta_e_2000(color, {color.l + step[0], color.a + step[1], color.b + step[2]});
  }
  return {step[0], step[1], step[2]};
}

cv::Mat photograph(const cv::Mat3f& face, const CameraOptions& options) {
  cv::RNG random = synth::random_stream(options.seed, synth::Stream::noise);
  cv::Mat picture = from_lab(face, CV_32F, {.full_scale = 255});
  if (options.on_conveyor) {
    const cv::Size size = face.size() * 5 / 4;
    const cv::Point2d centre{face.cols / 2.0, face.rows / 2.0};
    const cv::Point2d axis = synth::direction(random.uniform(-0.04, 0.04));
    const double right = random.uniform(1.15, 1.35);
    const double down = random.uniform(1.15, 1.35);
    const cv::Point2d corner =
        synth::Pose{{centre.x * right, centre.y * down}, axis}.to_image(-centre);
    cv::warpAffine(picture, picture,
                   cv::Matx23d{axis.x, -axis.y, corner.x, axis.y, axis.x, corner.y}, size,
                   cv::INTER_LINEAR, cv::BORDER_CONSTANT, cv::Scalar::all(25));
  }
  cv::Mat noise(picture.size(), CV_32FC3);
  random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(options.noise_sigma));
  cv::Mat levels;
  cv::add(picture, noise, levels, cv::noArray(), CV_8U);
  return levels;
}

}  // namespace blemish
