#pragma once

#include "cli/arguments.hpp"

namespace drape::cli {

/// Runs `drape sample`.
void sample(SampleOptions options);

}  // namespace drape::cli
