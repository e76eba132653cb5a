#include "blemish/inspect/rules.hpp"

#include <cmath>

#include "support/catch.hpp"

namespace blemish {
namespace {

Defect sized(const std::string& class_name, double length_mm, double area_mm2) {
  return {class_name, {}, 2, {.area_mm2 = area_mm2, .length_mm = length_mm}};
}

Report judged(std::vector<Defect> defects, const Rules& rules, bool truncated = false) {
  Report report{.defects = std::move(defects), .truncated = truncated};
  judge(report, rules);
  return report;
}

TEST_CASE("without rules any defect fails, and the reason counts them") {
  CHECK(judged({}, {}).verdict == Verdict::pass);
  const Report report = judged({sized("spot", 1, 1), sized("chip", 0, 0), sized("spot", 1, 1)}, {});
  CHECK(report.verdict == Verdict::fail);
  CHECK(report.reason == "found 1 x chip, 2 x spot");
}

TEST_CASE("a rule tolerates what is below either size, in its own class only") {
  const Rules rules{{"spot", {.min_length_mm = 2, .min_area_mm2 = 3}}, {"stain", {.ignore = true}}};
  const Report small =
      judged({sized("spot", 1, 9), sized("spot", 9, 2), sized("stain", 9, 9)}, rules);
  CHECK(small.verdict == Verdict::pass);
  CHECK(small.reason.empty());
  CHECK(small.defects.empty());
  CHECK(small.tolerated.size() == 3);
  CHECK(judged({sized("spot", 2, 3)}, rules).verdict == Verdict::fail);
  CHECK(judged({sized("chip", 1, 1)}, rules).verdict == Verdict::fail);
}

TEST_CASE("max_count counts the defects that are not too small to matter") {
  const Rules rules{{"spot", {.min_length_mm = 2, .max_count = 2}}};
  std::vector defects{sized("spot", 5, 1), sized("spot", 1, 1), sized("spot", 5, 1)};
  CHECK(judged(defects, rules).verdict == Verdict::pass);
  defects.push_back(sized("spot", 5, 1));
  const Report report = judged(defects, rules);
  CHECK(report.defects.size() == 3);
  CHECK(report.reason == "found 3 x spot (rules.spot.max_count is 2)");
}

TEST_CASE("no rule lets a NaN or a truncated search pass") {
  const Rules lax{
      {"spot", {.min_length_mm = 9, .min_area_mm2 = 9, .max_count = 9, .ignore = true}}};
  CHECK(judged({sized("spot", NAN, 1)}, lax).verdict == Verdict::fail);
  CHECK(judged({sized("spot", 1, NAN)}, lax).verdict == Verdict::fail);
  CHECK(judged({sized("spot", 1, 1)}, lax, true).verdict == Verdict::uninspectable);
  CHECK_THAT(judged({sized("chip", 1, 1)}, lax, true).reason, mentions("max_defects"));
  Report report{.score = NAN};
  judge(report, lax);
  CHECK(report.verdict == Verdict::uninspectable);
}

}  // namespace
}  // namespace blemish
