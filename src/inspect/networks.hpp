#pragma once

#include "blemish/inspect/teach.hpp"
#include "inspect/lesson.hpp"

namespace blemish {

/// Loads the networks that the options name. Teaching can take minutes, so this comes first.
void load_networks(const TeachOptions& options, Lesson& lesson);

/// Tells the networks the full scale of the surveyed samples, unless that was given.
void scale_networks(Lesson& lesson);

}  // namespace blemish
