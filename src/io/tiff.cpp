#include <tiffio.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <utility>

#include "io/codecs.hpp"

namespace blemish::io {
namespace {

/// A TIFF in memory, whose first error is kept and not printed.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree};
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_warning, this);
    const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; };
    const auto close = [](thandle_t) { return 0; };
    const auto size = [](thandle_t file) -> toff_t { return self(file).bytes_.size(); };
    tiff_.reset(TIFFClientOpenExt("file", "r", this, read, write, seek, close, size, nullptr,
                                  nullptr, options.get()));
    check(tiff_ != nullptr);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  template <class Value>
  [[nodiscard]] Value field(std::uint32_t tag) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  /// Decodes each strip or tile of the present page.
  void read_through() {
    TIFF* const tiff = tiff_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    if (tiled) {
      check_size(field<std::uint32_t>(TIFFTAG_TILEWIDTH), field<std::uint32_t>(TIFFTAG_TILELENGTH));
    }
    const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    const std::unique_ptr<void, decltype(&_TIFFfree)> piece{_TIFFmalloc(size), _TIFFfree};
    check(piece != nullptr);
    const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    const std::uint32_t count = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    const int compression = field<std::uint16_t>(TIFFTAG_COMPRESSION);
    const bool deflated =
        compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE;
    error_.clear();  // Whatever was wrong with a tag, libtiff has got over it.
    for (std::uint32_t index = 0; index < count; ++index) {
      check(decode(tiff, index, piece.get(), size) >= 0 && error_.empty());
      if (deflated) check_deflate(index, piece.get(), size);
    }
  }

  /// Moves on to the next page, if there is one.
  bool turn_page() {
    if (TIFFLastDirectory(tiff_.get()) != 0) return false;
    check(TIFFReadDirectory(tiff_.get()) != 0);
    return true;
  }

 private:
  static TiffFile& self(thandle_t file) { return *static_cast<TiffFile*>(file); }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    TiffFile& file = self(handle);
    const std::size_t copied = file.bytes_from(file.position_).copy(static_cast<char*>(to), count);
    file.position_ += copied;
    file.cut_off_ |= std::cmp_less(copied, count);
    return static_cast<tmsize_t>(copied);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    TiffFile& file = self(handle);
    if (from != SEEK_CUR) file.position_ = from == SEEK_END ? file.bytes_.size() : 0;
    return file.position_ += offset;
  }

  static int keep_error(TIFF*, void* file, const char*, const char* format, va_list values) {
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, values);
    if (self(file).error_.empty()) self(file).error_ = message.data();
    return 1;
  }

  /// The JPEG and fax codecs only warn of damaged data.
  static int keep_warning(TIFF* tiff, void* file, const char* from, const char* format,
                          va_list values) {
    const std::string_view codec = from != nullptr ? from : "";
    const bool damage = codec == "JPEGLib" || codec.starts_with("Fax");
    return damage ? keep_error(tiff, file, from, format, values) : 1;
  }

  [[nodiscard]] std::string_view bytes_from(toff_t offset) const {
    return bytes_.substr(std::min<toff_t>(offset, bytes_.size()));
  }

  /// libtiff stops when a piece is full, and so may never reach the checksum at its end.
  void check_deflate(std::uint32_t index, void* piece, uLongf size) const {
    const std::string_view coded = bytes_from(TIFFGetStrileOffset(tiff_.get(), index));
    require<FileError>(
        uncompress(static_cast<Bytef*>(piece), &size, reinterpret_cast<const Bytef*>(coded.data()),
                   coded.size()) == Z_OK,
        "the TIFF is corrupt: strip or tile ", index, " fails its checksum");
  }

  void check(bool succeeded) const {
    // libtiff carries on without a tag that lies past the end, even if it is the palette.
    require<FileError>(!cut_off_, "the file is cut off");
    require<FileError>(succeeded, "the TIFF is corrupt: ", error_);
  }

  std::string_view bytes_;
  toff_t position_ = 0;
  bool cut_off_ = false;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

bool is_thumbnail(const TiffFile& tiff) {
  return (tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

}  // namespace

void check_tiff(std::string_view file) {
  TiffFile tiff{file};
  check_size(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
             tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  require<FileError>(!is_thumbnail(tiff), "the TIFF's first page is only a thumbnail");

  // OpenCV misreads some of the forms that are refused here, and prints about the others.
  const int bits = tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int channels = tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const int photometric = tiff.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const bool interleaved = tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const bool plain = channels == 1 ? photometric == PHOTOMETRIC_MINISBLACK
                                   : photometric == PHOTOMETRIC_RGB && interleaved;
  require<FileError>(channels <= 4 && bits <= 32 && (bits <= 8 || plain), "this kind of TIFF (",
                     channels, " channels of ", bits,
                     " bits) cannot be read; save it as plain grey or interleaved RGB");

  tiff.read_through();
  while (tiff.turn_page()) check_one_page(!is_thumbnail(tiff));
}

}  // namespace blemish::io
