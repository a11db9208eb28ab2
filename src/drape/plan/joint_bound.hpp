#pragma once

#include "drape/plan/model.hpp"

namespace drape {

/// Returns the log of the bound for plain rejection in several variables. It refuses a proposal
/// that misses the support, and a `given` bound that a search finds exceeded. `log_density` is
/// empty for an opaque function.
double settle_joint_bound(const Model& model, const Tape& log_density,
                          const JointProposal& proposal, std::optional<double> given);

}  // namespace drape
