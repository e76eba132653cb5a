#include "blemish/synth/board.hpp"

#include <numbers>

#include "blemish/core/image.hpp"
#include "blemish/core/tiles.hpp"
#include "synth/scene.hpp"

namespace blemish {
namespace synth {
namespace {

void validate(const BoardOptions& options) {
  const auto within = [](std::string_view name, double value, double least, double most) {
    require(value >= least && value <= most, name, " must be from ", least, " to ", most,
            ", but is ", value);
  };
  within("size.width", options.size.width, 192, 16'384);
  within("size.height", options.size.height, 192, 16'384);
  within("defects", options.defects.value_or(0), 0, 1000);
  within("noise_sigma", options.noise_sigma, 0.5, 16);
  within("grain_sigma", options.grain_sigma, 0, 32);
  within("vignetting", options.vignetting, 0, 0.9);
  within("max_rotation_deg", options.max_rotation_deg, 0, 45);
}

Scene draw_scene(const BoardOptions& options) {
  cv::RNG rng = random_stream(options.seed, Stream::board);
  Scene scene{options};
  const cv::Point2d centre{options.size.width / 2.0, options.size.height / 2.0};
  const double room = std::min(centre.x, centre.y);
  const cv::Point2d shift{rng.uniform(-0.02, 0.02), rng.uniform(-0.02, 0.02)};
  const double angle = rng.uniform(-1.0, 1.0) * options.max_rotation_deg * std::numbers::pi / 180;
  scene.pose = {centre + shift * room, direction(angle)};

  // Shrink the board until it leaves conveyor on every side: first a long side, then the whole.
  cv::Point2d half{centre.x * rng.uniform(0.8, 0.9), centre.y * rng.uniform(0.8, 0.9)};
  const double cos = std::cos(angle);
  const double sin = std::abs(std::sin(angle));
  if (half.x * sin > centre.y / 2) half.x = centre.y / 2 / sin;
  if (half.y * sin > centre.x / 2) half.y = centre.x / 2 / sin;
  scene.half = half * std::min({1.0, 0.9 * centre.x / (half.x * cos + half.y * sin),
                                0.9 * centre.y / (half.x * sin + half.y * cos)});
  const double bow = rng.uniform(-0.004, 0.012) * std::min(scene.half.x, scene.half.y);
  scene.bow = {bow, bow};
  scene.board_level = rng.uniform(160.0, 200.0);
  scene.conveyor_level = rng.uniform(22.0, 38.0);
  return scene;
}

/// Interpolates between the four values around a point, each weighted by `weigh` of its nearness.
template <class Weigh>
double interpolate(const cv::Mat1f& grid, cv::Point2d at, const Weigh& weigh) {
  const int x = static_cast<int>(at.x);
  const int y = static_cast<int>(at.y);
  const double right = weigh(at.x - x);
  const double upper = grid(y, x) + right * (grid(y, x + 1) - grid(y, x));
  const double lower = grid(y + 1, x) + right * (grid(y + 1, x + 1) - grid(y + 1, x));
  return upper + weigh(at.y - y) * (lower - upper);
}

/// Wavy streaks along the board's x axis, at three scales. They change slowly along it, so they
/// are stored at every `step_px` pixels of it only.
class Grain {
 public:
  explicit Grain(const Scene& scene) {
    const cv::Size2d size = scene.options.size;
    for (const cv::Point2d corner :
         {cv::Point2d{}, {size.width, 0}, {0, size.height}, {size.width, size.height}}) {
      const cv::Point2d local = scene.pose.to_local(corner);
      half_ = {std::max(half_.x, std::abs(local.x)), std::max(half_.y, std::abs(local.y))};
    }
    levels_ = cv::Mat1f::zeros(cvCeil(2 * half_.y) + 2, cvCeil(2 * half_.x / step_px) + 2);

    cv::RNG rng = random_stream(scene.options.seed, Stream::grain);
    const Layer wave = draw_layer({300, 150}, wave_px, rng);
    const std::array streaks{draw_layer({320, 24}, 0.8, rng), draw_layer({160, 8}, 0.55, rng),
                             draw_layer({60, 3}, 0.22, rng)};
    parallel_for(levels_.rows, [&](int y) {
      for (int x = 0; x < levels_.cols; ++x) {
        cv::Point2d point(x * step_px, y);
        point.y += wave_px + wave.at(point);
        for (const Layer& layer : streaks) levels_(y, x) += static_cast<float>(layer.at(point));
      }
    });
    cv::Scalar mean;
    cv::Scalar sigma;
    cv::meanStdDev(levels_, mean, sigma);
    levels_ = (levels_ - mean[0]) * (scene.options.grain_sigma / sigma[0]);
  }

  [[nodiscard]] double at(cv::Point2d local) const {
    return interpolate(levels_, {(local.x + half_.x) / step_px, local.y + half_.y},
                       std::identity{});
  }

 private:
  static constexpr int step_px = 8;
  static constexpr double wave_px = 10;

  /// Smooth noise: random values on a grid of cells.
  struct Layer {
    cv::Size2d cell;
    cv::Mat1f values;

    [[nodiscard]] double at(cv::Point2d point) const {
      return interpolate(values, {point.x / cell.width, point.y / cell.height}, eased);
    }
  };

  Layer draw_layer(cv::Size2d cell, double amplitude, cv::RNG& rng) const {
    cv::Mat1f values(cvCeil((levels_.rows + 2 * wave_px) / cell.height) + 2,
                     cvCeil(levels_.cols * step_px / cell.width) + 2);
    for (float& value : values) value = static_cast<float>(rng.uniform(-amplitude, amplitude));
    return {cell, values};
  }

  cv::Point2d half_;
  cv::Mat1f levels_;
};

cv::Mat1f render(const Scene& scene) {
  const Grain grain{scene};
  cv::Mat1f picture{scene.options.size};
  parallel_for(picture.rows, [&](int y) {
    for (int x = 0; x < picture.cols; ++x) {
      const cv::Point2d pixel(x, y);
      const double face_level = scene.board_level + grain.at(scene.pose.to_local(pixel));
      picture(y, x) = static_cast<float>(scene.seen(pixel, face_level));
    }
  });
  return picture;
}

cv::Mat expose(const cv::Mat1f& picture, const BoardOptions& options) {
  cv::Mat image{picture.size(), CV_8U};
  const Tiling tiling = strips(bounds(picture));
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect strip = tiling[index];
    cv::Mat1f noise{strip.size()};
    random_stream(options.seed, Stream::noise, index)
        .fill(noise, cv::RNG::NORMAL, 0, options.noise_sigma);
    cv::add(picture(strip), noise, image(strip), cv::noArray(), CV_8U);
  });
  return image;
}

std::vector<Flaw> draw_kinds(const BoardOptions& options) {
  std::vector<Flaw> choice = options.kinds;
  if (options.fills_frame) std::erase(choice, Flaw::chip);
  cv::RNG rng = random_stream(options.seed, Stream::kinds);
  std::vector<Flaw> kinds(options.defects.value_or(rng.uniform(1, 5)));
  require(kinds.empty() || !choice.empty(),
          "kinds names no defect that can be drawn; a surface that fills the frame has no chips");
  for (Flaw& kind : kinds) kind = choice[rng.uniform(0, static_cast<int>(choice.size()))];
  return kinds;
}

}  // namespace
}  // namespace synth

MarkedImage generate_board(const BoardOptions& options) {
  synth::validate(options);
  const synth::Scene scene = synth::draw_scene(options);
  cv::Mat1f picture = synth::render(scene);
  std::vector<Mark> marks = synth::paint_flaws(scene, synth::draw_kinds(options), picture);
  return {synth::expose(picture, options), std::move(marks)};
}

std::vector<Sample> generate_boards(int count, const BoardOptions& options) {
  require(count >= 0, "count must not be negative, but is ", count);
  synth::validate(options);
  std::vector<Sample> samples;
  for (int index = 0; index < count; ++index) {
    BoardOptions board = options;
    board.seed += index;
    if (index % 3 == 0) board.defects = 0;
    const std::vector<Flaw> kinds = synth::draw_kinds(board);
    samples.push_back({text("board_", board.seed),
                       kinds.empty() ? std::string{good_label} : synth::class_name(kinds.front()),
                       [board] { return generate_board(board); }, true});
  }
  return samples;
}

}  // namespace blemish
