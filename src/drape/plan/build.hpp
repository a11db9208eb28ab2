#pragma once

#include "drape/plan/model.hpp"

/// Set-up for each of `Sampler`'s constructors.
namespace drape {

std::shared_ptr<const Model> build_automatic(const Density& density, Domain domain);
std::shared_ptr<const Model> build_plain(const Density& density, Domain domain,
                                         const Proposal& proposal, std::optional<double> bound);
std::shared_ptr<const Model> build_log_concave(const Density& density, Domain domain);
std::shared_ptr<const Model> build_beneath(const Density& density, const Model& above,
                                           double bound);

std::shared_ptr<const Model> build_family(const Family& family);

}  // namespace drape
