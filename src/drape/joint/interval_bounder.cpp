// Where to cut tiles that interval arithmetic bounds, and what to make of slivers at poles.
#include <bit>

#include "drape/envelope/cell.hpp"
#include "drape/formula/maths.hpp"
#include "drape/joint/bounder.hpp"
#include "drape/joint/interval_ceilings.hpp"

namespace drape {
namespace {

class IntervalBounder final : public Bounder {
 public:
  IntervalBounder(const Tape& log_density, std::span<const Interval> domain, bool is_flat)
      : domain_(domain.begin(), domain.end()),
        ceilings_(log_density, domain, is_flat),
        is_flat_(is_flat) {}

  Tile first_tile(unsigned /*number*/, BoxEncloser& encloser) const override {
    Tile whole{.variables = static_cast<unsigned>(domain_.size())};
    for (unsigned i = 0; i < whole.variables; ++i) whole.box[i] = {domain_[i].low, domain_[i].high};
    ceilings_.bound(whole, encloser);
    return whole;
  }

  std::optional<std::array<Tile, 2>> split(const Tile& tile, BoxEncloser& encloser) const override {
    auto halves = tile.is_sliver ? halve_sliver(tile, encloser) : halve(tile, encloser);
    for (std::size_t k = 0; halves && k < 2; ++k) estimate((*halves)[k], encloser);
    return halves;
  }

 private:
  /// It is cut where its stand-in would be.
  std::optional<std::array<Tile, 2>> halve_sliver(const Tile& tile, BoxEncloser& encloser) const {
    Tile beside = stand_in(tile, encloser);
    const unsigned thin = thin_axes(tile);
    beside.axes &= ~thin;
    if (beside.axes == 0) beside.axes = ~thin & ((1U << tile.variables) - 1);
    auto halves = halve(beside, encloser);
    for (std::size_t k = 0; halves && k < 2; ++k) {
      Tile half{.variables = tile.variables, .term = tile.term, .box = (*halves)[k].box};
      for (unsigned i = 0; i < tile.variables; ++i) {
        if ((thin >> i & 1U) != 0) half.box[i] = tile.box[i];
      }
      ceilings_.bound(half, encloser);
      (*halves)[k] = half;
    }
    return halves;
  }

  std::optional<std::array<Tile, 2>> halve(const Tile& tile, BoxEncloser& encloser) const {
    std::optional<std::array<Tile, 2>> best;
    std::pair<double, double> best_merit{-kInfinity, 0};
    for (unsigned rest = loosest_axis(tile, encloser).value_or(tile.axes); rest != 0;
         rest &= rest - 1) {
      const unsigned axis = std::countr_zero(rest);
      const Domain side = tile.box[axis];
      const double cut = *cut_point(side);
      std::array halves{tile, tile};
      halves[0].narrow(axis, {side.low, cut});
      halves[1].narrow(axis, {cut, side.high});
      for (Tile& half : halves) ceilings_.bound(half, encloser);
      // Where no cut helps at once, the side that spans the most doubles is cut.
      const std::pair merit{gain(tile, halves), steps_between(side.low, side.high)};
      if (merit > best_merit) {
        best = halves;
        best_merit = merit;
      }
    }
    return best;
  }

  /// Where the ceiling stands far above the density, one cut may show no gain along the axis that
  /// is to blame. This is the axis that lifts the ceiling most when all others are held.
  std::optional<unsigned> loosest_axis(const Tile& tile, BoxEncloser& encloser) const {
    if (!tile.is_blind || tile.log_mass == kInfinity) return {};
    std::array<Interval, kMaxVariables> sides;
    const std::span point(sides.data(), tile.variables);
    for (unsigned i = 0; i < tile.variables; ++i)
      point[i] = Interval::point(cut_point(tile.box[i]).value_or(tile.box[i].low));
    const double value = ceilings_.top(point, encloser);
    if (!(value > -kLargest && tile.log_top - value > 1)) return {};
    std::optional<unsigned> loosest;
    double most = value + 0.3;
    for (unsigned i = 0; i < tile.variables; ++i) {
      if ((thin_axes(tile) >> i & 1U) != 0) continue;
      const Interval held = std::exchange(point[i], {tile.box[i].low, tile.box[i].high});
      const double top =
          ceilings_.top(point, encloser) +
          maths::log(std::max(tile.width(i) / std::max(std::abs(held.low), 1.0), 1.0));
      point[i] = held;
      if (top > most) {
        most = top;
        loosest = 1U << i;
      }
    }
    return loosest;
  }

  static unsigned thin_axes(const Tile& tile) {
    unsigned axes = 0;
    for (unsigned i = 0; i < tile.variables; ++i)
      axes |= steps_between(tile.box[i].low, tile.box[i].high) <= 4 ? 1U << i : 0;
    return axes;
  }

  /// A tile like a thin one a little way off, on the side where there is more room.
  Tile stand_in(const Tile& tile, BoxEncloser& encloser) const {
    Tile beside{.variables = tile.variables, .box = tile.box};
    for (unsigned rest = thin_axes(tile); rest != 0; rest &= rest - 1) {
      const unsigned axis = std::countr_zero(rest);
      const Domain side = tile.box[axis];
      const bool has_room_above = side.low - domain_[axis].low < domain_[axis].high - side.high;
      const double step = tile.width(axis) * (has_room_above ? 32 : -32);
      beside.box[axis] = {side.low + std::min(step, 2 * step), side.low + std::max(step, 2 * step)};
    }
    ceilings_.bound(beside, encloser);
    return beside;
  }

  /// Gives a sliver the mass of its stand-in, with a margin.
  void estimate(Tile& tile, BoxEncloser& encloser) const {
    if (is_flat_ || tile.log_mass < kInfinity || thin_axes(tile) == 0) return;
    const Tile beside = stand_in(tile, encloser);
    tile.is_sliver = true;
    tile.log_mass = beside.log_mass + 3;
    tile.gap = beside.gap;
    tile.noise = 0;
  }

  /// How much of the gap a split closes, as a log; 0 if little.
  static double gain(const Tile& tile, const std::array<Tile, 2>& halves) {
    if (tile.log_mass == kInfinity) {
      return (halves[0].log_mass < kInfinity ? 1 : 0) + (halves[1].log_mass < kInfinity ? 1 : 0);
    }
    LogSum gap;
    for (const Tile& half : halves) gap.add(half.log_mass, half.gap);
    const double gain = tile.log_mass + maths::log(tile.gap) - gap.log();
    return gain > 0.25 ? gain : 0;
  }

  std::vector<Interval> domain_;
  IntervalCeilings ceilings_;
  bool is_flat_;
};

}  // namespace

std::unique_ptr<Bounder> interval_bounder(const Tape& log_density, std::span<const Interval> domain,
                                          bool is_flat) {
  return std::make_unique<IntervalBounder>(log_density, domain, is_flat);
}

}  // namespace drape
