#include "blemish/inspect/recipe.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <set>

namespace blemish {
namespace {

/// A setting of a recipe, and the way to change it there.
struct Knob {
  Setting setting;
  std::function<void(std::string_view value)> turn;
};

void add_option_knobs(std::vector<Knob>& knobs, InspectOptions& options) {
  for (const Setting& setting : OptionTable{options}.describe()) {
    knobs.push_back({setting, [&options, name = setting.name](std::string_view value) {
                       OptionTable{options}.set(name, value);
                     }});
  }
}

void add_step_knobs(std::vector<Knob>& knobs, Step& step, const Detector& detector,
                    const Factories& factories) {
  for (const Setting& setting : detector.settings()) {
    knobs.push_back({{step.type + "." + setting.name, setting.value, setting.help},
                     [&step, &factories, name = setting.name](std::string_view value) {
                       step.settings[name] = value;
                       static_cast<void>(factories.make_detector(step));  // Validates it.
                     }});
  }
}

void add_rule_knobs(std::vector<Knob>& knobs, Rules& rules, const std::string& class_name) {
  const std::string prefix = "rules." + class_name + ".";
  Rule rule = rules.contains(class_name) ? rules[class_name] : Rule{};
  for (const Setting& setting : OptionTable{rule, prefix}.describe()) {
    const std::string name = setting.name.substr(prefix.size());
    knobs.push_back({setting, [&rules, class_name, prefix, name](std::string_view value) {
                       OptionTable{rules[class_name], prefix}.set(name, value);
                     }});
  }
}

std::vector<Knob> knobs_of(Recipe& recipe, const Factories& factories) {
  std::vector<Knob> knobs;
  add_option_knobs(knobs, recipe.options);
  std::set<std::string> classes;
  for (Step& step : recipe.detectors) {
    const std::unique_ptr<Detector> detector = factories.make_detector(step);
    add_step_knobs(knobs, step, *detector, factories);
    for (const std::string& class_name : detector->classes()) classes.insert(class_name);
  }
  for (const std::string& class_name : classes) add_rule_knobs(knobs, recipe.rules, class_name);
  return knobs;
}

/// The name that the user means. Letter case matters only where it tells two classes apart.
std::string intended_name(std::string_view typed, const std::vector<Knob>& knobs) {
  const std::locale& classic = std::locale::classic();
  std::string name = boost::trim_copy(std::string{typed}, classic);
  std::vector<std::string> known;
  known.reserve(knobs.size());
  for (const Knob& knob : knobs) known.push_back(knob.setting.name);
  if (std::ranges::find(known, name) != known.end()) return name;
  for (const std::string& other : known) {
    if (boost::iequals(other, name, classic)) return other;
  }
  throw InvalidArgument(
      text("unknown setting '", name, "'; did you mean '", nearest_name(name, known), "'?"));
}

}  // namespace

void Recipe::set(std::string_view name, std::string_view value, const Factories& factories) {
  Recipe changed = *this;
  const std::vector<Knob> knobs = knobs_of(changed, factories);
  const std::string intended = intended_name(name, knobs);
  for (const Knob& knob : knobs) {
    if (knob.setting.name == intended) knob.turn(value);
  }
  *this = std::move(changed);
}

std::vector<Setting> Recipe::settings(const Factories& factories) const {
  Recipe copy = *this;
  std::vector<Setting> all;
  for (Knob& knob : knobs_of(copy, factories)) all.push_back(std::move(knob.setting));
  return all;
}

}  // namespace blemish
