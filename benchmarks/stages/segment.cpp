#include <memory>
#include <opencv2/imgproc.hpp>

#include "blemish/inspect/inspector.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/region/measure.hpp"
#include "blemish/segment/local_threshold.hpp"
#include "blemish/segment/otsu.hpp"
#include "harness.hpp"

namespace bench {
namespace {

using blemish::Region;

constexpr double dark_offset = 18;

/// The results of both sides, and the buffers that the peer reuses.
struct Results {
  Region region;
  std::vector<blemish::Measures> measures;
  blemish::Report report;
  cv::Mat mean, sharp, mask, labels, stats, centres;
  std::vector<std::vector<cv::Point>> contours;

  void measure_components() {
    const std::vector<Region> components = blemish::connected_components(region);
    measures.clear();
    for (const Region& component : components) measures.push_back(blemish::measure(component));
  }

  void adaptive_threshold(const cv::Mat& image, int side) {
    cv::adaptiveThreshold(image, mask, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY_INV, side,
                          dark_offset);
  }

  void find_contours() {
    cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  }

  void opencv_chain(const cv::Mat& image) {
    cv::blur(image, mean, {7, 7}, {-1, -1}, cv::BORDER_REFLECT_101 | cv::BORDER_ISOLATED);
    cv::addWeighted(image, 1.3, mean, -0.3, 0, sharp);
    adaptive_threshold(sharp, 31);
    find_contours();
  }

  /// Whether the peer's mask lies between ours at offsets that differ by its rounding, away from
  /// the border, which it replicates.
  [[nodiscard]] bool brackets(const std::function<Region(double)>& ours, int side) const {
    const cv::Rect inner = blemish::grown(blemish::bounds(mask), -side / 2);
    const Region theirs = blemish::from_mask(mask) & inner;
    return ((ours(dark_offset + 2) & inner) - theirs).empty() &&
           (theirs - ours(dark_offset - 2)).empty();
  }
};

Stage dynamic_stage(int side) {
  return {"dynamic" + std::to_string(side), "adaptiveThreshold", [=](const cv::Mat& image) {
            const auto r = std::make_shared<Results>();
            const auto ours = [=](double level) {
              return blemish::dynamic_threshold(image, {{side, side}, level});
            };
            return Contest{[=] { r->region = ours(dark_offset); },
                           [=] { r->adaptive_threshold(image, side); },
                           [=] { return r->brackets(ours, side); }};
          }};
}

Contest chain(const cv::Mat& image) {
  const auto r = std::make_shared<Results>();
  const auto ours = [=](double level) {
    return blemish::emphasized_threshold(image, {}, {.offset = level});
  };
  return {[=] {
            r->region = ours(dark_offset);
            r->measure_components();
          },
          [=] { r->opencv_chain(image); }, [=] { return r->brackets(ours, 31); }};
}

/// The paper's chip range. Neither of OpenCV's ways is always the faster, so both are timed.
Stage dual_stage(const std::string& name, const std::string& peer, void (*label)(Results&)) {
  return {name, "inRange, " + peer, [=](const cv::Mat& image) {
            const auto r = std::make_shared<Results>();
            return Contest{[=] {
                             r->region = blemish::dual_threshold(image, {40, 125});
                             r->measure_components();
                           },
                           [=] {
                             cv::inRange(image, 40, 125, r->mask);
                             label(*r);
                           },
                           [=] {
                             return r->region == blemish::from_mask(r->mask) &&
                                    std::ssize(r->measures) + 1 ==
                                        cv::connectedComponents(r->mask, r->labels);
                           }};
          }};
}

Contest otsu(const cv::Mat& image) {
  const auto r = std::make_shared<Results>();
  return {[=] { r->region = blemish::otsu_threshold(image); },
          [=] { cv::threshold(image, r->mask, 0, 255, cv::THRESH_BINARY_INV | cv::THRESH_OTSU); },
          [=] { return r->region == blemish::from_mask(r->mask); }};
}

Contest variance(const cv::Mat& view) {
  const cv::Mat image = view.clone();  // sqrBoxFilter cannot be kept inside a view.
  const auto r = std::make_shared<Results>();
  const auto squares = std::make_shared<cv::Mat>();
  const auto ours = [=](double scale) {
    return blemish::variance_threshold(image, {.scale = scale, .floor = 2 * scale});
  };
  return {[=] { r->region = ours(3); },
          [=] {
            cv::boxFilter(image, r->mean, CV_32F, {31, 31});
            cv::sqrBoxFilter(image, *squares, CV_32F, {31, 31});
            cv::multiply(r->mean, r->mean, r->sharp);
            cv::subtract(*squares, r->sharp, *squares);
            cv::sqrt(cv::max(*squares, 4), *squares);
            cv::scaleAdd(*squares, -3, r->mean, r->mean);
            image.convertTo(r->sharp, CV_32F);
            cv::compare(r->sharp, r->mean, r->mask, cv::CMP_LE);
          },
          [=] {
            const Region theirs = blemish::from_mask(r->mask);
            return (ours(3.01) - theirs).empty() && (theirs - ours(2.99)).empty();
          }};
}

/// The whole inspection does far more than the chain, so only its verdict is checked.
Contest inspect(const cv::Mat& image) {
  const auto r = std::make_shared<Results>();
  return {[=, inspector = blemish::Inspector{}] { r->report = inspector.inspect(image); },
          [=] { r->opencv_chain(image); },
          [=] { return r->report.verdict != blemish::Verdict::uninspectable; }};
}

const Registration thresholds{{
    {"chain", "blur, addWeighted, adaptiveThreshold, findContours", chain},
    dynamic_stage(15),
    dynamic_stage(31),
    dynamic_stage(101),
    dual_stage("dual_contours", "findContours", [](Results& r) { r.find_contours(); }),
    dual_stage(
        "dual_labels", "connectedComponentsWithStats",
        [](Results& r) { cv::connectedComponentsWithStats(r.mask, r.labels, r.stats, r.centres); }),
    {"otsu", "threshold", otsu, {"large", "awkward", "crop"}},
    {"variance", "boxFilter, sqrBoxFilter, arithmetic", variance, {"large", "awkward", "crop"}},
    {"inspect", "the bare chain", inspect},
}};

}  // namespace
}  // namespace bench
