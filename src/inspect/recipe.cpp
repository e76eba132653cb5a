#include "blemish/inspect/recipe.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "blemish/dataset/sample.hpp"
#include "blemish/shade/grader.hpp"
#include "inspect/shade.hpp"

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

/// `make` builds the step, and so validates it.
template <class Make>
void add_step_knobs(std::vector<Knob>& knobs, const std::string& prefix, Step& step,
                    const Make& make) {
  for (const Setting& setting : make(step)->settings()) {
    knobs.push_back({{prefix + "." + setting.name, setting.value, setting.help},
                     [&step, make, name = setting.name](std::string_view value) {
                       step.settings[name] = value;
                       static_cast<void>(make(step));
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

std::vector<Knob> knobs_of(Recipe& recipe, const Factories& given) {
  const Factories factories = given.reading_only();
  std::vector<Knob> knobs;
  add_option_knobs(knobs, recipe.options);
  const auto detector = [factories](const Step& step) { return factories.make_detector(step); };
  const auto classifier = [factories](const Step& step) { return factories.make_classifier(step); };
  for (Step& step : recipe.detectors) add_step_knobs(knobs, step.type, step, detector);
  if (auto& step = recipe.crop_classifier)
    add_step_knobs(knobs, "crop_classifier", *step, classifier);
  if (auto& step = recipe.image_classifier)
    add_step_knobs(knobs, "image_classifier", *step, classifier);
  const auto grader = [](const Step& step) {
    return std::make_unique<ShadeGrader>(ShadeGrader::load(step));
  };
  if (auto& step = recipe.shade) add_step_knobs(knobs, "shade", *step, grader);
  for (const std::string& name : recipe.classes(factories))
    add_rule_knobs(knobs, recipe.rules, name);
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

std::vector<std::string> Recipe::classes(const Factories& factories) const {
  const Factories reading = factories.reading_only();
  std::set<std::string> names;
  const auto add = [&](const std::vector<std::string>& more) {
    names.insert(more.begin(), more.end());
  };
  if (crop_classifier) {
    add(reading.make_classifier(*crop_classifier)->classes());
  } else {
    for (const Step& step : detectors) add(reading.make_detector(step)->classes());
  }
  if (image_classifier) add(reading.make_classifier(*image_classifier)->classes());
  if (shade) add(shade_classes());
  for (const std::string_view name : {good_label, unknown_label}) names.erase(std::string{name});
  return {names.begin(), names.end()};
}

std::vector<Setting> Recipe::settings(const Factories& factories) const {
  Recipe copy = *this;
  std::vector<Setting> all;
  for (Knob& knob : knobs_of(copy, factories)) all.push_back(std::move(knob.setting));
  return all;
}

}  // namespace blemish
