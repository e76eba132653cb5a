#pragma once

#include <string>

#include "blemish/inspect/teach.hpp"
#include "cli/arguments.hpp"

namespace blemish::cli {

/// Teaches a recipe, saves it and prints its notes.
void run_teaching(const SampleArguments& source, const TeachOptions& options,
                  const std::string& output);

}  // namespace blemish::cli
