#pragma once

#include "drape/formula/interval.hpp"
#include "drape/formula/op.hpp"

namespace drape {

/// A quantity and its rate of change across a cell. A jump makes the slope the whole line.
struct Jet {
  Interval value;
  Interval slope;
};

/// Encloses the values of `op` for all operands in the given intervals.
Interval value_rule(Op op, const Interval& a, const Interval& b, const Interval& c);

/// Encloses the slope of `op`, whose values are known to lie in `value`.
Interval slope_rule(Op op, const Interval& value, const Jet& a, const Jet& b, const Jet& c);

}  // namespace drape
