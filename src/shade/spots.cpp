#include "blemish/shade/spots.hpp"

#include <mutex>
#include <opencv2/imgproc.hpp>
#include <set>

#include "blemish/color/delta_e_map.hpp"
#include "blemish/region/morphology.hpp"
#include "shade/channels.hpp"

namespace blemish {
namespace {

/// Numbers the cubes of colour space that are one delta E wide, from 1.
std::uint32_t cube_of(const cv::Vec3f& color) {
  const auto step = [](float value) {
    return static_cast<std::uint32_t>(std::clamp(value + 512.5F, 1.0F, 1023.0F));
  };
  return step(color[0]) << 20 | step(color[1]) << 10 | step(color[2]);
}

cv::Vec3f centre_of(std::uint32_t cube) {
  const auto value = [](std::uint32_t step) { return static_cast<float>(step & 1023) - 512; };
  return {value(cube >> 20), value(cube >> 10), value(cube)};
}

/// The nearest colour of a gamut, remembered by cube, since a tile's cells share few.
class NearestColors {
 public:
  explicit NearestColors(const Gamut& gamut) : gamut_(gamut) {}

  const cv::Vec3f& operator()(const cv::Vec3f& color) {
    const std::uint32_t cube = cube_of(color);
    auto& [known, index] = memory_[cube * 2654435761U >> (32 - bits)];
    if (std::exchange(known, cube) != cube) index = shade::nearest(gamut_, centre_of(cube));
    return gamut_[index];
  }

 private:
  static constexpr int bits = 13;
  const Gamut& gamut_;
  std::vector<std::pair<std::uint32_t, int>> memory_{1U << bits};
};

/// Calls `work(strip, colours, runs)` with strips of the detail, rid of single cells' noise. Cells
/// at the rim of the face, which that would mix with the outside, are not in the runs.
template <class Work>
void for_each_calm_strip(const cv::Mat3f& detail, const Region& face, const Work& work) {
  const Region inner = erode(face, rectangle({3, 3}));
  const cv::Rect box = inner.box();
  const Tiling tiling{box, {box.width, 128}};
  parallel_for(tiling.count(), [&](int index) {
    const cv::Rect strip = tiling[index];
    cv::Mat3f colors;
    cv::GaussianBlur(detail(strip), colors, {3, 3}, 0);
    work(strip, colors, translate(inner & strip, -strip.tl()));
  });
}

}  // namespace

Gamut colors_of(const cv::Mat3f& detail, const Region& face) {
  std::set<std::uint32_t> cubes;
  std::mutex mutex;
  for_each_calm_strip(detail, face,
                      [&](const cv::Rect&, const cv::Mat3f& colors, const Region& inner) {
                        const std::scoped_lock lock{mutex};
                        for (const Run& run : inner.runs()) {
                          for (int x = run.begin; x < run.end; ++x)
                            cubes.insert(cube_of(colors(run.y, x)));
                        }
                      });
  Gamut gamut(cubes.size());
  std::ranges::transform(cubes, gamut.begin(), centre_of);
  return gamut;
}

double thin_gamut(Gamut& gamut) {
  constexpr std::size_t most_colors = 1024;
  constexpr double close_enough = 1.5;
  require(!gamut.empty(), "the gamut has no colour");
  std::set<std::uint32_t> cubes;
  std::ranges::transform(gamut, std::inserter(cubes, cubes.end()), cube_of);
  Gamut colors(cubes.size());
  std::ranges::transform(cubes, colors.begin(), centre_of);

  // Takes the colour furthest from those taken, again and again (Gonzalez 1985).
  std::vector<float> squares(colors.size(), std::numeric_limits<float>::max());
  for (gamut = {shade::quantiles(colors, 0.5)};;) {
    for (std::size_t index = 0; index < colors.size(); ++index) {
      squares[index] =
          std::min(squares[index], shade::squared_length(colors[index] - gamut.back()));
    }
    const auto furthest = std::ranges::max_element(squares);
    const double distance = std::sqrt(*furthest);
    if (distance <= close_enough || gamut.size() == most_colors) return distance;
    gamut.push_back(colors[furthest - squares.begin()]);
  }
}

cv::Mat1f spot_map(const Gamut& gamut, const cv::Mat3f& detail, const Region& face,
                   const DeltaE2000Options& options) {
  require(!gamut.empty(), "the gamut has no colour");
  cv::Mat1f map = cv::Mat1f::zeros(detail.size());
  for_each_calm_strip(detail, face,
                      [&](const cv::Rect& strip, const cv::Mat3f& colors, const Region& inner) {
                        NearestColors nearest{gamut};
                        cv::Mat3f expected = colors.clone();
                        for (const Run& run : inner.runs()) {
                          for (int x = run.begin; x < run.end; ++x)
                            expected(run.y, x) = nearest(colors(run.y, x));
                        }
                        delta_e_2000(expected, colors, options).copyTo(map(strip));
                      });
  return map;
}

}  // namespace blemish
