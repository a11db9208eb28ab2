#pragma once

#include <span>
#include <vector>

#include "drape/formula/interval.hpp"
#include "drape/joint/algebra.hpp"

/// What a formula's shape allows. Each tape here is a log-density, except for `complete_squares`.
namespace drape {

/// Any tape, with each definite quadratic form that has cross terms written as a sum of squares.
Tape complete_squares(const Tape& tape);

struct Factor {
  /// Their numbers in the whole. The factor's own tape numbers them from 0, in this order.
  std::vector<unsigned> variables;
  Tape log_density;
};

/// The independent factors, which between them have each variable once.
std::vector<Factor> independent_factors(const Tape& log_density, unsigned variables);

/// Log-densities whose densities add up to this one's; just itself if it is no mixture.
std::vector<Tape> mixture_terms(const Tape& log_density);

/// True if rules of composition prove it defined and concave for all `variables` in their ranges.
bool is_concave(const Tape& log_density, std::span<const Interval> variables);

/// If it bends in exactly as many linear forms as there are variables, their coefficients as rows.
std::optional<Matrix> bending_forms(const Tape& log_density, unsigned variables);

}  // namespace drape
