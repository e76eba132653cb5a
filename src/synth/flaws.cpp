#include <functional>
#include <numbers>

#include "blemish/core/image.hpp"
#include "synth/scene.hpp"

namespace blemish::synth {
namespace {

using std::numbers::pi;

/// A defect that is not yet painted.
struct Patch {
  Pose pose;
  cv::Point2d half;  ///< The outline lies within this distance of the pose's axes.
  std::function<double(cv::Point2d)> inside_px;  ///< From the outline, for a local point.
  double blur_px = 1;
  double contrast = 0;                 ///< Added to the picture, unless...
  std::optional<double> face_level{};  ///< ...the board's face takes this level.

  /// Around every pixel that it changes.
  [[nodiscard]] cv::Rect box() const {
    const double cos = std::abs(pose.x_axis.x);
    const double sin = std::abs(pose.x_axis.y);
    const cv::Point reach{cvCeil(half.x * cos + half.y * sin + 2 * blur_px),
                          cvCeil(half.x * sin + half.y * cos + 2 * blur_px)};
    return {cv::Point{pose.origin} - reach, cv::Point{pose.origin} + reach + cv::Point{1, 1}};
  }
};

double either_sign(cv::RNG& rng) { return rng.uniform(0, 2) * 2 - 1; }

double light_or_dark(const Scene& scene, double least_sigmas, double most_sigmas, cv::RNG& rng) {
  const double sign = either_sign(rng);
  return sign * rng.uniform(least_sigmas, most_sigmas) * scene.options.noise_sigma;
}

Pose anywhere(const Scene& scene, cv::RNG& rng) {
  const cv::Size2d size = scene.options.size;
  return {{rng.uniform(0.0, size.width), rng.uniform(0.0, size.height)},
          direction(rng.uniform(0.0, 2 * pi))};
}

/// An ellipse whose outline swells by up to `lumpiness` of its radius, and never shrinks.
Patch lumpy_ellipse(const Pose& pose, cv::Point2d radii, double lumpiness, cv::RNG& rng) {
  const cv::Point2d phase{rng.uniform(0.0, 2 * pi), rng.uniform(0.0, 2 * pi)};
  return {pose, radii * (1 + lumpiness), [=](cv::Point2d local) {
            const double angle = std::atan2(local.y / radii.y, local.x / radii.x);
            const double swell = 2 + std::sin(3 * angle + phase.x) + std::sin(5 * angle + phase.y);
            const double radius = std::hypot(radii.x * std::cos(angle), radii.y * std::sin(angle));
            return radius * (1 + lumpiness * swell / 4) - cv::norm(local);
          }};
}

Patch draw_chip(const Scene& scene, cv::RNG& rng) {
  const cv::Point2d side{either_sign(rng), either_sign(rng)};
  Pose pose = scene.pose;
  cv::Point2d place{side.x * scene.half.x, side.y * scene.half.y};
  cv::Point2d radii{rng.uniform(10.0, 32.0), rng.uniform(10.0, 32.0)};
  if (rng.uniform(0, 4) > 0) {  // Along a side, not at a corner.
    const double along = rng.uniform(0.0, 0.8);
    const double depth = rng.uniform(5.0, 16.0);
    if (rng.uniform(0, 2) == 0) {
      place = {place.x * along, side.y * scene.reach(place * along).y};
      radii.y = depth;
    } else {
      place = {side.x * scene.reach(place * along).x, place.y * along};
      radii.x = depth;
    }
  }
  pose.origin = scene.pose.to_image(place);
  Patch chip = lumpy_ellipse(pose, radii, 0.25, rng);
  chip.blur_px = Scene::edge_blur_px;
  const bool shows_core = rng.uniform(0, 3) == 0;
  chip.face_level = shows_core ? scene.board_level * rng.uniform(0.5, 0.65) : scene.conveyor_level;
  return chip;
}

/// A piece of a parabola; half of them are straight.
Patch draw_scratch(const Scene& scene, cv::RNG& rng) {
  const double half_length = rng.uniform(21.0, std::min({100.0, scene.half.x, scene.half.y}));
  const double half_width = rng.uniform(0.5, 1.5);
  const double sag = std::max(rng.uniform(-0.15, 0.15), 0.0) * half_length;
  const double bend = sag / (half_length * half_length);
  Patch scratch{anywhere(scene, rng), {half_length, sag + half_width}, [=](cv::Point2d local) {
                  const double across =
                      (local.y - bend * local.x * local.x) / std::hypot(1.0, 2 * bend * local.x);
                  return std::min(half_width - std::abs(across), half_length - std::abs(local.x));
                }};
  scratch.contrast = light_or_dark(scene, 2, 4, rng);
  return scratch;
}

Patch draw_spot(const Scene& scene, cv::RNG& rng) {
  const double radius = rng.uniform(2.0, 4.5);
  const cv::Point2d radii{radius * rng.uniform(1.0, 1.33), radius};
  Patch spot = lumpy_ellipse(anywhere(scene, rng), radii, 0, rng);
  spot.blur_px = 1.5;
  spot.contrast = light_or_dark(scene, 6, 15, rng);
  return spot;
}

Patch draw_stain(const Scene& scene, cv::RNG& rng) {
  const double largest = std::clamp(std::min(scene.half.x, scene.half.y) / 6, 16.0, 40.0);
  const double radius = rng.uniform(15.0, largest);
  const cv::Point2d radii{radius * rng.uniform(1.0, 1.5), radius};
  Patch stain = lumpy_ellipse(anywhere(scene, rng), radii, 0.3, rng);
  stain.blur_px = radius * rng.uniform(0.2, 0.6);
  stain.contrast = light_or_dark(scene, 4, 8, rng);
  return stain;
}

/// Whether the whole patch lies on the board's face and in view.
bool on_face(const Scene& scene, const Patch& patch) {
  const cv::Point2d half = patch.half + cv::Point2d{patch.blur_px, patch.blur_px} / 2;
  const cv::Rect2d view{0, 0, scene.options.size.width - 1.0, scene.options.size.height - 1.0};
  const std::array<cv::Point2d, 4> corners{half, -half, {half.x, -half.y}, {-half.x, half.y}};
  return std::ranges::all_of(corners, [&](cv::Point2d corner) {
    const cv::Point2d pixel = patch.pose.to_image(corner);
    return view.contains(pixel) && scene.inside_px(pixel) >= Scene::edge_blur_px;
  });
}

Patch place(const Scene& scene, Flaw kind, const std::vector<cv::Rect>& taken, cv::RNG& rng) {
  constexpr std::array draw{draw_chip, draw_scratch, draw_spot, draw_stain};
  constexpr int clearance_px = 12;
  for (int attempt = 0; attempt < 2000; ++attempt) {
    Patch patch = draw.at(static_cast<std::size_t>(kind))(scene, rng);
    const cv::Rect room = grown(patch.box(), clearance_px);
    if ((kind == Flaw::chip || on_face(scene, patch)) &&
        std::ranges::all_of(taken, [&](const cv::Rect& box) { return (box & room).empty(); })) {
      return patch;
    }
  }
  throw InvalidArgument(text("a ", class_name(kind), " does not fit beside ", taken.size(),
                             " other defects in an image of ", scene.options.size));
}

Region paint(const Scene& scene, const Patch& patch, cv::Mat1f& picture) {
  const cv::Rect box = patch.box() & bounds(picture);
  std::vector<Run> runs;
  for (int y = box.y; y < box.br().y; ++y) {
    for (int x = box.x; x < box.br().x; ++x) {
      const cv::Point2d pixel(x, y);
      const double share = coverage(patch.inside_px(patch.pose.to_local(pixel)), patch.blur_px);
      float& level = picture(y, x);
      level += static_cast<float>(
          patch.face_level ? eased(share) * (scene.seen(pixel, *patch.face_level) - level)
                           : share * patch.contrast);
      if (share >= 0.5 && scene.inside_px(pixel) >= 0) runs.push_back({y, x, x + 1});
    }
  }
  return Region{std::move(runs)};
}

}  // namespace

std::vector<Mark> paint_flaws(const Scene& scene, const std::vector<Flaw>& kinds,
                              cv::Mat1f& picture) {
  cv::RNG rng = random_stream(scene.options.seed, Stream::flaws);
  std::vector<cv::Rect> taken;
  std::vector<Mark> marks;
  for (const Flaw kind : kinds) {
    const Patch patch = place(scene, kind, taken, rng);
    taken.push_back(patch.box());
    marks.push_back({class_name(kind), paint(scene, patch, picture)});
  }
  return marks;
}

}  // namespace blemish::synth
