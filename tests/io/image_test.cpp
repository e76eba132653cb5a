#include "blemish/io/image.hpp"

#include <tiffio.h>

#include <boost/crc.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "blemish/core/files.hpp"
#include "support/catch.hpp"
#include "support/scratch.hpp"

namespace blemish {
namespace {

using namespace std::string_literals;

cv::Mat random_picture(int type) {
  cv::Mat image(45, 67, type);
  cv::RNG{3}.fill(image, cv::RNG::UNIFORM, 0, image.depth() == CV_16U ? 65536 : 256);
  return image;
}

bool same_picture(const cv::Mat& a, const cv::Mat& b) {
  return a.type() == b.type() && a.size() == b.size() && cv::norm(a, b) == 0;
}

std::string encoded(const std::string& extension, const cv::Mat& image) {
  std::vector<std::uint8_t> bytes;
  cv::imencode(extension, image, bytes);
  return {bytes.begin(), bytes.end()};
}

cv::Mat read_bytes(std::string_view bytes) {
  const ScratchFolder folder;
  replace_file(folder / "picture.dat", bytes);
  return read_image(folder / "picture.dat");
}

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string png_chunk(const std::string& type, const std::string& data) {
  boost::crc_32_type checksum;
  checksum.process_bytes((type + data).data(), type.size() + data.size());
  return big_endian(data.size()) + type + data + big_endian(checksum());
}

/// A PNG's signature and header chunk.
constexpr std::size_t png_header_bytes = 33;

/// An 8-bit grey TIFF with one page for each subfile type.
std::string tiff_bytes(const cv::Mat& grey, int compression, const std::vector<int>& pages) {
  const ScratchFolder folder;
  TIFF* const tiff = TIFFOpen((folder / "a.tif").string().c_str(), "w");
  for (const int subfile_type : pages) {
    for (const auto& [tag, value] : {std::pair{TIFFTAG_SUBFILETYPE, subfile_type},
                                     {TIFFTAG_IMAGEWIDTH, grey.cols},
                                     {TIFFTAG_IMAGELENGTH, grey.rows},
                                     {TIFFTAG_BITSPERSAMPLE, 8},
                                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                     {TIFFTAG_COMPRESSION, compression}}) {
      TIFFSetField(tiff, tag, value);
    }
    TIFFWriteEncodedStrip(tiff, 0, grey.clone().data, grey.size().area());
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
  return read_file(folder / "a.tif", 1 << 20);
}

TEST_CASE("lossless files keep every value, under any name") {
  const auto [name, type] = GENERATE(table<std::string, int>({{"a.png", CV_8UC1},
                                                              {"a.PNG", CV_16UC1},
                                                              {"a.png", CV_16UC3},
                                                              {"a.bmp", CV_8UC1},
                                                              {"a.bmp", CV_8UC3},
                                                              {"a.pgm", CV_16UC1},
                                                              {"a.ppm", CV_8UC3},
                                                              {"a.Tiff", CV_8UC3},
                                                              {"a.tif", CV_16UC1},
                                                              {"a.tif", CV_16UC3},
                                                              {"a.tif", CV_32FC1},
                                                              {"a.tif", CV_32FC3}}));
  CAPTURE(name, type);
  const ScratchFolder scratch;
  const std::filesystem::path folder = scratch / u8"瓷砖/Öl 1";
  create_directories(folder);
  write_image(folder / name, random_picture(type));
  CHECK(same_picture(read_image(folder / name), random_picture(type)));
}

TEST_CASE("12-bit values in a 16-bit file are not scaled") {
  const std::string extension = GENERATE(".png", ".tif");
  const cv::Mat values = cv::Mat1w{0, 255, 256, 4095}.reshape(1, 2);
  CHECK(same_picture(read_bytes(encoded(extension, values)), values));
}

TEST_CASE("grey saved as RGB, RGBA or palette comes back as grey") {
  const cv::Mat grey = random_picture(CV_8UC1);
  cv::Mat colour;
  cv::cvtColor(grey, colour, GENERATE(cv::COLOR_GRAY2BGR, cv::COLOR_GRAY2BGRA));
  CHECK(same_picture(read_bytes(encoded(GENERATE(".png", ".tif", ".bmp"), colour)), grey));

  std::string palette;
  for (int index = 0; index < 256; ++index) palette.append(3, static_cast<char>(255 - index));
  std::string png = encoded(".png", grey);
  png.replace(
      8, png_header_bytes - 8,
      png_chunk("IHDR", png.substr(16, 8) + "\x08\x03\0\0\0"s) + png_chunk("PLTE", palette));
  CHECK(same_picture(read_bytes(png), 255 - grey));
}

TEST_CASE("a JPEG is turned as its EXIF orientation says") {
  std::string jpeg = encoded(".jpg", random_picture(CV_8UC1));
  cv::Mat upright;
  cv::rotate(read_bytes(jpeg), upright, cv::ROTATE_90_CLOCKWISE);
  jpeg.insert(2, "\xff\xe1\0\x22"s + "Exif\0\0MM\0*\0\0\0\x08\0\x01"s +
                     "\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s);
  CHECK(same_picture(read_bytes(jpeg), upright));
}

TEST_CASE("a cut-off file is an error that names it") {
  const std::string extension = GENERATE(".jpg", ".png", ".tif", ".bmp", ".pgm");
  const std::string bytes = encoded(extension, random_picture(CV_8UC1));
  const std::size_t kept = GENERATE_REF(10U, bytes.size() * 6 / 10, bytes.size() - 1);
  CAPTURE(extension, kept);
  CHECK_THROWS_AS(read_bytes(bytes.substr(0, kept)), FileError);
  CHECK_THROWS_WITH(read_bytes(bytes.substr(0, kept)),
                    mentions("picture.dat") && mentions("cut off"));
}

TEST_CASE("damage inside compressed data is an error") {
  const cv::Mat grey = random_picture(CV_8UC1) & 0xc0;
  std::string bytes = GENERATE_REF(encoded(".jpg", grey), encoded(".png", grey),
                                   tiff_bytes(grey, COMPRESSION_LZW, {0}),
                                   tiff_bytes(grey, COMPRESSION_ADOBE_DEFLATE, {0}));
  CHECK(read_bytes(bytes).size() == grey.size());
  bytes.replace(bytes.size() / 2, 40, 40, '\xff');
  CHECK_THROWS_WITH(read_bytes(bytes), mentions("corrupt"));
}

TEST_CASE("no damage to a Deflate TIFF changes its pixels unnoticed") {
  const cv::Mat grey = random_picture(CV_8UC1) & 0xc0;
  std::string bytes = tiff_bytes(grey, COMPRESSION_ADOBE_DEFLATE, {0});
  bytes.at(GENERATE(range(100, 700, 20))) ^= 0x55;
  CHECK_THROWS_WITH(read_bytes(bytes), mentions("corrupt"));
}

TEST_CASE("a file of several pages is refused, but a thumbnail is no page") {
  const cv::Mat grey = random_picture(CV_8UC1);
  const std::string tiff = tiff_bytes(grey, COMPRESSION_NONE, {0, 0});
  const std::string pgm = encoded(".pgm", grey) + encoded(".pgm", grey);
  std::string png = encoded(".png", grey);
  png.insert(png.size() - 12, png_chunk("fdAT", "frame"));
  for (const std::string& bytes : {tiff, pgm, png}) {
    CHECK_THROWS_WITH(read_bytes(bytes), mentions("several pages"));
  }
  CHECK(same_picture(read_bytes(tiff_bytes(grey, COMPRESSION_NONE, {0, FILETYPE_REDUCEDIMAGE})),
                     grey));
}

TEST_CASE("an image past the limits is refused from its header") {
  const cv::Mat grey = random_picture(CV_8UC1);
  std::string png = encoded(".png", grey);
  png.replace(8, png_header_bytes - 8,
              png_chunk("IHDR", big_endian(60'000) + big_endian(60'000) + "\x08\0\0\0\0"s));
  std::string jpeg = encoded(".jpg", grey);
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");
  std::string bmp = encoded(".bmp", grey);
  bmp.replace(18, 8, "\x60\xea\0\0\x60\xea\0\0"s);
  for (const std::string& bytes : {png, jpeg, bmp, "P5\n# camera 1\n60000 60000\n255\n"s}) {
    CHECK_THROWS_WITH(read_bytes(bytes), mentions("60000x60000"));
  }
}

TEST_CASE("other files that cannot be read say why") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_bytes(""), mentions("empty"));
  CHECK_THROWS_WITH(read_bytes("GIF89a"), mentions("not a PNG"));
  CHECK_THROWS_WITH(read_bytes(encoded(".tif", random_picture(CV_16SC1))), mentions("CV_16S"));
  CHECK_THROWS_WITH(read_image(folder / "none.png"), mentions("No such file"));
  CHECK_THROWS_AS(read_image(folder.path()), FileError);
}

TEST_CASE("a write that would lose values is refused, and the old file stays") {
  const ScratchFolder folder;
  write_image(folder / "a.png", random_picture(CV_8UC1));
  CHECK_THROWS_WITH(write_image(folder / "a.png", random_picture(CV_32FC1)), mentions("CV_32F"));
  CHECK(same_picture(read_image(folder / "a.png"), random_picture(CV_8UC1)));
  CHECK_THROWS_WITH(write_image(folder / "a.jpg", random_picture(CV_16UC1)), mentions("CV_16U"));
  CHECK_THROWS_WITH(write_image(folder / "a.doc", random_picture(CV_8UC1)), mentions(".png"));
  CHECK_THROWS_AS(write_image(folder / "no/a.png", random_picture(CV_8UC1)), FileError);
}

TEST_CASE("a folder lists every picture, readable or not, and nothing else") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(list_images(folder.path()), mentions("no images"));
  CHECK_THROWS_WITH(list_images(folder / "none"), mentions("no such file"));

  create_directories(folder / "b");
  create_directories(folder / ".cache");
  create_directory_symlink(folder.path(), folder / "b/circle");
  const std::vector pictures{folder / "a.JPG", folder / "b/c.Tiff", folder / "d.heic",
                             folder / "e.camera", folder / "frame1"};
  for (const auto& path : pictures) replace_file(path, "\0\1"s);
  for (const char* name : {"Thumbs.db", "._a.JPG", ".cache/a.png", "lot.xlsx"}) {
    replace_file(folder / name, "\0\1"s);
  }
  replace_file(folder / "README", "Lot 7\r\n");
  CHECK(list_images(folder.path()) == pictures);
  CHECK(list_images(folder / "") == pictures);
  CHECK(list_images(folder / "README") == std::vector{folder / "README"});
}

}  // namespace
}  // namespace blemish
