#pragma once

#include "blemish/core/options.hpp"

namespace blemish {

enum class HeadKind { automatic, plain, attention, tile };

/// What is taught on a backbone.
struct TransferOptions {
  HeadKind head = HeadKind::automatic;
  bool texture_features = true;

  friend bool operator==(const TransferOptions&, const TransferOptions&) = default;
};

inline void declare(OptionTable& table, TransferOptions& options) {
  table.add("head", options.head, {"auto", "plain", "attention", "tile"},
            "What names whole images on a backbone; auto chooses from the classes");
  table.add("texture_features", options.texture_features,
            "Whether the plain head also sees the classic texture features");
}

}  // namespace blemish
