#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blemish/detect/surface/layer.hpp"
#include "blemish/region/measure.hpp"
#include "blemish/region/morphology.hpp"

namespace blemish::surface {

/// A defect that has no name yet.
struct Finding {
  enum class Kind {
    notch,
    blob,
    ridge,
    rim,  ///< A step in the grey level, or any other response, whose whole could not be outlined.
  };

  Region region;
  double score = 0;
  Kind kind = Kind::blob;
};

/// The defects found so far, each with the pixels that it explains: itself and its blurred rim.
class Findings {
 public:
  /// Adds a finding, or joins it to the earlier ones whose rims it continues. It explains `also`
  /// too.
  void add(const Finding& finding, int scale, const Region& also = {}) {
    const int rim = 2 * scale + cvRound(measure(finding.region).thickness_mm() / 6);
    const Region explained = dilate(finding.region, rectangle({2 * rim + 1, 2 * rim + 1})) | also;
    Claim joined{finding, explained, explained.box()};
    std::erase_if(claims_, [&](const Claim& earlier) {
      if (!continues(earlier, finding, explained, joined.box)) return false;
      if (earlier.finding.score >= joined.finding.score) {
        joined.finding.score = earlier.finding.score;
        if (earlier.finding.kind != Finding::Kind::rim) joined.finding.kind = earlier.finding.kind;
      }
      joined.finding.region = joined.finding.region | earlier.finding.region;
      joined.explained = joined.explained | earlier.explained;
      return true;
    });
    joined.box = joined.explained.box();
    claims_.push_back(std::move(joined));
  }

  /// The pixels of a layer's surface, within a box, that are neither explained nor dismissed.
  [[nodiscard]] Region unexplained(const Layer& layer, const cv::Rect& box,
                                   const Region& dismissed) const {
    const cv::Rect in_frame{box.tl() * layer.scale(), box.size() * layer.scale()};
    std::vector<Region> near{dismissed & in_frame};
    for (const Claim& claim : claims_) {
      if (!(claim.box & in_frame).empty()) near.push_back(claim.explained & in_frame);
    }
    return (layer.region & box) - shrink(unite(near), layer.scale());
  }

  [[nodiscard]] int count() const { return static_cast<int>(claims_.size()); }

  [[nodiscard]] std::vector<Finding> list() const {
    std::vector<Finding> findings(claims_.size());
    std::ranges::transform(claims_, findings.begin(), &Claim::finding);
    return findings;
  }

 private:
  struct Claim {
    Finding finding;
    Region explained;
    cv::Rect box;
  };

  /// A blob continues what it touches. A ridge must run along it, and not just cross it.
  static bool continues(const Claim& claim, const Finding& finding, const Region& explained,
                        const cv::Rect& box) {
    if ((claim.box & box).empty()) return false;
    // A strong spot on a faint stain stays a spot.
    if (claim.finding.kind == Finding::Kind::blob && claim.finding.score > 2 * finding.score &&
        finding.region.area_px() > 4 * claim.finding.region.area_px()) {
      return false;
    }
    const Region shared = claim.explained & explained;
    const bool ridge = finding.kind == Finding::Kind::ridge;
    return ridge ? shared.area_px() * 5 > explained.area_px()
                 : !shared.empty() && overlap(claim.explained, dilate(finding.region, disc(2)));
  }

  std::vector<Claim> claims_;
};

}  // namespace blemish::surface
