#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "blemish/core/error.hpp"
#include "blemish/core/limits.hpp"

// OpenCV decodes every format, but it fills in whatever is missing from a damaged JPEG or TIFF,
// stops after the first page, and prints its complaints. These checks come first. Each throws
// `FileError` with the cause, and looks at the size before it looks at any pixel.

namespace blemish::io {

void check_jpeg(std::string_view file);
void check_tiff(std::string_view file);
void check_bmp(std::string_view file);
void check_netpbm(std::string_view file);

/// Also returns the file without the chunks that decide no pixel, which libpng warns about.
[[nodiscard]] std::string checked_png(std::string_view file);

inline void check_size(std::int64_t width, std::int64_t height) {
  require<FileError>(width > 0 && height > 0 && width <= limits::image_side &&
                         height <= limits::image_side && width * height <= limits::image_pixels,
                     "the image is ", width, "x", height, "; the limits are 1 to ",
                     limits::image_side, " pixels a side and ", limits::image_pixels, " in all");
}

inline void check_one_page(bool has_more) {
  require<FileError>(!has_more, "the file holds several pages; save each as a file of its own");
}

}  // namespace blemish::io
