#pragma once

#include <boost/algorithm/string/case_conv.hpp>
#include <filesystem>
#include <locale>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "blemish/core/files.hpp"

namespace blemish::io {

namespace fs = std::filesystem;

[[nodiscard]] inline std::string lower_case(const fs::path& name) {
  return boost::to_lower_copy(utf8(name), std::locale::classic());
}

/// Runs `work`, and turns its failures into a `FileError` that names the path.
template <class Work>
decltype(auto) about_file(std::string_view verb, const fs::path& path, const Work& work) {
  const auto failure = [&](std::string_view cause) {
    return FileError(text("cannot ", verb, " ", utf8(path), ": ", cause));
  };
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    throw failure(error.code().message());
  } catch (const cv::Exception& error) {
    throw failure(error.err);
  } catch (const Error& error) {
    throw failure(error.what());
  }
}

/// What a folder holds, sorted, without hidden files and those that archivers and file servers add.
[[nodiscard]] std::vector<fs::path> entries(const fs::path& folder);

/// The files in a folder and below it that `entries` shows, sorted.
[[nodiscard]] std::vector<fs::path> files_below(const fs::path& folder);

/// Whether a file may be a picture, in a format that can be read or not.
[[nodiscard]] bool may_be_picture(const fs::path& file);

/// The first few thousand bytes of a regular file; nothing if they cannot be read.
[[nodiscard]] std::string first_bytes(const fs::path& file);

}  // namespace blemish::io
