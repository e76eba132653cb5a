#pragma once

// The operators and recipes. Reading files, as `load_samples` does, needs the target blemish::io.

#include "blemish/dataset/metrics.hpp"
#include "blemish/filter/emphasize.hpp"
#include "blemish/filter/illuminate.hpp"
#include "blemish/filter/mean.hpp"
#include "blemish/inspect/evaluate.hpp"
#include "blemish/inspect/inspector.hpp"
#include "blemish/inspect/teach.hpp"
#include "blemish/io/image.hpp"
#include "blemish/io/samples.hpp"
#include "blemish/region/fragments.hpp"
#include "blemish/region/mask.hpp"
#include "blemish/region/measure.hpp"
#include "blemish/region/morphology.hpp"
#include "blemish/region/pixels.hpp"
#include "blemish/segment/local_threshold.hpp"
#include "blemish/segment/otsu.hpp"
#include "blemish/segment/part.hpp"
#include "blemish/synth/board.hpp"
#include "blemish/synth/fabric.hpp"
#include "blemish/texture/features.hpp"
