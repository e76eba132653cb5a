#pragma once

#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <sstream>
#include <string>
#include <vector>

#include "io/paths.hpp"

// What the readers of labels and other small text files share.

namespace blemish::io {

/// Parses the bytes of a file, and names the file in any error.
template <class Parse>
auto parse_label_file(const fs::path& path, const Parse& parse) {
  constexpr std::uintmax_t max_bytes = 1 << 24;
  const std::string bytes = read_file(path, max_bytes);
  return about_file("read", path, [&] { return parse(bytes); });
}

/// The trimmed lines of a UTF-8 file.
inline std::vector<std::string> label_lines(const std::string& bytes) {
  require<FileError>(bytes.find('\0') == std::string::npos, "save this file as UTF-8 text");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  std::istringstream in{bytes.substr(bytes.starts_with(byte_order_mark) ? 3 : 0)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(in, line);) {
    lines.push_back(boost::trim_copy(line, std::locale::classic()));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

inline double label_number(std::string_view typed, std::string_view what) {
  double value = 0;
  const char* const end = typed.data() + typed.size();
  const auto [stop, error] = std::from_chars(std::to_address(typed.begin()), end, value);
  require<FileError>(error == std::errc{} && stop == end && std::abs(value) < 1e9, what,
                     " must be a number, such as 3 or 0.25, but is '", typed, "'");
  return value;
}

}  // namespace blemish::io
