#include "blemish/detect/texture/cues.hpp"

#include <limits>
#include <map>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "detect/texture/level.hpp"

namespace blemish::texture {
namespace {

constexpr int level_count = 4;
constexpr int cell_level = 2;  ///< The level whose pixels are cells.
static_assert(1 << cell_level == cell_px && block_px % (1 << (level_count - 1)) == 0);

/// A filter that gives two cues: its highs and its lows.
struct Probe {
  int level;
  Source source;
  Shape shape;
  /// If set, the probe does not filter its source. It sums the cells of the probe before it along
  /// `shape`, so it follows a long line that wavers by a cell or two.
  bool chains = false;
  int direction = 0;   ///< Of a line, counted from the level one.
  int directions = 1;  ///< In its family.
};

void add_lines(int level, Speed speed, std::vector<Probe>& probes) {
  const int directions = speed == Speed::fast ? 4 : 6 * std::min(level + 1, 2);
  const Source source = level == 0 ? Source::dots : Source::band;
  for (int index = 0; index < directions; ++index) {
    const double angle = std::numbers::pi * index / directions;
    probes.push_back(
        {level, source, Shape::line(angle, level == 0 ? 11 : 15), false, index, directions});
    if (level <= 1 && speed == Speed::full)
      probes.push_back({level, source, Shape::line(angle, 9, 2 << level), true, index, directions});
  }
}

std::vector<Probe> make_probes(Speed speed) {
  std::vector<Probe> probes;
  for (int level = speed == Speed::fast ? 1 : 0; level < level_count; ++level) {
    const auto add = [&](Source source, Shape shape = {}) {
      probes.push_back({level, source, std::move(shape)});
    };
    add(Source::band);
    add(Source::dots);
    add(Source::misfit, Shape::box(5, 5));
    if (level > 0) add(Source::red);
    if (level > 0) add(Source::blue);
    if (level < 3) add(Source::energy, Shape::box(7, 7));
    if (level < 3 || speed == Speed::full) add_lines(level, speed, probes);
    if (level > 1) continue;
    if (level == 1 && speed == Speed::full) add(Source::misfit, Shape::box(13, 13));
    for (const cv::Point2d direction : {cv::Point2d{1, 0}, {0, 1}}) {
      add(Source::dots, Shape::thread(direction, 9));
      add(Source::misfit, Shape::thread(direction, 5));
    }
  }
  return probes;
}

const std::vector<Probe>& probes_for(Speed speed) {
  static const std::array probes{make_probes(Speed::full), make_probes(Speed::fast)};
  return probes.at(static_cast<std::size_t>(speed));
}

/// Whether a probe reads only within a few pixels of its cell.
bool is_compact(const Probe& probe) {
  constexpr int most_px = 7;
  const auto reach = [](const Taps& taps) {
    return taps.empty() ? 0 : cv::norm(taps.back().offset);
  };
  const double pixels = std::max({reach(probe.shape.first), reach(probe.shape.second), 2.0});
  return !probe.chains && pixels * (1 << probe.level) <= most_px;
}

std::vector<std::vector<int>> make_groups(const std::vector<Probe>& probes) {
  std::vector<std::vector<int>> groups;
  std::map<std::tuple<int, bool, int>, std::vector<int>> families;
  for (int cue = 0; cue < 2 * std::ssize(probes); ++cue) {
    const Probe& probe = probes[cue / 2];
    if (2 * probe.direction % probe.directions == 0) groups.push_back({cue});
    if (probe.directions > 1) families[{probe.level, probe.chains, cue % 2}].push_back(cue);
  }
  for (const auto& [family, cues] : families) groups.push_back(cues);
  return groups;
}

void reduce_to_cells(const cv::Mat1f& response, int level, cv::Mat1f& highs, cv::Mat1f& lows) {
  if (level < cell_level) return kernels::cell_extremes(response, cell_px >> level, highs, lows);
  cv::resize(response, highs, highs.size());
  highs.convertTo(lows, CV_32F, -1);
}

/// Sums a cue along a line of cells, each of which may be swapped for its neighbour across the
/// line.
void chain(const cv::Mat1f& cue, const Taps& line, cv::Mat1f& spare, cv::Mat1f& out) {
  const cv::Point end = line.back().offset;
  const cv::Point across = std::abs(end.x) >= std::abs(end.y) ? cv::Point{0, 1} : cv::Point{1, 0};
  for (int y = 0; y < cue.rows; ++y) {
    const float* const neighbours = cue[std::min(y + across.y, cue.rows - 1)] + across.x;
    spare(y, cue.cols - 1) = cue(y, cue.cols - 1);
    std::transform(cue[y], cue[y] + cue.cols - across.x, neighbours, spare[y],
                   [](float own, float other) { return own > other ? own : other; });
  }
  kernels::sum_taps(spare, line, out);
}

/// Takes the usual value off a cue, and returns its spread.
float centre_cue(std::span<float> cue, const cv::Mat1f& cover) {
  const int rough = cue.size() > 2048 ? 5 : 1;
  kernels::Moments moments =
      kernels::trimmed_moments(cue, cover[0], 0, std::numeric_limits<float>::max(), rough);
  for (const auto& [sigmas, stride] : {std::pair{2.0F, rough}, {2.5F, rough}, {2.5F, 1}}) {
    moments =
        kernels::trimmed_moments(cue, cover[0], moments.mean, sigmas * moments.deviation, stride);
  }
  kernels::subtract_where(cue, cover[0], moments.mean);
  return moments.deviation;
}

/// Fills in the two cues of a probe, from `cue` on. `spare` is a plane of the cells' size.
void take_cues(const Probe& probe, const Layer& layer, int cue, Smoother& smooth, cv::Mat1f& spare,
               Cues& cues) {
  cues.compact.resize(cue + 2, is_compact(probe));
  if (layer.plane.empty()) {
    cues.values.rowRange(cue, cue + 2) = 0;
    return;
  }
  cv::Mat1f highs = cues.image(cue);
  cv::Mat1f lows = cues.image(cue + 1);
  if (probe.chains) {
    chain(cues.image(cue - 2), probe.shape.first, spare, highs);
    chain(cues.image(cue - 1), probe.shape.first, spare, lows);
  } else {
    reduce_to_cells(smooth(layer.plane, probe.shape), probe.level, highs, lows);
  }
  if (probe.source == Source::energy || probe.source == Source::misfit) {
    // Fourth roots make sums of squares nearly normal.
    kernels::fourth_roots({highs[0], highs.total()}, 1, layer.mean);
    kernels::fourth_roots({lows[0], lows.total()}, -1, layer.mean);
  }
  for (const int row : {cue, cue + 1}) {
    cues.spreads(row) = centre_cue({cues.values[row], highs.total()}, cues.cover);
  }
}

void take_roughness(const cv::Mat1f& band, Smoother& smooth, Cues& cues) {
  for (const cv::Point along : {cv::Point{1, 0}, {0, 1}}) {
    const cv::Point across{along.y, along.x};
    const cv::Mat1f bends =
        smooth(band, {{{-along, 1}, {{}, -2}, {along, 1}}, {{-across, 1}, {{}, 2}, {across, 1}}});
    cv::resize(bends.mul(bends), cues.roughness.emplace_back(), cues.cover.size(), 0, 0,
               cv::INTER_AREA);
  }
}

void take_shade(const Level& level, Cues& cues) {
  cv::divide(level.channels[0], level.weight + 1e-12, cues.shade);
  for (std::size_t index = 0; index < level.channels.size(); ++index) {
    const double mean = cv::sum(level.channels[index])[0] / cv::sum(level.weight)[0];
    cues.look.val[index] = static_cast<float>(index == 0 ? mean : 3 * mean);
  }
}

}  // namespace

int cue_count(Speed speed) { return 2 * static_cast<int>(probes_for(speed).size()); }

const std::vector<std::vector<int>>& cue_groups(Speed speed) {
  static const std::array groups{make_groups(probes_for(Speed::full)),
                                 make_groups(probes_for(Speed::fast))};
  return groups.at(static_cast<std::size_t>(speed));
}

Cues measure_cues(const Frame& frame, const Region& surface, const Window& window,
                  const Optics& optics) {
  const std::vector<Probe>& probes = probes_for(optics.speed);
  const cv::Size cells = window.cells();
  Level level = Level::read(frame, surface, window.box, optics.grey_level);
  Cues cues;
  cues.values = recycled({cells.area(), cue_count(optics.speed)});
  cues.spreads = cv::Mat1f::zeros(1, cues.values.rows);
  cv::resize(level.weight, cues.cover, cells, 0, 0, cv::INTER_AREA);
  cv::Mat1f spare = make_plane(cells);

  for (int depth = 0, cue = 0; depth < level_count; ++depth) {
    if (depth == 1) level.taper();
    if (depth > 0) level = level.halved();
    if (depth == cell_level) take_shade(level, cues);
    if (depth < probes.front().level) continue;
    const auto [layers, correlations] = split(level, depth > 0);
    if (cue == 0)
      std::ranges::transform(correlations, &cues.look(3), [](float r) { return 2 * r; });
    if (optics.with_roughness && depth <= cell_level)
      take_roughness(layers[0].plane, level.smooth, cues);
    for (; cue < cues.values.rows && probes[cue / 2].level == depth; cue += 2) {
      const Probe& probe = probes[cue / 2];
      take_cues(probe, layers[static_cast<std::size_t>(probe.source)], cue, level.smooth, spare,
                cues);
    }
  }
  return cues;
}

}  // namespace blemish::texture
