#include "io/paths.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "blemish/io/image.hpp"

namespace blemish {
namespace io {

std::vector<fs::path> entries(const fs::path& folder) {
  return about_file("read", folder, [&] {
    std::vector<fs::path> found{fs::directory_iterator{folder}, {}};
    std::erase_if(found, [](const fs::path& path) {
      const std::string name = lower_case(path.filename());
      return name.starts_with('.') || name == "__macosx" || name == "@eadir";
    });
    std::ranges::sort(found);
    return found;
  });
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::vector<fs::path> pending{folder};
  std::set<fs::path> visited;  // Links may lead in a circle.
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const std::vector<fs::path> inside = entries(pending[next]);
    if (!visited.insert(fs::canonical(pending[next])).second) continue;
    for (const fs::path& path : inside) {
      std::error_code unknown;  // Then it counts as a file, and reading it gives the cause.
      (fs::is_directory(path, unknown) ? pending : files).push_back(path);
    }
  }
  std::ranges::sort(files);
  return files;
}

bool may_be_picture(const fs::path& file) {
  static const std::set<std::string> pictures{".png", ".jpg", ".jpeg", ".tif",  ".tiff", ".bmp",
                                              ".pgm", ".ppm", ".pbm",  ".pnm",  ".gif",  ".webp",
                                              ".raw", ".svg", ".heic", ".avif", ".jxl",  ".exr"};
  static const std::set<std::string> documents{
      ".db",   ".ini", ".lnk",  ".txt", ".csv",  ".json", ".xml", ".html",  ".log",  ".pdf",
      ".docx", ".doc", ".xlsx", ".xls", ".pptx", ".zip",  ".7z",  ".cache", ".onnx", ".blemish"};
  const std::string extension = lower_case(file.extension());
  if (pictures.contains(extension)) return true;
  if (documents.contains(extension)) return false;
  const std::string start = first_bytes(file);
  return start.empty() ||
         std::ranges::any_of(start, [](unsigned char byte) { return byte < '\t'; });
}

std::string first_bytes(const fs::path& file) {
  if (std::error_code unknown; !fs::is_regular_file(file, unknown)) return {};
  std::string bytes(4096, '\0');
  bytes.resize(
      std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace io

std::vector<std::filesystem::path> list_images(const std::filesystem::path& path) {
  const auto status = io::about_file("read", path, [&] { return std::filesystem::status(path); });
  require<FileError>(exists(status), utf8(path), ": no such file or folder");
  if (!is_directory(status)) return {path};
  std::vector<std::filesystem::path> images = io::files_below(path);
  std::erase_if(images, std::not_fn(io::may_be_picture));
  require<FileError>(!images.empty(), utf8(path), ": the folder holds no images");
  return images;
}

}  // namespace blemish
