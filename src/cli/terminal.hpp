#pragma once

// All output goes through here, so that it never runs into the progress bar, and so that names
// from files cannot steer the terminal.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "blemish/inspect/report.hpp"

namespace blemish::cli {

/// The text with each control character written as `\xNN`.
[[nodiscard]] std::string printable(std::string_view words);

/// The verdict, padded to one width, and coloured on a terminal unless `NO_COLOR` is set.
[[nodiscard]] std::string verdict_cell(Verdict verdict);

/// Writes a line to the standard output as it is, at once. Throws if that fails.
void print_raw(std::string_view line);

inline void print_line(std::string_view line = {}) { print_raw(printable(line)); }

/// Prints rows in columns that are as wide as they need to be.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// Writes a warning or an error to the standard error.
void print_note(std::string_view message);

/// A `Progress` that draws a bar if the standard error is a terminal, and cancels on Ctrl-C.
bool show_progress(std::string_view stage, std::size_t done, std::size_t total);

}  // namespace blemish::cli
