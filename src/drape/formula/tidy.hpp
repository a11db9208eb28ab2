#pragma once

#include <span>

#include "drape/formula/interval.hpp"
#include "drape/formula/tape.hpp"

namespace drape {

/// The same function for `variables` in their ranges, in the shape that bounds and evaluates best:
/// comparisons that those decide are gone, `u*u` is a square, and long sums are balanced trees.
Tape tidy(const Tape& tape, std::span<const Interval> variables);

inline Tape tidy(const Tape& tape, const Interval& range) {
  return tidy(tape, std::span(&range, 1));
}

}  // namespace drape
