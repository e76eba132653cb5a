#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <queue>
#include <tuple>
#include <vector>

#include "blemish/detect/detector.hpp"
#include "blemish/detect/surface/blob.hpp"
#include "blemish/detect/surface/findings.hpp"
#include "blemish/detect/surface/ridge.hpp"

namespace blemish::surface {

/// Turns responses into findings, strongest first. One defect sets off many cues on many layers,
/// so each cell is measured again without the pixels that earlier findings explain. It ends when no
/// response above the limit is left: none is dropped just for having an unexpected shape. The order
/// does not depend on the limit, so a higher one only stops the pursuit sooner.
class Pursuit {
 public:
  Pursuit(const Pyramid& pyramid, const std::vector<Units>& units, Polarity polarity)
      : pyramid_(pyramid), units_(units), weights_(units), polarity_(polarity) {
    for (std::size_t layer = 0; layer < units.size(); ++layer) {
      for (int cue = 0; cue < Cue::count; ++cue) {
        weights_[layer][cue] = wanted(pyramid[layer], Cue{cue}.sign()) ? 1 / units[layer][cue] : 0;
      }
    }
  }

  /// Adds to `findings`. The result has the score, the map and the flood, but no candidates.
  [[nodiscard]] Detection run(const Search& search, Findings& findings) {
    Detection detection = queue_leads(search.limit);
    int pieces = 0;
    while (!leads_.empty()) {
      detection.flooded =
          findings.count() > search.max_candidates || pieces > 1000 + 4 * search.max_candidates;
      if (detection.flooded) break;
      Lead lead = leads_.top();
      leads_.pop();
      const cv::Rect cell = pyramid_[lead.layer].cells.tiling()[lead.cell];
      const Usable usable = [&](const Layer& layer, const cv::Rect& box) {
        return findings.unexplained(layer, box, dismissed_for(lead));
      };
      const Survey survey{pyramid_[lead.layer], cell, usable};
      const Cue cue = strongest(survey.cells[0], lead.layer, lead.lines);
      const float score = survey.cells[0].peaks[cue.index] * weights_[lead.layer][cue.index];
      if (score <= search.limit) continue;
      if (score < lead.score) {
        lead.score = score;
      } else {
        explain(lead, survey.patch, cell, cue, usable, findings);
        ++pieces;
      }
      leads_.push(lead);
    }
    // Above the limit, only findings speak.
    detection.score = std::min(detection.score, search.limit);
    return detection;
  }

 private:
  /// The squares or the lines of one cell.
  struct Lead {
    float score;
    int layer;
    int cell;
    bool lines;

    friend auto operator<=>(const Lead&, const Lead&) = default;
  };

  /// Dismissing a line must not hide a spot that it crosses, so each kind of cue has its own
  /// pixels.
  [[nodiscard]] Region& dismissed_for(const Lead& lead) { return dismissed_[lead.lines ? 1 : 0]; }
  void dismiss(const Lead& lead, const Region& footprint) {
    dismissed_for(lead) = dismissed_for(lead) | footprint;
  }

  [[nodiscard]] bool wanted(const Layer& layer, int sign) const {
    return layer.channel > 0 || polarity_ != (sign < 0 ? Polarity::light : Polarity::dark);
  }

  /// Floats that are not negative order as their bits do, and a maximum of those vectorises.
  [[nodiscard]] float peak_score(const Cell& cell, int layer) const {
    const Units& weights = weights_[layer];
    std::int32_t most = 0;
    for (int cue = 0; cue < Cue::count; ++cue) {
      most = std::max(most, std::bit_cast<std::int32_t>(cell.peaks[cue] * weights[cue]));
    }
    return std::bit_cast<float>(most);
  }

  [[nodiscard]] Cue strongest(const Cell& cell, int layer, bool lines) const {
    const auto score = [&](int cue) { return cell.peaks[cue] * weights_[layer][cue]; };
    int best = lines ? Cue::first_line : 0;
    for (int cue = best + 1; cue < (lines ? Cue::count : Cue::first_line); ++cue) {
      if (score(cue) > score(best)) best = cue;
    }
    return {best};
  }

  [[nodiscard]] Detection queue_leads(double limit) {
    const Tiling& finest = pyramid_.front().cells.tiling();
    Detection detection{.map = {cv::Mat1f(finest.rows(), finest.columns(), 0.0F), cell_side}};
    for (int layer = 0; layer < std::ssize(pyramid_); ++layer) {
      const CellGrid& cells = pyramid_[layer].cells;
      for (int cell = 0, count = cells.tiling().count(); cell < count; ++cell) {
        const float peak = peak_score(cells[cell], layer);
        detection.score = std::max<double>(detection.score, peak);
        if (layer == 0) detection.map.scores[0][cell] = peak;
        if (peak <= limit) continue;
        for (const bool lines : {false, true}) {
          const int cue = strongest(cells[cell], layer, lines).index;
          const float score = cells[cell].peaks[cue] * weights_[layer][cue];
          if (score > limit) leads_.push({score, layer, cell, lines});
        }
      }
    }
    return detection;
  }

  /// Adds the defect behind a lead. If it has no outline, that is the cue's own footprint.
  void explain(const Lead& lead, const Patch& patch, const cv::Rect& cell, Cue cue,
               const Usable& usable, Findings& findings) {
    const Layer& layer = pyramid_[lead.layer];
    Region footprint;
    Finding finding;
    if (lead.lines) {
      const Segment segment = locate_line(patch, cell, cue);
      footprint = enlarge(segment.region(), layer.scale());
      const LineSeed seed{layer, segment, cue.sign(), usable};
      // Blur and glare slope towards an edge, and light to the border. Anything strong there sets
      // off a square cue too.
      if (!seed.is_ridge() && (seed.along_edge || seed.is_slope())) return dismiss(lead, footprint);
      finding = outline_line(lead, seed, usable);
    } else {
      const BlobSeed seed = locate_blob(layer, patch, cell, cue);
      footprint = seed.footprint;
      finding.region = outline_blob(pyramid_, units_, lead.layer, seed, usable);
    }
    if (finding.region.empty()) {
      // Where one side is not looked at, such a response is the halo of something on that side.
      if (!wanted(layer, -cue.sign())) return dismiss(lead, footprint);
      finding = {.region = footprint, .kind = Finding::Kind::rim};
    }
    finding.score = lead.score;
    findings.add(finding, layer.scale(), footprint);
  }

  /// A line cue answers to a strong scratch, to a faint one, and to the rim of a stain.
  [[nodiscard]] Finding outline_line(const Lead& lead, const LineSeed& seed,
                                     const Usable& usable) const {
    const Layer& layer = pyramid_[lead.layer];
    const auto blob = [&](cv::Point shift, int sign, double contrast) {
      const Region footprint = enlarge(translate(seed.core.region(), shift), layer.scale());
      return outline_blob(pyramid_, units_, lead.layer, {footprint, sign, contrast}, usable);
    };
    if (seed.is_ridge()) {
      const bool faint = !stands_clear(seed.height(), units_[lead.layer], Cue::pixel(seed.sign));
      const Region ridge = faint ? RidgeTracer{layer, seed, usable}.trace() : Region{};
      if (ridge.empty()) return {blob({}, seed.sign, seed.height())};
      return {.region = enlarge(ridge, layer.scale()), .kind = Finding::Kind::ridge};
    }
    const cv::Point uphill =
        seed.core.across() * (seed.step > 0 ? LineSeed::flank : -LineSeed::flank);
    const Region dark = blob(-uphill, -1, std::abs(seed.step));
    const Region light = blob(uphill, 1, std::abs(seed.step));
    // Of the two sides of a rim, the stain is the smaller.
    const bool is_dark = light.empty() || (!dark.empty() && dark.area_px() < light.area_px());
    if (!wanted(layer, is_dark ? -1 : 1)) return {};
    return {is_dark ? dark : light};
  }

  const Pyramid& pyramid_;
  const std::vector<Units>& units_;
  std::vector<Units> weights_;  ///< The inverses of the units.
  Polarity polarity_;
  std::array<Region, 2> dismissed_;
  std::priority_queue<Lead> leads_;
};

}  // namespace blemish::surface
