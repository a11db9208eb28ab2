#include "cli/setup.hpp"

#include <fmt/format.h>

#include "cli/values.hpp"

namespace drape::cli {
namespace {

double end_of(const std::string& text, const DensityOptions& options) {
  try {
    return parse_number(text, options.constants, "--domain");
  } catch (const Refusal&) {
    // If the variables' names are all that it lacks, --set is the wrong advice.
    Constants names = options.constants;
    for (const DomainOption& domain : options.domains) names.emplace(domain.name, 0.5);
    parse_number(text, names, "--domain");
    throw Refusal(fmt::format(
        "in --domain: the end '{}' uses a variable.\nGive each variable fixed ends, and cut the "
        "support in the formula, as in where(y < x, ..., 0).",
        text));
  }
}

Domain domain_of(const DomainOption& domain, const DensityOptions& options) {
  return {end_of(domain.low, options), end_of(domain.high, options)};
}

Sampler of_one_variable(const DensityOptions& options) {
  const Domain domain = domain_of(options.domains.front(), options);
  Density density = Formula(options.formula, options.constants, options.domains.front().name,
                            options.data, options.tables);
  density.is_log = options.is_log;
  if (options.is_integer) return {density, domain, Integers{}};
  if (!options.proposal) return Sampler(density, domain);
  return {density, domain, Proposal::parse(*options.proposal, options.constants), options.bound};
}

Sampler of_family(const DensityOptions& options, const std::vector<Parameter>& parameters) {
  const DomainOption& domain = options.domains.front();
  return Sampler(Family{.density = options.formula,
                        .parameters = parameters,
                        .low = domain.low,
                        .high = domain.high,
                        .is_log = options.is_log,
                        .constants = options.constants,
                        .variable = domain.name,
                        .data = options.data,
                        .tables = options.tables});
}

Sampler of_several_variables(const DensityOptions& options) {
  Joint joint{.density = options.formula,
              .variables = {},
              .is_log = options.is_log,
              .constants = options.constants,
              .effort = options.effort,
              .data = options.data,
              .tables = options.tables};
  std::vector<Domain> domains;
  for (const DomainOption& domain : options.domains) {
    domains.push_back(domain_of(domain, options));
    joint.variables.push_back({domain.name, domains.back()});
  }
  if (!options.proposal) return Sampler(joint);
  return {joint, JointProposal::parse(*options.proposal, domains, options.constants),
          options.bound};
}

}  // namespace

Sampler make_sampler(const DensityOptions& options, const std::vector<Parameter>& parameters) {
  if (options.weights) return Sampler(Weights{options.weights->weights, options.weights->values});
  if (!parameters.empty()) return of_family(options, parameters);
  return options.width() == 1 ? of_one_variable(options) : of_several_variables(options);
}

}  // namespace drape::cli
