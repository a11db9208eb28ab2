#pragma once

#include "drape/plan/model.hpp"

namespace drape {

/// Throws the `Refusal` that explains `fault`, if it is one. `first_slot` is that of the call,
/// where it is known.
void raise_any_fault(const Model& model, const Fault& fault,
                     std::optional<std::uint64_t> first_slot);

/// At x, the density is exp(log_excess) times the envelope, whose log is `log_envelope` (NaN if not
/// known). A bound of exp(log_needed) would do.
[[noreturn]] void refuse_bound(const Model& model, double x, double log_envelope, double log_excess,
                               double log_needed);

}  // namespace drape
