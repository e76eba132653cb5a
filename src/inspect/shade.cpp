#include "inspect/shade.hpp"

#include "blemish/segment/global_threshold.hpp"

namespace blemish {
namespace {

constexpr auto color_spot_class = "color_spot";
constexpr auto uneven_class = "uneven";
constexpr auto glare_class = "glare";

void add_color_spots(const ScoreMap& map, int max_defects, Report& report) {
  const double above = std::nextafter(report.limit, std::numeric_limits<double>::max());
  const std::vector<Region> spots =
      connected_components(dual_threshold(map.scores, {.min = above}));
  report.truncated = report.truncated || std::ssize(spots) > max_defects;
  for (const Region& spot :
       std::span{spots}.first(std::min<std::size_t>(spots.size(), max_defects))) {
    float peak = 0;
    for (const Run& run : spot.runs()) {
      const float* const row = map.scores[run.y];
      peak = std::max(peak, *std::max_element(row + run.begin, row + run.end));
    }
    report.defects.push_back({color_spot_class, enlarge(spot, map.cell_px), peak});
  }
}

}  // namespace

void report_shade(Shade shade, double score_at_limit, const Frame& frame, int max_defects,
                  Report& report) {
  const double difference = score_at_limit * shade.difference.d() / shade.limits.shade.large;
  const double unevenness = score_at_limit * shade.unevenness / shade.limits.unevenness;
  const ScoreMap map{shade.spots * (score_at_limit / shade.limits.spot), shade.spot_cell_px};
  require<Uninspectable>(std::isfinite(difference + unevenness + cv::sum(map.scores)[0]),
                         "the shade is not a number");
  // Noise alone takes these most of the way to their limits, and would hide the order of shades.
  const double local = std::max(unevenness, cv::norm(map.scores, cv::NORM_INF));
  const double evidence =
      local > report.limit ? local : std::min(local, 5 * local - 4 * score_at_limit);
  report.score = std::max({report.score, difference, evidence});
  if (report.map.scores.empty()) report.map = map;

  ProductLimits& limits = shade.limits;
  for (double* limit :
       {&limits.shade.slight, &limits.shade.large, &limits.spot, &limits.unevenness}) {
    *limit *= report.limit / score_at_limit;
  }
  report.label = to_string(shade.grade());
  if (shade.grade() != Grade::none)
    report.defects.push_back({report.label, frame.part.region, difference});
  if (unevenness > report.limit)
    report.defects.push_back({uneven_class, frame.part.region, unevenness});
  if (!shade.glare.empty()) report.defects.push_back({glare_class, shade.glare, 0});
  add_color_spots(map, max_defects, report);
  report.shade = std::move(shade);
}

std::vector<std::string> shade_classes() {
  return {text(to_string(Grade::slight)), text(to_string(Grade::large)), color_spot_class,
          uneven_class, glare_class};
}

std::vector<std::string> harmless_shade_classes() {
  return {text(to_string(Grade::slight)), glare_class};
}

}  // namespace blemish
