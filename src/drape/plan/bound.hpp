#pragma once

#include "drape/plan/model.hpp"

namespace drape {

/// Plain rejection below this acceptance is refused.
inline constexpr double kLeastAcceptance = 1e-7;

/// The points that a law's draws can reach. It has under 2^-52 of its mass beyond them.
Domain reach_of(const Law& law);

struct ProvedBound {
  double log_bound = 0;
  /// The largest computed f / (bound * g) that rounding explains.
  double most = 1;
};

/// Verifies the bound in a formula model's facts, or finds one if there is none. Throws a
/// `Refusal` if it is too low or none exists.
ProvedBound prove_bound(const Model& model, const Proposal& proposal);

}  // namespace drape
