#include "drape/formula/functions.hpp"

#include <algorithm>

#include "drape/formula/densities.hpp"

namespace drape {

std::optional<NamedFunction> find_function(std::string_view name, const Tables& tables) {
  using Arguments = std::span<const Expr>;
  if (const auto named = tables.find(name); named != tables.end()) {
    const Table& table = named->second;
    return {{name, table.variables(), {}, [&table](Arguments a) { return table.at(a); }}};
  }
#define DRAPE_UNARY(op, name, accuracy) {#name, 1, {}, [](Arguments a) { return name(a[0]); }},
#define DRAPE_BINARY(op, name, accuracy) \
  {#name, 2, {}, [](Arguments a) { return name(a[0], a[1]); }},
  // clang-format off
  static const std::vector<NamedFunction> kFunctions = {
      DRAPE_UNARY_FUNCTIONS(DRAPE_UNARY)
      DRAPE_UNARY(, log10, ) DRAPE_UNARY(, sqrt, ) DRAPE_UNARY(, abs, )
      DRAPE_UNARY(, gamma, ) DRAPE_UNARY(, floor, )
      DRAPE_BINARY_FUNCTIONS(DRAPE_BINARY)
      DRAPE_BINARY(, min, ) DRAPE_BINARY(, max, )
      {"re", 1, {}, [](Arguments a) { return a[0]; }},
      {"im", 1, {}, [](Arguments /*a*/) { return Expr(0); }},
      {"conj", 1, {}, [](Arguments a) { return a[0]; }},
      {"arg", 1, {}, [](Arguments a) { return atan2(0, a[0]); }},
      {"where", 3, {}, [](Arguments a) { return where(a[0], a[1], a[2]); }},
      {"dnorm", 1, {0, 1}, [](Arguments a) { return dnorm(a[0], a[1], a[2]); }},
      {"dbeta", 3, {}, [](Arguments a) { return dbeta(a[0], a[1], a[2]); }},
      {"dgamma", 2, {1}, [](Arguments a) { return dgamma(a[0], a[1], a[2]); }},
      {"dexp", 1, {1}, [](Arguments a) { return dexp(a[0], a[1]); }},
      {"dunif", 1, {0, 1}, [](Arguments a) { return dunif(a[0], a[1], a[2]); }},
      {"dcauchy", 1, {0, 1}, [](Arguments a) { return dcauchy(a[0], a[1], a[2]); }},
      {"dt", 2, {}, [](Arguments a) { return dt(a[0], a[1]); }},
      {"dlnorm", 1, {0, 1}, [](Arguments a) { return dlnorm(a[0], a[1], a[2]); }},
      {"dweibull", 2, {1}, [](Arguments a) { return dweibull(a[0], a[1], a[2]); }},
      {"dpois", 2, {}, [](Arguments a) { return dpois(a[0], a[1]); }},
      {"dbinom", 3, {}, [](Arguments a) { return dbinom(a[0], a[1], a[2]); }},
  };
  // clang-format on
  const auto found = std::find_if(kFunctions.begin(), kFunctions.end(),
                                  [&](const NamedFunction& f) { return f.name == name; });
  return found == kFunctions.end() ? std::nullopt : std::optional(*found);
}

}  // namespace drape
