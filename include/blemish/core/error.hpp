#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace blemish {

/// Base of everything that the library throws.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument or a setting that cannot be used. The message names it and its value.
struct InvalidArgument : Error {
  using Error::Error;
};

/// A file that cannot be read or written. The message names it and the cause.
struct FileError : Error {
  using Error::Error;
};

/// A frame that allows no verdict. `Inspector` reports it as `uninspectable`.
struct Uninspectable : Error {
  using Error::Error;
};

/// Joins streamable values into one string, whatever the host's locale.
template <class... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// Throws `Failure`, with the parts as its message, unless the condition holds.
template <class Failure = InvalidArgument, class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) [[unlikely]] {
    throw Failure(text(parts...));
  }
}

}  // namespace blemish
