#include "drape/formula/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "drape/base.hpp"
#include "drape/formula/densities.hpp"

namespace drape {
namespace {

Expr is_whole(const Expr& a) { return a <= floor(a); }

Expr log2(const Expr& a) {
  // Powers of two give whole numbers, which `floor` and exponents rely on.
  int power = 0;
  if (std::frexp(a.constant().value_or(0), &power) == 0.5) return power - 1;
  return log(a) / std::numbers::ln2;
}

/// For constants with a whole k, a product: exact up to 2^53, and free of the cancellation in
/// lgamma.
std::optional<double> counted_ways(const Expr& n, const Expr& k) {
  if (!n.constant() || !k.constant()) return {};
  if (!(is_whole(k) && k >= 0 && k <= n).is(1)) return {};
  const double fewer = where(is_whole(n), min(k, n - k), k).constant().value_or(0);
  double ways = 1;
  for (int i = 0; i < fewer; ++i) {
    ways *= n.constant().value_or(0) - i;
    if (std::isinf(ways) || i > 100'000) return {};
    ways /= i + 1;
  }
  return ways;
}

/// Where a gamma function would need a negative argument, it is 0 at its poles and else undefined.
Expr choose(const Expr& n, const Expr& k) {
  if (const auto ways = counted_ways(n, k)) return *ways;
  const Expr ways = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1));
  const auto beyond = [](const Expr& a) { return where(is_whole(a), 0, kNaN); };
  return where(n > -1, where(k > -1, where(n - k > -1, ways, beyond(n - k)), beyond(k)), kNaN);
}

}  // namespace

Expr modulo(const Expr& a, const Expr& b) {
  if (const auto top = a.constant(), bottom = b.constant(); top && bottom) {
    const double rest = std::fmod(*top, *bottom);
    return rest != 0 && (rest < 0) != (*bottom < 0) ? rest + *bottom : rest;
  }
  const Expr rest = a - b * floor(a / b);
  // Intervals cannot see that the two terms stay close.
  return min(max(rest, min(b, 0)), max(b, 0));
}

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
      DRAPE_UNARY(, gamma, ) DRAPE_UNARY(, floor, ) DRAPE_UNARY(, log2, )
      DRAPE_BINARY_FUNCTIONS(DRAPE_BINARY)
      DRAPE_BINARY(, min, ) DRAPE_BINARY(, max, ) DRAPE_BINARY(, choose, )
      {"ceil", 1, {}, [](Arguments a) { return -floor(-a[0]); }},
      {"factorial", 1, {}, [](Arguments a) { return gamma(a[0] + 1); }},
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
  const auto found = std::ranges::find(kFunctions, name, &NamedFunction::name);
  return found == kFunctions.end() ? std::nullopt : std::optional(*found);
}

}  // namespace drape
