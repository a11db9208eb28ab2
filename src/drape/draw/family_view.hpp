#pragma once

#include <cmath>
#include <cstdint>

#include "drape/draw/envelope_view.hpp"
#include "drape/draw/interpreter.hpp"

namespace drape {

inline constexpr unsigned kSlabTableBits = 8;
inline constexpr unsigned kSlabKnots = (1U << kSlabTableBits) + 1;
inline constexpr unsigned kNoSlab = ~0U;

/// One parameter's range, cut into equal bins of its value or, if it spans many binades, of its
/// bit pattern. Only whole numbers decide whether a value is in range, so no compiler mode can.
struct Axis {
  std::int64_t low_rank = 0;
  std::uint64_t ranks = 0;
  bool is_geometric = false;
  unsigned shift = 0;
  double low = 0;
  double bins_per_unit = 0;
  std::uint32_t last_bin = 0;

  DRAPE_HOST_DEVICE std::uint64_t steps_to(double value) const {
    return static_cast<std::uint64_t>(rank_of(value)) - static_cast<std::uint64_t>(low_rank);
  }
  DRAPE_HOST_DEVICE bool holds(double value) const { return steps_to(value) <= ranks; }

  /// `value` is in range.
  DRAPE_HOST_DEVICE std::uint32_t bin(double value) const {
    if (is_geometric) return static_cast<std::uint32_t>(steps_to(value) >> shift);
    const auto whole =
        static_cast<std::uint32_t>(static_cast<std::int32_t>((value - low) * bins_per_unit));
    return whole < last_bin ? whole : last_bin;
  }
};

/// A box of parameter values with an envelope of its own. That envelope lies over the density
/// divided by exp(sum of tilt * (value - centre)), which takes out most of the change in its scale.
struct Slab {
  std::uint32_t first_alias = 0;
  std::uint32_t first_box = 0;
  unsigned column_bits = 0;
  double centre[kMaxParameters] = {};
  double tilt[kMaxParameters] = {};
};

/// How the variable t of the envelopes becomes x, where the domain's ends depend on parameters.
enum class Mapping : std::uint8_t { kFixed, kBetween, kFromLow, kFromHigh };

template <class T>
DRAPE_HOST_DEVICE T mapped(Mapping mapping, const T& t, const T& low, const T& high) {
  if (mapping == Mapping::kBetween) return low + t * (high - low);
  if (mapping == Mapping::kFixed) return t;
  return (mapping == Mapping::kFromLow ? low : high) + t;
}

/// The sample for `t`: within `ends` after rounding to the output type, if any such number is.
DRAPE_HOST_DEVICE double place_within(Mapping mapping, double t, const Domain& ends, bool floats) {
  const double x = mapped(mapping, t, ends.low, ends.high);
  const double inside = x < ends.low ? ends.low : (x > ends.high ? ends.high : x);
  if (!floats || !(std::fabs(inside) < 3e38)) return inside;
  const auto nearest = static_cast<float>(inside);
  if (nearest >= ends.low && nearest <= ends.high) return nearest;
  const float other = nextafterf(nearest, nearest < ends.low ? 3.4e38F : -3.4e38F);
  return other >= ends.low && other <= ends.high ? other : kInfinity;
}

/// The arrays of a family, in host or device memory.
struct FamilyView {
  unsigned parameters = 0;
  Mapping mapping = Mapping::kFixed;
  Axis axes[kMaxParameters];
  /// The number of the slab for each combination of bins, the last parameter's changing fastest.
  const std::uint16_t* guide = nullptr;
  const Slab* slabs = nullptr;
  /// The slabs' knots (kSlabKnots each), aliases and boxes, one slab after another.
  EnvelopeView envelopes;
  /// Gives the domain's low and high end, as its x and ratio.
  ProgramView ends;

  /// kNoSlab if a value is out of range. `count` is `parameters`, which a caller may know sooner.
  DRAPE_HOST_DEVICE unsigned slab_of(const Parameters& at, unsigned count) const {
    std::uint32_t bin = 0;
    for (unsigned i = 0; i < kMaxParameters; ++i) {
      if (i == count) break;
      if (!axes[i].holds(at.values[i])) return kNoSlab;
      bin = bin * (axes[i].last_bin + 1) + axes[i].bin(at.values[i]);
    }
    return guide[bin];
  }

  /// The fast path, which gives t.
  DRAPE_HOST_DEVICE LookUp<double> look_up_slab(unsigned slab, std::uint64_t word) const {
    const unsigned first = slab == kNoSlab ? 0 : slab * kSlabKnots;
    const LookUp<double> quick =
        look_up<double, kSlabTableBits>(static_cast<const double*>(envelopes.knots) + first, word);
    return {quick.x, quick.hit && slab != kNoSlab};
  }
};

/// Proposes from the envelope of the slab that a slot's parameters lie in. The evaluator takes t,
/// the log scale, and the parameters.
struct FamilyProposer {
  using TableReal = double;
  static constexpr bool kUsesTable = true;
  static constexpr bool kHasFastPath = true;
  static constexpr bool kHasShortcuts = true;
  static constexpr bool kIsFamily = true;
  static constexpr unsigned kBlocks = 2;

  FamilyView family;
  GivenColumns given;
  bool floats = false;

  DRAPE_HOST_DEVICE Parameters parameters(std::uint64_t slot) const {
    return given.at(slot, family.parameters);
  }

  DRAPE_HOST_DEVICE double place(double t, const Parameters& at) const {
    if (family.mapping == Mapping::kFixed) return t;
    const Value ends = Interpreter<>{family.ends, {}}(0, 0, at, family.parameters);
    return place_within(family.mapping, t, {ends.x, ends.ratio}, floats);
  }

  template <class AnyBits>
  DRAPE_HOST_DEVICE Trial propose(const AnyBits& bits) const {
    const Parameters at = parameters(bits.slot);
    const unsigned number = family.slab_of(at, family.parameters);
    if (number == kNoSlab) return refusal(at);
    const LookUp<double> quick = family.look_up_slab(number, bits.template table_word<double>());
    if (quick.hit) return {.a = quick.x, .shortcut = Shortcut::kAccept};
    const Slab& slab = family.slabs[number];
    const EnvelopeView& all = family.envelopes;
    Trial trial = propose_box(
        {nullptr, all.aliases + slab.first_alias, all.boxes + slab.first_box, slab.column_bits},
        bits);
    for (unsigned i = 0; i < kMaxParameters; ++i) {
      if (i < family.parameters)
        trial.b = std::fma(slab.tilt[i], at.values[i] - slab.centre[i], trial.b);
    }
    return trial;
  }

 private:
  /// Carries the first value that is out of range, and the number of its parameter.
  DRAPE_HOST_DEVICE Trial refusal(const Parameters& at) const {
    Trial trial{.shortcut = Shortcut::kMisgiven};
    for (unsigned i = kMaxParameters; i-- > 0;) {
      if (i >= family.parameters || family.axes[i].holds(at.values[i])) continue;
      trial.a = at.values[i];
      trial.b = i;
    }
    return trial;
  }
};

}  // namespace drape
