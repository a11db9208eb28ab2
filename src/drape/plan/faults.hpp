#pragma once

#include "drape/plan/model.hpp"

namespace drape {

/// Throws the `Refusal` that explains `fault`, if it is one.
void raise_any_fault(const Model& model, const Fault& fault);

/// At x, the density is exp(log_excess) times the envelope, whose log is `log_envelope` (NaN if not
/// known). A bound of exp(log_needed) would do.
[[noreturn]] void refuse_bound(const Model& model, double x, double log_envelope, double log_excess,
                               double log_needed);

}  // namespace drape
