#pragma once

#include "cli/arguments.hpp"
#include "cli/team.hpp"

namespace drape::cli {

/// Runs `drape sample`, on every rank.
void sample(const SampleOptions& options, Team& team);

}  // namespace drape::cli
