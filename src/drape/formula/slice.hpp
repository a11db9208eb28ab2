#pragma once

#include <memory>
#include <vector>

#include "drape/formula/rules.hpp"
#include "drape/formula/tape.hpp"

namespace drape {

/// A tape as it applies to one stretch of x. Parts that cannot matter there are frozen to their
/// enclosures, so a narrow cell of a long sum costs only its nearby terms.
struct Slice {
  struct Step {
    Op op = Op::kConstant;
    /// Both operands vary, so the plain interval is loose and the slope can tighten it.
    bool entangled = false;
    /// For a constant, the first is its place in `frozen`; for a variable, its number.
    std::array<NodeId, 3> operands{};
  };
  std::vector<Step> steps;
  std::vector<Jet> frozen;
};
using SlicePointer = std::shared_ptr<const Slice>;

SlicePointer slice_of(const Tape& tape);

/// Encloses every step, where `variable(number)` encloses that variable.
template <class Variable>
void evaluate(const Slice& slice, Variable variable, Interval* values) {
  for (std::size_t i = 0; i < slice.steps.size(); ++i) {
    const auto& [op, entangled, in] = slice.steps[i];
    if (op == Op::kConstant) {
      values[i] = slice.frozen[in[0]].value;
    } else if (op == Op::kVariable) {
      values[i] = variable(in[0]);
    } else {
      values[i] = value_rule(op, values[in[0]], values[in[1]], values[in[2]]);
    }
  }
}

/// A slope such as 0/0 or a true infinity says nothing.
inline Interval usable(const Interval& slope) {
  return slope.low < kInfinity && slope.high > -kInfinity ? slope : Interval::whole();
}

}  // namespace drape
