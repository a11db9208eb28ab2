#pragma once

#include "drape/formula/interval.hpp"
#include "drape/formula/tape.hpp"

namespace drape {

/// The same function for x in `range`, in the shape that bounds and evaluates best: comparisons
/// that `range` decides are gone, `u*u` is a square, and long sums are balanced trees.
Tape tidy(const Tape& tape, const Interval& range);

}  // namespace drape
