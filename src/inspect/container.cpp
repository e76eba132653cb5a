#include "inspect/container.hpp"

#include <boost/crc.hpp>
#include <vector>

#include "blemish/core/error.hpp"

namespace blemish::container {
namespace {

constexpr std::string_view magic = "BLEMISH\n";
constexpr std::size_t framing_bytes = magic.size() + 4 + 8 + 4;

std::uint32_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

void put_big_endian(std::string& bytes, std::uint64_t number, int size) {
  while (size-- > 0) bytes.push_back(static_cast<char>(number >> (8 * size)));
}

std::string_view take(std::string_view& rest, std::uint64_t size) {
  require<Error>(size <= rest.size(), "it is cut off");
  const std::string_view taken = rest.substr(0, size);
  rest.remove_prefix(size);
  return taken;
}

std::uint64_t take_big_endian(std::string_view& rest, int size) {
  std::uint64_t number = 0;
  for (const char byte : take(rest, size)) number = number << 8 | static_cast<std::uint8_t>(byte);
  return number;
}

/// Walks the heads of the values (RFC 8949, section 3), because the parser has no limits of its
/// own: it recurses as deep as a file tells it to, also within strings of indefinite length.
void check_limits(std::string_view cbor) {
  enum Major : std::uint8_t { bytes = 2, string, array, map, tag };
  std::vector<std::uint64_t> awaited{1};  // The values still to come in each open container.
  for (std::uint64_t values = 1; !awaited.empty(); ++values) {
    const std::uint64_t head = take_big_endian(cbor, 1);
    const std::uint64_t major = head >> 5;
    std::uint64_t size = head & 31;
    require<Error>(size < 28 && major != tag, "it has a CBOR tag or an indefinite length");
    if (size >= 24) size = take_big_endian(cbor, 1 << (size - 24));
    const bool nests = major == array || major == map;
    require<Error>(values <= max_values && (!nests || size <= max_values), "it has more than ",
                   max_values, " values");

    --awaited.back();
    if (major == bytes || major == string) take(cbor, size);
    if (nests) awaited.push_back(major == map ? 2 * size : size);
    require<Error>(awaited.size() <= max_nesting + 1, "it nests deeper than ", max_nesting);
    while (!awaited.empty() && awaited.back() == 0) awaited.pop_back();
  }
}

}  // namespace

std::string wrap(std::string_view cbor) {
  require<Error>(cbor.size() + framing_bytes <= max_bytes, "the recipe has more than ", max_bytes,
                 " bytes");
  check_limits(cbor);
  std::string file{magic};
  file.reserve(cbor.size() + framing_bytes);
  put_big_endian(file, format_version, 4);
  put_big_endian(file, cbor.size(), 8);
  file += cbor;
  put_big_endian(file, checksum(file), 4);
  return file;
}

std::string_view unwrap(std::string_view file) {
  require<Error>(!file.empty(), "it is empty");
  require<Error>(magic.starts_with(file.substr(0, magic.size())), "it is not a Blemish recipe");
  std::string_view rest = file;
  take(rest, magic.size());
  const std::uint64_t version = take_big_endian(rest, 4);
  const std::string_view cbor = take(rest, take_big_endian(rest, 8));
  const std::uint32_t expected = checksum(file.substr(0, file.size() - rest.size()));
  require<Error>(take_big_endian(rest, 4) == expected && rest.empty(),
                 "it is damaged: its checksum or its length is wrong");
  require<Error>(version == format_version, "it has format ", version,
                 ", and this version of Blemish reads format ", format_version);
  check_limits(cbor);
  return cbor;
}

}  // namespace blemish::container
