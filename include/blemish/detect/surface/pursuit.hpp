#pragma once

#include <algorithm>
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
/// response above the limit is left: none is ever dropped for having an unexpected shape.
class Pursuit {
 public:
  Pursuit(const Pyramid& pyramid, const std::vector<Units>& units, Polarity polarity)
      : pyramid_(pyramid), units_(units), weights_(units) {
    for (std::size_t layer = 0; layer < units.size(); ++layer) {
      for (int cue = 0; cue < Cue::count; ++cue) {
        const bool unwanted = polarity == (Cue{cue}.sign() < 0 ? Polarity::light : Polarity::dark);
        weights_[layer][cue] = unwanted && pyramid[layer].channel == 0 ? 0 : 1 / units[layer][cue];
      }
    }
  }

  /// Adds to `findings`. The result has the score, the map and the flood, but no candidates.
  [[nodiscard]] Detection run(const Search& search, Findings& findings) {
    Detection detection = queue_leads(search.limit);
    const Usable usable = [&](const Layer& layer, const cv::Rect& box) {
      return findings.unexplained(layer, box);
    };
    for (int pieces = 0; !leads_.empty();) {
      detection.flooded =
          findings.count() > search.max_candidates || pieces > 1000 + 4 * search.max_candidates;
      if (detection.flooded) break;
      Lead lead = leads_.top();
      leads_.pop();
      const cv::Rect cell = pyramid_[lead.layer].cells.tiling()[lead.cell];
      const Survey survey{pyramid_[lead.layer], cell, usable};
      const Cue cue = strongest(survey.cells[0], lead.layer, lead.lines);
      const float score = survey.cells[0].peaks[cue.index] * weights_[lead.layer][cue.index];
      if (score <= search.limit) continue;
      const bool weakened = score < 0.9F * lead.score;
      lead.score = score;
      if (!weakened) {
        const bool explained = explain(lead, survey.patch, cell, cue, usable, findings);
        pieces += explained ? 1 : 0;
        lead.first_try = lead.first_try && explained;
      }
      leads_.push(lead);
    }
    return detection;
  }

 private:
  /// The squares or the lines of one cell.
  struct Lead {
    bool first_try;  ///< A lead that gave no outline waits until all others have had their turn.
    float score;
    int layer;
    int cell;
    bool lines;

    friend auto operator<=>(const Lead&, const Lead&) = default;
  };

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
        for (const bool lines : {false, true}) {
          const int cue = strongest(cells[cell], layer, lines).index;
          const float score = cells[cell].peaks[cue] * weights_[layer][cue];
          if (score > limit) leads_.push({true, score, layer, cell, lines});
          detection.score = std::max<double>(detection.score, score);
          if (layer == 0)
            detection.map.scores[0][cell] = std::max(detection.map.scores[0][cell], score);
        }
      }
    }
    return detection;
  }

  /// Adds the defect behind a lead. With no outline, a second try adds the cue's own footprint.
  bool explain(const Lead& lead, const Patch& patch, const cv::Rect& cell, Cue cue,
               const Usable& usable, Findings& findings) const {
    const Layer& layer = pyramid_[lead.layer];
    Region footprint;
    Region outline;
    if (lead.lines) {
      const Segment seed = locate_line(patch, cell, cue);
      footprint = enlarge(seed.region(), layer.scale());
      outline = enlarge(RidgeTracer{layer, seed, cue.sign(), usable}.trace(), layer.scale());
    } else {
      const BlobSeed seed = locate_blob(layer, patch, cell, cue);
      footprint = Region{seed.footprint};
      outline = outline_blob(pyramid_, units_, lead.layer, seed, usable);
    }
    if (outline.empty() && lead.first_try) return false;
    const bool ridge = lead.lines && !outline.empty();
    findings.add({outline.empty() ? footprint : outline, lead.score,
                  ridge ? Finding::Kind::ridge : Finding::Kind::blob},
                 layer.scale(), footprint);
    return true;
  }

  const Pyramid& pyramid_;
  const std::vector<Units>& units_;
  std::vector<Units> weights_;  ///< The inverses of the units.
  std::priority_queue<Lead> leads_;
};

}  // namespace blemish::surface
