#include "blemish/io/image.hpp"

#include <functional>
#include <limits>
#include <map>
#include <opencv2/imgcodecs.hpp>

#include "blemish/core/image.hpp"
#include "io/codecs.hpp"
#include "io/paths.hpp"

namespace blemish {
namespace {

using namespace std::string_view_literals;

using FormatCheck = std::function<void(std::string& file)>;

/// A format is told by a file's first bytes, and not by its name.
FormatCheck check_for(std::string_view start) {
  static const std::map<std::string_view, FormatCheck> checks{
      {"\x89PNG", [](std::string& file) { file = io::checked_png(file); }},
      {"\xff\xd8\xff", io::check_jpeg},
      {"II*\0"sv, io::check_tiff},
      {"MM\0*"sv, io::check_tiff},
      {"II+\0"sv, io::check_tiff},
      {"MM\0+"sv, io::check_tiff},
      {"BM", io::check_bmp},
      {"P5", io::check_netpbm},
      {"P6", io::check_netpbm}};
  for (const auto& [signature, check] : checks) {
    if (start.starts_with(signature)) return check;
  }
  return {};
}

cv::Mat decode_image(const std::string& bytes) {
  const cv::_InputArray buffer{reinterpret_cast<const std::uint8_t*>(bytes.data()),
                               static_cast<int>(bytes.size())};
  cv::Mat image = cv::imdecode(buffer, cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR);
  require<FileError>(!image.empty(), "the image is corrupt, or of a kind that cannot be decoded");
  validate_image(image);
  return image;
}

bool channels_are_equal(const cv::Mat& bgr) {
  return visit_pixel_type(bgr, [&]<class Pixel>(Pixel) {
    const auto is_grey = [](const auto& pixel) {
      return pixel[0] == pixel[1] && pixel[1] == pixel[2];
    };
    const auto* const pixels = bgr.ptr<cv::Vec<Pixel, 3>>();
    return std::all_of(pixels, pixels + bgr.total(), is_grey);
  });
}

std::vector<std::uint8_t> encode_image(const std::string& extension, const cv::Mat& image) {
  static const std::map<std::string, int> deepest{
      {".jpg", CV_8U},  {".jpeg", CV_8U}, {".bmp", CV_8U},  {".png", CV_16U},
      {".pgm", CV_16U}, {".ppm", CV_16U}, {".tif", CV_32F}, {".tiff", CV_32F}};
  const auto format = deepest.find(extension);
  require<FileError>(format != deepest.end(),
                     "the name must end in .png, .jpg, .tif, .bmp, .pgm or .ppm");
  require<FileError>(image.depth() <= format->second, "this format cannot hold ",
                     cv::typeToString(image.type()), " pixels; use .tif");
  // Left to itself, OpenCV compresses float colour with a loss.
  constexpr int tiff_uncompressed = 1;
  std::vector<int> settings;
  if (image.depth() == CV_32F) settings = {cv::IMWRITE_TIFF_COMPRESSION, tiff_uncompressed};
  std::vector<std::uint8_t> bytes;
  require<FileError>(cv::imencode(extension, image, bytes, settings),
                     "this format cannot hold an image of ", image.cols, "x", image.rows);
  return bytes;
}

}  // namespace

cv::Mat read_image(const std::filesystem::path& path) {
  const std::string start = io::first_bytes(path);
  const FormatCheck check = check_for(start);
  require<FileError>(check || start.empty(), "cannot read ", utf8(path),
                     ": it is not a PNG, JPEG, TIFF, BMP, or binary PGM or PPM image");
  std::string bytes = read_file(path, std::numeric_limits<int>::max());
  return io::about_file("read", path, [&] {
    require<FileError>(!start.empty(), "the file is empty");
    check(bytes);
    cv::Mat image = decode_image(bytes);
    if (image.channels() != 3 || !channels_are_equal(image)) return image;
    cv::Mat grey;
    cv::extractChannel(image, grey, 0);
    return grey;
  });
}

void write_image(const std::filesystem::path& path, const cv::Mat& image) {
  validate_image(image);
  const std::vector<std::uint8_t> bytes = io::about_file(
      "write", path, [&] { return encode_image(io::lower_case(path.extension()), image); });
  replace_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace blemish
