#pragma once

#include <vector>

#include "drape/plan/model.hpp"

namespace drape {

/// For plain rejection from a law that takes one uniform number: a ceiling on
/// f / (bound * g) for each of kScreenSize equal ranges of that number. A height above it is
/// rejected with no evaluation, and no sample changes. All ones for an opaque function; empty for
/// any other kind of model.
std::vector<double> make_screen(const Model& model);

}  // namespace drape
