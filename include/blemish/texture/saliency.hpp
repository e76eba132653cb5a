#pragma once

// Maps of what stands out in one grey image, with no teaching. Each is a float map of the image's
// size, never negative, and zero for a flat image and outside `roi`. Brightness and gain have no
// effect, except on the dark pixels of `mcue2`. A NaN inside the region is an error.

#include "blemish/texture/saliency/boolean_maps.hpp"
#include "blemish/texture/saliency/mcue2.hpp"
#include "blemish/texture/saliency/phase_only.hpp"
#include "blemish/texture/saliency/spectral_residual.hpp"
