#pragma once

// The host's part: the samplers, the tallies and their check.

#include <array>
#include <cstdio>
#include <drape/drape.hpp>

#include "transport.hpp"

inline constexpr unsigned kPhotons = 1'000'000;
inline constexpr std::uint64_t kSeed = 1;

struct Samplers {
  /// Set up once, for every energy that a photon can have.
  drape::Sampler klein_nishina{drape::Family{.density = "t = (1-x)/(k*x); x + 1/x - t*(2-t)",
                                             .parameters = {{"k", kCutoffEnergy, kSourceEnergy}},
                                             .low = "1/(1+2*k)",
                                             .high = 1}};
  drape::Sampler uniform{"1", {0, 1}};
};

struct Tallies {
  std::array<double, kFateCount> fates = {};
  double collisions = 0;
  double excess = 0;
  double squared_excess = 0;
  drape::Fault fault;

  void add(const History& history) {
    fault.keep_lowest(history.fault);
    fates[history.fate] += 1;
    collisions += history.collisions;
    excess += history.excess;
    squared_excess += history.excess * history.excess;
  }
};

inline Tallies run_on_cpu(const Samplers& samplers) {
  const Views views{samplers.klein_nishina.view(), samplers.uniform.view()};
  Tallies tallies;
  for (unsigned photon = 0; photon < kPhotons; ++photon) {
    tallies.add(transport(views, kSeed, photon));
  }
  samplers.klein_nishina.check(tallies.fault);
  return tallies;
}

/// Prints the tallies, and says whether they are within five standard errors of theory.
inline bool report(const char* where, const Tallies& tallies) {
  const double expected = kPhotons * std::exp(-kThickness * theory_at(kSourceEnergy).cross_section);
  const double beam_error =
      (tallies.fates[kUncollided] - expected) / std::sqrt(expected * (1 - expected / kPhotons));
  const double share_error = tallies.excess / std::sqrt(tallies.squared_excess);
  std::printf("%s: %.0f uncollided, %.0f transmitted, %.0f reflected, %.0f absorbed\n", where,
              tallies.fates[kUncollided], tallies.fates[kTransmitted], tallies.fates[kReflected],
              tallies.fates[kAbsorbed]);
  std::printf("  standard errors from theory: beam %+.2f, energy kept in %.0f collisions %+.2f\n",
              beam_error, tallies.collisions, share_error);
  return std::fabs(beam_error) < 5 && std::fabs(share_error) < 5;
}
