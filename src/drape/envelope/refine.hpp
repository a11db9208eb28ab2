#pragma once

#include <vector>

#include "drape/envelope/patch.hpp"

namespace drape {

/// Splits the patch with the largest gap between floor and ceiling until the gaps add up to a
/// small share of the mass, or the budget is spent. Returns patches in order of position. It stops
/// early at a patch on which the log-density is undefined, which is then among them.
std::vector<Patch> refine(Surveyor& surveyor, Domain domain);

/// Looks further into the patches that may be undefined. Returns a point of a stretch that is.
std::optional<double> find_undefined(Surveyor& surveyor, const std::vector<Patch>& patches);

/// The patches of a finite domain before any refinement: one for each side of zero.
std::vector<Patch> first_patches(Surveyor& surveyor, Domain domain);

}  // namespace drape
