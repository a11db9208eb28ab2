// Densities, and the samplers made of them.
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "c/boundary.hpp"

using drape::Refusal;
using drape::Sampler;
using drape::c::create;
using drape::c::guarded;
using drape::c::non_null;

struct drape_density {
  /// A number or a formula.
  using End = std::variant<double, std::string>;

  std::string formula;
  drape_function function = nullptr;
  void* context = nullptr;
  bool is_log = false;
  End low = -drape::kInfinity;
  End high = drape::kInfinity;
  std::string variable = "x";
  drape::Constants constants;
  std::vector<drape::Parameter> parameters;
};

namespace {

drape::Density density_of(const drape_density& source) {
  if (!source.parameters.empty()) {
    throw Refusal("a family needs a formula and the automatic envelope of drape_sampler_create");
  }
  const auto call = [function = source.function, context = source.context](double x) {
    return function(x, context);
  };
  drape::Density density =
      source.function != nullptr
          ? drape::Density(call)
          : drape::Density(drape::Formula(source.formula, source.constants, source.variable));
  density.is_log = source.is_log;
  return density;
}

drape::Domain domain_of(const drape_density& source) {
  const auto value_of = [&](const drape_density::End& end) {
    const auto* text = std::get_if<std::string>(&end);
    return text ? drape::evaluate_constant(*text, source.constants) : std::get<double>(end);
  };
  return {value_of(source.low), value_of(source.high)};
}

drape::Family family_of(const drape_density& source) {
  const auto term_of = [](const auto& end) { return drape::Term(end); };
  return {.density = source.formula,
          .parameters = source.parameters,
          .low = std::visit(term_of, source.low),
          .high = std::visit(term_of, source.high),
          .is_log = source.is_log,
          .constants = source.constants,
          .variable = source.variable};
}

struct CallbackProposal {
  drape_proposal callbacks;

  double sample(drape::Uniforms& uniforms) const {
    const auto next = [](void* source) { return (*static_cast<drape::Uniforms*>(source))(); };
    return callbacks.sample(next, &uniforms, callbacks.context);
  }
  double log_density(double x) const { return callbacks.log_density(x, callbacks.context); }
};

template <class Change>
drape_status change(drape_density* density, Change apply) {
  return guarded([&] { apply(*non_null(density, "the density")); });
}

template <class Make>
drape_status create_sampler(const drape_density* density, drape_sampler** sampler, Make make) {
  return create(sampler, [&] {
    const drape_density& source = *non_null(density, "the density");
    return drape_sampler{make(source), source.function, source.context};
  });
}

}  // namespace

drape_status drape_density_from_formula(const char* formula, drape_density** density) {
  return create(density, [&] { return drape_density{non_null(formula, "the formula")}; });
}

drape_status drape_density_from_function(drape_function function, void* context,
                                         drape_density** density) {
  return create(density, [&] {
    return drape_density{.function = non_null(function, "the function"), .context = context};
  });
}

void drape_density_destroy(drape_density* density) { delete density; }

drape_status drape_density_set_log(drape_density* density, int is_log) {
  return change(density, [&](drape_density& target) { target.is_log = is_log != 0; });
}

drape_status drape_density_set_domain(drape_density* density, double low, double high) {
  return change(density, [&](drape_density& target) {
    target.low = low;
    target.high = high;
  });
}

drape_status drape_density_set_domain_formulas(drape_density* density, const char* low,
                                               const char* high) {
  return change(density, [&](drape_density& target) {
    if (low != nullptr) target.low = low;
    if (high != nullptr) target.high = high;
  });
}

drape_status drape_density_set_variable(drape_density* density, const char* name) {
  return change(density,
                [&](drape_density& target) { target.variable = non_null(name, "the name"); });
}

drape_status drape_density_set_constant(drape_density* density, const char* name, double value) {
  return change(density, [&](drape_density& target) {
    target.constants[non_null(name, "the name")] = value;
  });
}

drape_status drape_density_add_parameter(drape_density* density, const char* name, double low,
                                         double high) {
  return change(density, [&](drape_density& target) {
    if (target.function != nullptr) throw Refusal("only a formula can have parameters");
    target.parameters.push_back({non_null(name, "the name"), low, high});
  });
}

drape_status drape_sampler_create(const drape_density* density, drape_sampler** sampler) {
  return create_sampler(density, sampler, [](const drape_density& source) {
    return source.parameters.empty() ? Sampler(density_of(source), domain_of(source))
                                     : Sampler(family_of(source));
  });
}

drape_status drape_sampler_create_plain(const drape_density* density, const char* proposal,
                                        const double* bound, drape_sampler** sampler) {
  return create_sampler(density, sampler, [&](const drape_density& source) {
    return Sampler{density_of(source), domain_of(source),
                   drape::Proposal::parse(non_null(proposal, "the proposal"), source.constants),
                   bound != nullptr ? std::optional(*bound) : std::nullopt};
  });
}

drape_status drape_sampler_create_custom(const drape_density* density,
                                         const drape_proposal* proposal, double bound,
                                         drape_sampler** sampler) {
  return create_sampler(density, sampler, [&](const drape_density& source) {
    non_null(non_null(proposal, "the proposal")->sample, "the proposal's sample");
    non_null(proposal->log_density, "the proposal's log_density");
    return Sampler{density_of(source), domain_of(source), CallbackProposal{*proposal}, bound};
  });
}

drape_status drape_sampler_create_log_concave(const drape_density* density,
                                              drape_sampler** sampler) {
  return create_sampler(density, sampler, [](const drape_density& source) {
    return Sampler{density_of(source), domain_of(source), drape::LogConcave{}};
  });
}

drape_status drape_sampler_create_beneath(const drape_density* density, const drape_sampler* above,
                                          double bound, drape_sampler** sampler) {
  return create_sampler(density, sampler, [&](const drape_density& source) {
    const drape::Density beneath = density_of(source);
    const drape::Domain domain = domain_of(source);
    if (domain.low != -drape::kInfinity || domain.high != drape::kInfinity) {
      throw Refusal("a density beneath a sampler takes that sampler's domain; set it there");
    }
    return Sampler(beneath, non_null(above, "the sampler above")->sampler, bound);
  });
}

void drape_sampler_destroy(drape_sampler* sampler) { delete sampler; }

drape_status drape_sampler_facts(const drape_sampler* sampler, drape_facts* facts) {
  return guarded([&] {
    const drape::Facts& found = non_null(sampler, "the sampler")->sampler.facts();
    *non_null(facts, "the place for the facts") = {
        .log_mass_lower = found.log_mass_lower,
        .log_mass_upper = found.log_mass_upper,
        .unproved_mass = found.unproved_mass,
        .log_bound = found.log_bound.value_or(drape::kNaN),
        .acceptance = found.acceptance,
        .evaluations = found.evaluations};
  });
}

drape_status drape_sampler_fingerprint(const drape_sampler* sampler, int type, uint64_t hash[2]) {
  return guarded([&] {
    const Sampler& source = non_null(sampler, "the sampler")->sampler;
    const drape::Block block =
        drape::c::is_float(type) ? source.fingerprint<float>() : source.fingerprint<double>();
    non_null(hash, "the place for the hash")[0] = block.low;
    hash[1] = block.high;
  });
}
