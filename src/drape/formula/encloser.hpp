#pragma once

#include <cstdint>
#include <memory>
#include <span>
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

/// The enclosure of every step at one point.
struct Edge {
  double x = 0;
  std::vector<Interval> values;
  /// The width of the result that is due to rounding, and not to the ranges of parameters.
  double rounding = 0;
  const Interval& result() const { return values.back(); }
};

/// Evaluates slices on intervals of x.
class Encloser {
 public:
  /// `others` are the ranges of the variables after x, and every enclosure holds across them all.
  /// Only the first kMaxParameters may be more than points.
  explicit Encloser(std::vector<Interval> others = {});
  bool has_spread() const { return spread_ > 0; }

  /// The result's slope in each of those variables, at the point that `at` was last given.
  std::array<Interval, kMaxParameters> parameter_slopes() const { return slopes_.back(); }

  const Interval& at(const Slice& slice, double x, Edge& edge);
  Interval at(const Slice& slice, double x) { return at(slice, x, first_); }

  /// The result between two edges. Its slope is per width of the cell, not per unit of x.
  Jet between(const Slice& slice, const Edge& low, const Edge& high);
  Jet between(const Slice& slice, double low, double high);

  /// `slice` for any part of the cell that `between` was last given.
  SlicePointer narrowed(const SlicePointer& slice) const;

  /// True if, in the cell that `between` was last given, some function of a precise quantity that
  /// moves one way turns or jumps. A peak that neither end shows starts in such a step.
  bool has_turn(const Slice& slice, const Edge& low, const Edge& high) const;

  /// Bounds how far underflow anywhere on the way can move the result for x in `range`.
  /// Infinite if a step may overflow.
  double underflow_effect(const Slice& slice, const Interval& range);

  /// Steps evaluated so far: a measure of time that is the same on every machine.
  std::uint64_t work() const { return work_; }

 private:
  template <class Adjust>
  void sweep(const Slice& slice, const Jet& x, Adjust adjust);

  void evaluate(const Slice& slice, double x, std::vector<Interval>& values);
  void spread(const Slice& slice, double x, std::vector<Interval>& values);

  std::vector<Interval> others_;
  /// How many of them, from the first, reach to the last that is more than a point.
  std::size_t spread_ = 0;
  std::vector<Interval> central_;
  std::vector<std::array<Interval, kMaxParameters>> slopes_{1};
  Edge first_;
  Edge second_;
  std::vector<Jet> jets_;
  std::uint64_t work_ = 0;
};

/// The plain interval of every node of `tape` for `variables` in their ranges.
std::vector<Interval> node_ranges(const Tape& tape, std::span<const Interval> variables);

}  // namespace drape
