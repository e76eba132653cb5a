#include "io/codecs.hpp"

#include <zlib.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <csetjmp>
#include <cstdio>
#include <sstream>

// It needs <cstdio> first.
#include <jpeglib.h>

namespace blemish::io {
namespace {

using boost::endian::load_big_u32;
using boost::endian::load_little_s32;
using boost::endian::load_little_u16;
using boost::endian::load_little_u32;

/// The bytes from `offset`, of which there must be `count`.
const unsigned char* bytes_at(std::string_view file, std::uint64_t offset, std::uint64_t count) {
  require<FileError>(offset + count <= file.size(), "the file is cut off: it has ", file.size(),
                     " bytes, and needs at least ", offset + count);
  return reinterpret_cast<const unsigned char*>(file.data()) + offset;
}

/// A libjpeg decoder for which every warning is an error.
class StrictJpeg {
 public:
  StrictJpeg() {
    decoder_.err = jpeg_std_error(&errors_);
    decoder_.client_data = this;
    errors_.error_exit = [](j_common_ptr common) {
      // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): exceptions may not cross libjpeg.
      std::longjmp(static_cast<StrictJpeg*>(common->client_data)->on_error_, 1);
    };
    errors_.emit_message = [](j_common_ptr common, int level) {
      if (level < 0) common->err->error_exit(common);
    };
  }
  StrictJpeg(const StrictJpeg&) = delete;
  StrictJpeg& operator=(const StrictJpeg&) = delete;
  ~StrictJpeg() { jpeg_destroy_decompress(&decoder_); }

  /// Reads all of the coded data, at an eighth of the size to save time.
  void read_through(std::string_view file) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
    if (setjmp(on_error_) != 0) throw FileError("the JPEG is cut off or corrupt: " + message());
    jpeg_create_decompress(&decoder_);
    jpeg_mem_src(&decoder_, bytes_at(file, 0, 0), file.size());
    jpeg_read_header(&decoder_, TRUE);
    check_size(decoder_.image_width, decoder_.image_height);
    decoder_.scale_denom = 8;
    jpeg_start_decompress(&decoder_);
    JSAMPARRAY row = decoder_.mem->alloc_sarray(
        common(), JPOOL_IMAGE, decoder_.output_width * decoder_.output_components, 1);
    while (decoder_.output_scanline < decoder_.output_height) {
      jpeg_read_scanlines(&decoder_, row, 1);
    }
    jpeg_finish_decompress(&decoder_);
  }

 private:
  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&decoder_); }

  std::string message() {
    std::array<char, JMSG_LENGTH_MAX> buffer{};
    errors_.format_message(common(), buffer.data());
    return buffer.data();
  }

  jpeg_decompress_struct decoder_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf on_error_{};
};

}  // namespace

void check_jpeg(std::string_view file) { StrictJpeg{}.read_through(file); }

std::string checked_png(std::string_view file) {
  // After the signature, each chunk is a length, a type, data, and a checksum of type and data.
  std::string kept{file.substr(0, 8)};
  std::string_view type;
  for (std::size_t offset = kept.size(); type != "IEND";) {
    const std::size_t length = load_big_u32(bytes_at(file, offset, 4));
    const unsigned char* const chunk = bytes_at(file, offset, length + 12);
    type = file.substr(offset + 4, 4);
    require<FileError>(crc32_z(0, chunk + 4, length + 4) == load_big_u32(chunk + 8 + length),
                       "the PNG is corrupt: the chunk at byte ", offset, " fails its checksum");
    if (type == "IHDR" && length >= 8)
      check_size(load_big_u32(chunk + 8), load_big_u32(chunk + 12));
    check_one_page(type == "fdAT");
    const bool critical = type.front() <= 'Z';
    if (critical || type == "eXIf") kept += file.substr(offset, length + 12);
    offset += length + 12;
  }
  return kept;
}

void check_bmp(std::string_view file) {
  const bool os2 = load_little_u32(bytes_at(file, 14, 4)) == 12;
  const unsigned char* const header = bytes_at(file, 0, os2 ? 26 : 38);
  const std::int64_t width = os2 ? load_little_u16(header + 18) : load_little_s32(header + 18);
  const std::int64_t rows = os2 ? load_little_u16(header + 20) : load_little_s32(header + 22);
  check_size(width, std::abs(rows));
  const std::int64_t row_bytes = (width * load_little_u16(header + (os2 ? 24 : 28)) + 31) / 32 * 4;
  const std::uint32_t compression = os2 ? 0 : load_little_u32(header + 30);
  const bool run_length = compression == 1 || compression == 2;
  bytes_at(file, load_little_u32(header + 10),
           run_length ? load_little_u32(header + 34) : row_bytes * std::abs(rows));
}

void check_netpbm(std::string_view file) {
  constexpr std::size_t longest_header = 1 << 16;
  std::istringstream header{std::string{file.substr(0, longest_header)}};
  header.imbue(std::locale::classic());
  header.ignore(2);
  std::array<int, 3> fields{};
  for (int& field : fields) {
    while ((header >> std::ws).peek() == '#') header.ignore(longest_header, '\n');
    header >> field;
  }
  require<FileError>(header.good(), "the file's header is cut off or corrupt");
  const auto [width, height, white] = fields;
  check_size(width, height);
  const std::size_t start = static_cast<std::size_t>(header.tellg()) + 1;
  const std::size_t pixel_bytes = (file[1] == '6' ? 3 : 1) * (white > 255 ? 2 : 1);
  const std::size_t length = pixel_bytes * width * height;
  bytes_at(file, start, length);
  check_one_page(file.substr(start + length).starts_with('P'));
}

}  // namespace blemish::io
