#pragma once

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <locale>
#include <string>
#include <vector>

#include "blemish/core/error.hpp"

namespace blemish::io {

namespace fs = std::filesystem;

[[nodiscard]] inline std::string lower_case(const fs::path& name) {
  return boost::to_lower_copy(name.string(), std::locale::classic());
}

/// Runs `work`, and turns its failures into a `FileError` that starts with the path.
template <class Work>
decltype(auto) about_file(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    throw FileError(text(path.string(), ": ", error.code().message()));
  } catch (const Error& error) {
    throw FileError(text(path.string(), ": ", error.what()));
  }
}

/// What a folder holds, sorted, without hidden files and those that archivers and file servers add.
[[nodiscard]] std::vector<fs::path> entries(const fs::path& folder);

/// The files in a folder and below it that `entries` shows, sorted.
[[nodiscard]] std::vector<fs::path> files_below(const fs::path& folder);

/// Whether a file may be a picture, in a format that can be read or not.
[[nodiscard]] bool may_be_picture(const fs::path& file);

/// Up to `limit` bytes from the start of a file. Errors give the cause but not the path.
[[nodiscard]] std::string read_start(const fs::path& file, std::uintmax_t limit);

}  // namespace blemish::io
