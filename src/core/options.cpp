#include "blemish/core/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <numeric>

#include "blemish/core/limits.hpp"

namespace blemish {
namespace {

std::string trimmed(std::string_view typed) {
  return boost::trim_copy(std::string{typed}, std::locale::classic());
}

std::string normalised(std::string_view typed) {
  return boost::to_lower_copy(trimmed(typed), std::locale::classic());
}

template <class Number>
bool parse_number(std::string_view typed, Bounds bounds, Number& field) {
  const std::string digits = normalised(typed);
  const char* const end = digits.data() + digits.size();
  Number value{};
  const auto [stop, error] = std::from_chars(digits.data(), end, value);
  const bool valid =
      error == std::errc{} && stop == end && value >= bounds.min && value <= bounds.max;
  if (valid) field = value;
  return valid;
}

/// Two numbers, or one that stands for both.
template <class Number>
bool parse_pair(std::string_view typed, Bounds bounds, Number& first, Number& second) {
  const std::size_t split = typed.find_first_of(",x");
  return parse_number(typed.substr(0, split), bounds, first) &&
         parse_number(split == std::string_view::npos ? typed : typed.substr(split + 1), bounds,
                      second);
}

std::string phrase(Bounds bounds) {
  return bounds.max == Bounds{}.max ? fmt::format("of at least {}", bounds.min)
                                    : fmt::format("from {} to {}", bounds.min, bounds.max);
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view name, const std::vector<std::string>& known) {
  const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& other) {
    return other.ends_with(text(".", name)) ? 0 : edit_distance(name, other);
  });
  return nearest == known.end() ? std::string{} : *nearest;
}

void OptionTable::add(std::string_view name, bool& field, std::string_view help) {
  add(name, field, {"false", "true"}, help);
}

void OptionTable::add(std::string_view name, int& field, Bounds bounds, std::string_view help) {
  options_.push_back(
      {std::string{name}, std::string{help}, "a whole number " + phrase(bounds),
       [&field] { return fmt::to_string(field); },
       [&field, bounds](const std::string& typed) { return parse_number(typed, bounds, field); }});
}

void OptionTable::add(std::string_view name, double& field, Bounds bounds, std::string_view help) {
  options_.push_back(
      {std::string{name}, std::string{help}, "a number " + phrase(bounds),
       [&field] { return fmt::to_string(field); },
       [&field, bounds](const std::string& typed) { return parse_number(typed, bounds, field); }});
}

void OptionTable::add(std::string_view name, std::optional<double>& field, Bounds bounds,
                      std::string_view help) {
  options_.push_back({std::string{name}, std::string{help}, "auto or a number " + phrase(bounds),
                      [&field] { return field ? fmt::to_string(*field) : "auto"; },
                      [&field, bounds](const std::string& typed) {
                        double value = 0;
                        if (typed != "auto" && !parse_number(typed, bounds, value)) return false;
                        field = typed == "auto" ? std::nullopt : std::optional{value};
                        return true;
                      }});
}

void OptionTable::add(std::string_view name, std::optional<std::string>& field,
                      std::string_view help) {
  options_.push_back({std::string{name}, std::string{help}, "auto or a name",
                      [&field] { return field.value_or("auto"); },
                      [&field](const std::string& typed) {
                        if (typed.empty()) return false;
                        field = normalised(typed) == "auto" ? std::nullopt : std::optional{typed};
                        return true;
                      },
                      true});
}

void OptionTable::add(std::string_view name, std::optional<cv::Rect>& field,
                      std::string_view help) {
  options_.push_back(
      {std::string{name}, std::string{help}, "none, or x,y,width,height in pixels",
       [&field] {
         if (!field) return std::string{"none"};
         return fmt::format("{},{},{},{}", field->x, field->y, field->width, field->height);
       },
       [&field](const std::string& typed) {
         constexpr Bounds places{0, limits::image_side};
         const std::size_t middle = typed.find(',', typed.find(',') + 1);
         cv::Rect box;
         const bool valid = std::ranges::count(typed, ',') == 3 &&
                            parse_pair(typed.substr(0, middle), places, box.x, box.y) &&
                            parse_pair(typed.substr(middle + 1), places, box.width, box.height) &&
                            !box.empty();
         if (valid || typed == "none") field = valid ? std::optional{box} : std::nullopt;
         return valid || typed == "none";
       }});
}

void OptionTable::add(std::string_view name, cv::Size& field, std::string_view help) {
  constexpr Bounds sides{1, limits::window_side};
  options_.push_back({std::string{name}, std::string{help},
                      "an odd size " + phrase(sides) + ", such as 31 or 31x15",
                      [&field] { return fmt::format("{}x{}", field.width, field.height); },
                      [&field, sides](const std::string& typed) {
                        cv::Size size;
                        const bool valid = parse_pair(typed, sides, size.width, size.height) &&
                                           size.area() % 2 == 1;
                        if (valid) field = size;
                        return valid;
                      }});
}

void OptionTable::add(std::string_view name, std::optional<Pitch>& field, std::string_view help) {
  options_.push_back(
      {std::string{name}, std::string{help},
       "auto, or millimetres written with a decimal point, such as 0.2 or 0.2,0.14",
       [&field] { return field ? fmt::format("{:#},{:#}", field->x_mm, field->y_mm) : "auto"; },
       [&field](const std::string& typed) {
         // "1,5" may be one pitch with a decimal comma, or two.
         if (typed.find(',') != std::string::npos && typed.find('.') == std::string::npos) {
           return false;
         }
         Pitch pitch;
         if (typed != "auto" && !parse_pair(typed, {1e-6, 1e6}, pitch.x_mm, pitch.y_mm)) {
           return false;
         }
         field = typed == "auto" ? std::nullopt : std::optional{pitch};
         return true;
       }});
}

void OptionTable::add_choice(std::string_view name, const std::vector<std::string>& words,
                             std::string_view help, const std::function<std::size_t()>& get,
                             const std::function<void(std::size_t)>& put) {
  options_.push_back(
      {std::string{name}, std::string{help}, fmt::format("one of {}", fmt::join(words, ", ")),
       [words, get] { return get() < words.size() ? words[get()] : fmt::to_string(get()); },
       [words, put](const std::string& typed) {
         const auto word = std::ranges::find(words, typed);
         if (word != words.end()) put(word - words.begin());
         return word != words.end();
       }});
}

void OptionTable::set(std::string_view name, std::string_view value) {
  const auto option = std::ranges::find(options_, normalised(name), &Option::name);
  if (option == options_.end()) {
    std::vector<std::string> known;
    std::ranges::transform(options_, std::back_inserter(known), &Option::name);
    throw InvalidArgument(fmt::format("unknown setting '{0}{1}'; did you mean '{0}{2}'?", prefix_,
                                      name, nearest_name(name, known)));
  }
  require(option->parse(option->keeps_case ? trimmed(value) : normalised(value)), prefix_,
          option->name, " must be ", option->expected, ", but is '", value, "'");
}

void OptionTable::set(const Settings& settings) {
  for (const auto& [name, value] : settings) set(name, value);
}

void OptionTable::validate() { set(values()); }

Settings OptionTable::values() const {
  Settings values;
  for (const Option& option : options_) values[option.name] = option.print();
  return values;
}

std::vector<Setting> OptionTable::describe() const {
  std::vector<Setting> settings;
  settings.reserve(options_.size());
  for (const Option& option : options_) {
    settings.push_back({prefix_ + option.name, option.print(), option.help});
  }
  return settings;
}

}  // namespace blemish
