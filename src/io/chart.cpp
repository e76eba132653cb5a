#include "blemish/io/chart.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/tokenizer.hpp>

#include "io/text_file.hpp"

namespace blemish {
namespace {

using TableRow = std::vector<std::string>;

TableRow split_row(const std::string& line, char separator) {
  const boost::escaped_list_separator<char> syntax{"", {separator}, "\""};
  TableRow cells;
  for (const std::string& cell : boost::tokenizer{line, syntax}) {
    cells.push_back(boost::trim_copy(cell, std::locale::classic()));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Where a table keeps what.
struct ChartColumns {
  char separator = ',';
  std::array<std::size_t, 3> lab{};
  std::size_t count = 0;
  bool has_header = false;
};

/// "L*", "LAB_L" and "CIE L" all become "l".
std::string axis_name(const std::string& heading) {
  std::string name = boost::to_lower_copy(heading, std::locale::classic());
  std::erase_if(name, [](char letter) { return letter < 'a' || letter > 'z'; });
  return name.substr(name.starts_with("lab") || name.starts_with("cie") ? 3 : 0);
}

ChartColumns find_columns(const std::string& first_line) {
  constexpr std::string_view separators = "\t;,";
  const auto* const separator = std::ranges::find_if(
      separators, [&](char candidate) { return split_row(first_line, candidate).size() >= 3; });
  require<FileError>(separator != separators.end(),
                     "the first row must have L, a and b, between commas, semicolons or tabs");
  TableRow names = split_row(first_line, *separator);
  std::ranges::transform(names, names.begin(), axis_name);
  const std::size_t count = names.size();
  const auto column = [&](const char* axis, std::size_t from) -> std::size_t {
    return std::find(names.begin() + from, names.end(), axis) - names.begin();
  };
  const std::size_t l = column("l", 0);
  const std::size_t a = column("a", 0);
  // Beside R, G and B, the b that is meant follows a.
  const std::size_t b = column("b", column("b", a) < count ? a : 0);
  if (std::max({l, a, b}) < count) {
    require<FileError>(column("l", l + 1) == count, "two columns are headed L; keep one");
    return {*separator, {l, a, b}, count, true};
  }
  require<FileError>(count <= 4, "a table of ", count,
                     " columns needs a header that names L, a and b");
  return {*separator, {count - 3, count - 2, count - 1}, count, false};
}

ChartPatch parse_patch(const TableRow& cells, const ChartColumns& columns, std::size_t line,
                       std::size_t patch) {
  const std::string where = text("line ", line, ": ");
  require<FileError>(cells.size() > std::ranges::max(columns.lab) && cells.size() <= columns.count,
                     where, "there are ", cells.size(), " values, but the first row has ",
                     columns.count);
  const auto number = [&](int axis, const char* name) {
    std::string typed = cells[columns.lab[axis]];
    boost::replace_first(typed, ",", ".");
    boost::replace_first(typed, "\xe2\x88\x92", "-");  // The minus sign of typeset tables.
    return io::label_number(typed.substr(typed.starts_with('+') ? 1 : 0), where + name);
  };
  const Lab color{number(0, "L"), number(1, "a"), number(2, "b")};
  require<FileError>(color.l >= 0 && color.l <= 110 && chroma(color) <= 200, where,
                     "these are not L*a*b* values: ", color.l, ", ", color.a, ", ", color.b);
  const bool named = std::ranges::min(columns.lab) > 0 && !cells[0].empty();
  return {named ? cells[0] : text("patch ", patch), color};
}

std::vector<ChartPatch> parse_chart(const std::string& bytes) {
  const std::vector<std::string> lines = io::label_lines(bytes);
  std::optional<ChartColumns> columns;
  std::vector<ChartPatch> patches;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (line.find_first_not_of(",;") == std::string::npos || line.starts_with("# ") ||
        line.starts_with("sep="))
      continue;
    if (!columns) {
      columns = find_columns(line);
      if (columns->has_header) continue;
    }
    patches.push_back(
        parse_patch(split_row(line, columns->separator), *columns, index + 1, patches.size() + 1));
  }
  require<FileError>(!patches.empty(), "it holds no patch");
  return patches;
}

}  // namespace

std::vector<ChartPatch> read_chart(const std::filesystem::path& path) {
  return io::parse_label_file(path, parse_chart);
}

}  // namespace blemish
