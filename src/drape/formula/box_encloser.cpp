#include "drape/formula/box_encloser.hpp"

#include <bit>

namespace drape {

const std::vector<Interval>& BoxEncloser::at_middle(const Slice& slice,
                                                    std::span<const Interval> box) {
  central_.resize(slice.steps.size());
  evaluate(
      slice, [&](NodeId number) { return Interval::point(box[number].middle()); }, central_.data());
  work_ += slice.steps.size();
  return central_;
}

const std::vector<Interval>& BoxEncloser::across(const Slice& slice,
                                                 std::span<const Interval> box) {
  values_ = at_middle(slice, box);
  movers_.assign(slice.steps.size(), 0);
  slopes_.resize(slice.steps.size());
  Gradient offsets;
  for (std::size_t j = 0; j < std::min(box.size(), offsets.size()); ++j) {
    offsets[j] = box[j] - Interval::point(box[j].middle());
  }
  for (std::size_t i = 0; i < slice.steps.size(); ++i) {
    const Slice::Step& step = slice.steps[i];
    const std::array<NodeId, 3>& in = step.operands;
    if (step.op == Op::kVariable && !box[in[0]].is_point()) {
      values_[i] = box[in[0]];
      movers_[i] = 1U << in[0];
      slopes_[i][in[0]] = Interval::point(1);
      continue;
    }
    for (int k = 0; k < arity(step.op); ++k) movers_[i] |= movers_[in[k]];
    if (movers_[i] == 0) continue;
    values_[i] = value_rule(step.op, values_[in[0]], values_[in[1]], values_[in[2]]);
    const bool can_tighten = step.entangled && !values_[i].partial && central_[i].is_finite();
    Interval allowed = central_[i];
    for (unsigned rest = movers_[i]; rest != 0; rest &= rest - 1) {
      const int j = std::countr_zero(rest);
      const auto jet = [&](int k) {
        return Jet{values_[in[k]],
                   (movers_[in[k]] >> j & 1U) != 0 ? slopes_[in[k]][j] : Interval{}};
      };
      slopes_[i][j] = usable(slope_rule(step.op, values_[i], jet(0), jet(1), jet(2)));
      if (can_tighten) allowed = allowed + slopes_[i][j] * offsets[j];
      ++work_;
    }
    if (can_tighten) values_[i] = intersect(values_[i], allowed);
    ++work_;
  }
  return values_;
}

Gradient BoxEncloser::slopes() const {
  Gradient result;
  for (std::size_t j = 0; j < result.size(); ++j) {
    if ((movers_.back() >> j & 1U) != 0) result[j] = slopes_.back()[j];
  }
  return result;
}

}  // namespace drape
