#pragma once

#include "blemish/inspect/report.hpp"

namespace blemish {

/// Labels the report with a tile's grade. Whatever differs from the masters becomes a defect, not
/// yet measured, that scores `score_at_limit` at its own limit.
void report_shade(Shade shade, double score_at_limit, const Frame& frame, int max_defects,
                  Report& report);

/// The classes of those defects.
[[nodiscard]] std::vector<std::string> shade_classes();

/// Those of them that a taught recipe tolerates.
[[nodiscard]] std::vector<std::string> harmless_shade_classes();

}  // namespace blemish
