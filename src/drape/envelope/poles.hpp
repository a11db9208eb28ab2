#pragma once

#include <vector>

#include "drape/envelope/diagnosis.hpp"
#include "drape/envelope/extrapolate.hpp"
#include "drape/envelope/patch.hpp"

namespace drape {

/// The mass extrapolated on one side of a pole, or past the last cell of a tail.
struct Fit {
  Extrapolation extrapolation;
  double place = 0;
  bool is_tail = false;
};

/// Takes the patches around each pole out of `patches`. Adds the cells that stand for them, and
/// their slivers, to `cover`, and how they were fitted to `fits`.
void replace_poles(Surveyor& surveyor, Domain domain, const Diagnosis& say,
                   std::vector<Patch>& patches, Cover& cover, std::vector<Fit>& fits);

}  // namespace drape
