#pragma once

#include <filesystem>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "blemish/dataset/labels.hpp"

// The files that say where defects are. Every function throws `FileError`, naming the file.

namespace blemish::io {

/// The boxes of one label file. Those of a class that means good are left out.
struct BoxFile {
  struct Box {
    std::string class_name;
    cv::Rect2d area;  ///< Whole numbers lie between pixels.
  };

  std::filesystem::path path;
  std::vector<Box> boxes{};
  bool in_shares = false;  ///< Areas are shares of the image's size, and not pixels.
  cv::Size image_size{};   ///< Empty if the file does not state it.

  /// Each box clipped to the image, and at least one pixel large.
  [[nodiscard]] std::vector<Mark> marks(cv::Size size) const;
};

[[nodiscard]] BoxFile read_voc(const std::filesystem::path& path);

[[nodiscard]] std::vector<std::string> read_yolo_classes(const std::filesystem::path& path);
[[nodiscard]] BoxFile read_yolo(const std::filesystem::path& path,
                                const std::vector<std::string>& classes);

/// One mark for each connected piece of whatever is not black.
[[nodiscard]] std::vector<Mark> read_mask(const std::filesystem::path& path, cv::Size image_size,
                                          const std::string& class_name);

}  // namespace blemish::io
