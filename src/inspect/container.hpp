#pragma once

// The bytes of a recipe file around its CBOR document. docs/recipes.md gives the layout.

#include <cstdint>
#include <string>
#include <string_view>

namespace blemish::container {

inline constexpr std::uint32_t format_version = 1;
inline constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
inline constexpr std::uint64_t max_values = 1 << 20;
inline constexpr int max_nesting = 16;

/// Throws `Error` for a document that `unwrap` would refuse.
[[nodiscard]] std::string wrap(std::string_view cbor);

/// The document in a file's bytes, which is then safe to parse. Throws `Error` with the cause.
[[nodiscard]] std::string_view unwrap(std::string_view file);

}  // namespace blemish::container
