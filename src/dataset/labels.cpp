#include "blemish/dataset/labels.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "blemish/dataset/metrics.hpp"
#include "blemish/region/morphology.hpp"

namespace blemish {

bool means_good(const std::string& name) {
  const std::string lower = boost::to_lower_copy(name, std::locale::classic());
  return lower == good_label || lower == "ok";
}

std::vector<int> marks_under(const Region& region, const std::vector<Mark>& marks) {
  const int side = 2 * MatchOptions{}.tolerance_px + 1;
  const Region near = dilate(region, rectangle({side, side}));
  std::multimap<std::int64_t, int, std::greater<>> by_area;
  for (int index = 0; index < std::ssize(marks); ++index) {
    const std::int64_t area = (near & marks[index].region).area_px();
    if (area > 0) by_area.emplace(area, index);
  }
  std::vector<int> indices;
  indices.reserve(by_area.size());
  for (const auto& [area, index] : by_area) indices.push_back(index);
  return indices;
}

}  // namespace blemish
