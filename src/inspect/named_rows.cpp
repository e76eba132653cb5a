#include "inspect/named_rows.hpp"

#include <map>
#include <set>

namespace blemish {

void NamedRows::add(const cv::Mat1f& row, const std::string& name, std::size_t image) {
  rows.push_back(row);
  names.push_back(name);
  images.push_back(static_cast<int>(image));
}

std::vector<std::string> NamedRows::classes(std::size_t least_images) const {
  std::map<std::string, std::set<int>> seen_in;
  for (int row = 0; row < rows.rows; ++row) seen_in[names[row]].insert(images[row]);
  std::vector<std::string> common;
  for (const auto& [name, places] : seen_in) {
    if (places.size() >= least_images && name != unknown_label) common.push_back(name);
  }
  return common;
}

TaughtClassifier NamedRows::teach(Subject subject, const std::vector<std::string>& classes,
                                  const Progress& progress) const {
  Examples all{.rows = rows, .groups = images};
  HeadOptions options;
  std::vector<int> used;
  for (int row = 0; row < rows.rows; ++row) {
    const auto place = std::ranges::find(classes, names[row]);
    all.classes.push_back(static_cast<int>(place - classes.begin()));
    if (place != classes.end()) used.push_back(row);
  }
  constexpr std::size_t enough_for_a_hidden_layer = 200;
  if (used.size() >= enough_for_a_hidden_layer) options.models.push_back({.strength = 0.01});

  FittedHead fitted = Head::fit(all.pick(used), options, progress);
  std::vector<Prediction> held_out = fitted.head.predict(rows);
  for (std::size_t index = 0; index < used.size(); ++index) {
    held_out[used[index]] = fitted.held_out[index];
  }
  return {{subject, classes, std::move(fitted.head)}, std::move(held_out)};
}

}  // namespace blemish
