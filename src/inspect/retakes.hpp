#pragma once

#include "inspect/lesson.hpp"

namespace blemish {

/// Moves each good sample next to the first that shows the same piece, perhaps in another light, so
/// that they are held out together. A model that has seen one of them has all but seen the others,
/// and would set the limit too low.
void gather_retakes(Lesson& lesson);

}  // namespace blemish
