#include <bit>

#include "drape/envelope/cell.hpp"
#include "drape/formula/log_form.hpp"
#include "drape/formula/maths.hpp"
#include "drape/joint/bounder.hpp"

namespace drape {
namespace {

/// As `split_point`, but it tries ordinary scales first, since each needless cut here multiplies
/// with those of the other axes.
std::optional<double> cut_point(Domain side) {
  const auto middle = split_point(side.low, side.high);
  if (!middle || *middle == 0) return middle;
  const double near = std::min(std::abs(side.low), std::abs(side.high));
  const double far = std::max(std::abs(side.low), std::abs(side.high));
  double size = std::abs(*middle);
  if (near == 0 && far > 0x1p-12 && far < 0x1p12) size = far / 2;
  // A side this thin is cut only to close in on a pole, whose sliver comes off at once.
  if (near == 0 && far < 1e-100) size = std::min(size, 0x1p-1072);
  if (near >= 1 && far == kFar) size = std::min(size, std::max(4 * near, near * near));
  return std::copysign(size, *middle);
}

class IntervalBounder final : public Bounder {
 public:
  IntervalBounder(const Tape& log_density, std::span<const Interval> domain, bool is_flat)
      : domain_(domain.begin(), domain.end()),
        slice_(slice_of(log_density)),
        far_slice_(
            slice_of(log_form(log_density, true, domain, Overflow::kAvoidInSums).log_density)),
        is_flat_(is_flat) {}

  Tile first_tile(unsigned /*number*/, BoxEncloser& encloser) const override {
    Tile whole{.variables = static_cast<unsigned>(domain_.size())};
    for (unsigned i = 0; i < whole.variables; ++i) whole.box[i] = {domain_[i].low, domain_[i].high};
    bound(whole, encloser);
    return whole;
  }

  std::optional<std::array<Tile, 2>> split(const Tile& tile, BoxEncloser& encloser) const override {
    std::optional<std::array<Tile, 2>> best;
    std::pair<double, double> best_merit{-kInfinity, 0};
    for (unsigned rest = tile.axes; rest != 0; rest &= rest - 1) {
      const unsigned axis = std::countr_zero(rest);
      const Domain side = tile.box[axis];
      const double cut = *cut_point(side);
      std::array halves{tile, tile};
      halves[0].narrow(axis, {side.low, cut});
      halves[1].narrow(axis, {cut, side.high});
      for (Tile& half : halves) bound(half, encloser);
      // Where no cut helps at once, the side that spans the most doubles is cut.
      const std::pair merit{gain(tile, halves), steps_between(side.low, side.high)};
      if (merit > best_merit) {
        best = halves;
        best_merit = merit;
      }
    }
    return best;
  }

  std::optional<double> log_sliver_mass(const Tile& tile, BoxEncloser& encloser) const override {
    // A like tile a little way off, on the side where there is more room.
    Tile beside{.variables = tile.variables, .box = tile.box};
    bool is_thin = false;
    for (unsigned axis = 0; axis < tile.variables; ++axis) {
      const Domain side = tile.box[axis];
      if (steps_between(side.low, side.high) > 4) continue;
      const bool has_room_above = side.low - domain_[axis].low < domain_[axis].high - side.high;
      const double step = tile.width(axis) * (has_room_above ? 32 : -32);
      beside.box[axis] = {side.low + std::min(step, 2 * step), side.low + std::max(step, 2 * step)};
      is_thin = true;
    }
    if (is_thin) bound(beside, encloser);
    return beside.log_mass < kInfinity ? std::optional(beside.log_mass + 3) : std::nullopt;
  }

 private:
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

  /// Keeps the tile's own plane, a flat one or the mean-value one, whichever holds least.
  void bound(Tile& tile, BoxEncloser& encloser) const {
    std::array<Interval, kMaxVariables> sides;

    for (unsigned i = 0; i < kMaxVariables; ++i) sides[i] = {tile.box[i].low, tile.box[i].high};
    const std::span box(sides.data(), tile.variables);
    const Interval range = encloser.across(*slice_, box).back();
    const Interval central = encloser.middle();
    const Gradient gradient = encloser.slopes();
    tile.noise = central.partial ? 0 : std::min(central.width(), 1.0);
    tile.weigh();
    const auto consider = [&](Tile other, double log_floor) {
      other.floor = log_floor > -700 ? maths::exp(log_floor) * (1 - 1e-12) : 0;
      other.weigh();
      if (other.log_mass <= tile.log_mass) tile = other;
    };
    Tile other = tile;
    other.slopes = {};
    other.log_top = range.is_undefined() ? -kInfinity : range.high;
    const bool is_far =
        std::any_of(box.begin(), box.end(), [](auto& side) { return side.largest_size() > 1e30; });
    if (is_far)
      other.log_top = std::min(other.log_top, encloser.across(*far_slice_, box).back().high);
    consider(other, range.partial ? -kInfinity : range.low - other.log_top);
    const bool is_smooth =
        std::all_of(gradient.begin(), gradient.end(), [](auto& g) { return g.is_finite(); });
    if (is_smooth && !is_flat_ && !range.partial && central.is_finite()) {
      const Interval stray = other.set_plane(tile.middle(), central, gradient);
      consider(other, -(central + stray).width() - 4 * kEpsilon * std::abs(other.log_top));
    }
    // A middle that lies on a jump is wide, but no sign of noise.
    if (!is_smooth && tile.noise > 1e-6)
      tile.noise = std::min(tile.noise, noise_off_centre(tile, encloser));
    tile.gap = 1 - tile.floor;
    tile.axes = axes_to_try(tile, gradient);
    tile.is_undefined =
        range.is_undefined() || (central.is_undefined() && is_undefined_near(box, encloser));
  }

  double noise_off_centre(const Tile& tile, BoxEncloser& encloser) const {
    std::array<Interval, kMaxVariables> point;
    for (unsigned i = 0; i < tile.variables; ++i)
      point[i] = Interval::point(tile.box[i].low + tile.width(i) / std::sqrt(kPi + i));
    const Interval value =
        encloser.at_middle(*slice_, std::span(point).first(tile.variables)).back();
    return value.partial ? 0 : value.width();
  }

  bool is_undefined_near(std::span<Interval> box, BoxEncloser& encloser) const {
    for (Interval& side : box)
      side = intersect(
          side, side.middle() + (std::abs(side.middle()) + 1e-290) * Interval{-1e-14, 1e-14});
    return encloser.across(*slice_, box).back().is_undefined();
  }

  /// The axis that adds most to the slack, or all those along which slopes say nothing.
  unsigned axes_to_try(const Tile& tile, const Gradient& gradient) const {
    unsigned blind = 0;
    unsigned vast = 0;
    unsigned worst = 0;
    double most = -1;
    for (unsigned i = 0; i < tile.variables; ++i) {
      if (!cut_point(tile.box[i])) continue;
      const double slack =
          (gradient[i].width() + (is_flat_ ? gradient[i].largest_size() : 0)) * tile.width(i);
      if (!(slack < 1e6)) blind |= 1U << i;
      const Interval side{tile.box[i].low, tile.box[i].high};
      if (side.largest_size() > 64 * std::max(side.smallest_size(), 1.0)) vast |= 1U << i;
      if (slack > most) {
        most = slack;
        worst = 1U << i;
      }
    }
    // Halving a short side always seems to help, and would never let a vast one be cut.
    if ((blind & vast) != 0) return blind & vast;
    return blind != 0 ? blind : worst;
  }

  std::vector<Interval> domain_;
  SlicePointer slice_;
  /// The same function, for where a polynomial in it overflows.
  SlicePointer far_slice_;
  bool is_flat_;
};

}  // namespace

std::unique_ptr<Bounder> interval_bounder(const Tape& log_density, std::span<const Interval> domain,
                                          bool is_flat) {
  return std::make_unique<IntervalBounder>(log_density, domain, is_flat);
}

}  // namespace drape
