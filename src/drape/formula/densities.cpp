#include "drape/formula/densities.hpp"

#include "drape/base.hpp"
#include "drape/draw/law.hpp"

namespace drape {
namespace {

/// `density` where the parameters are `valid` and x is `inside` the support.
Expr law(const Expr& valid, const Expr& inside, const Expr& density) {
  return where(valid, where(inside, density, 0), kNaN);
}

/// Puts a bare number on the tape of `x`, where it may pass the range of doubles.
Expr beside(const Expr& x, const Expr& value) {
  Recorder* recorder = x.recorder();
  return recorder != nullptr ? Expr(*recorder, value.id_in(*recorder)) : value;
}

Expr is_count(const Expr& x) { return x >= 0 && x <= floor(x); }

}  // namespace

Expr dnorm(const Expr& x, const Expr& mean, const Expr& sd) {
  return law(sd > 0, 1, exp(-0.5 * pow((x - mean) / sd, 2)) / (sd * std::sqrt(2 * kPi)));
}

Expr dbeta(const Expr& x, const Expr& shape1, const Expr& shape2) {
  const Expr scale = exp(beside(x, lgamma(shape1 + shape2) - lgamma(shape1) - lgamma(shape2)));
  return law(shape1 > 0 && shape2 > 0, x >= 0 && x <= 1,
             scale * pow(x, shape1 - 1) * pow(1 - x, shape2 - 1));
}

Expr dgamma(const Expr& x, const Expr& shape, const Expr& rate) {
  const Expr log_scale = shape * log(rate) - lgamma(shape);
  return law(shape > 0 && rate > 0, x >= 0, pow(x, shape - 1) * exp(log_scale - rate * x));
}

Expr dexp(const Expr& x, const Expr& rate) { return law(rate > 0, x >= 0, rate * exp(-rate * x)); }

Expr dunif(const Expr& x, const Expr& low, const Expr& high) {
  return law(low < high, x >= low && x <= high, 1 / (high - low));
}

Expr dcauchy(const Expr& x, const Expr& location, const Expr& scale) {
  return law(scale > 0, 1, 1 / (1 + pow((x - location) / scale, 2)) / (kPi * scale));
}

Expr dt(const Expr& x, const Expr& df) {
  if (df.is(kInfinity)) return dnorm(x);
  const Expr scale = exp(maths::log_student_scale(df));
  return law(df > 0, 1, scale * pow(1 + pow(x, 2) / df, -(df + 1) / 2));
}

Expr dlnorm(const Expr& x, const Expr& meanlog, const Expr& sdlog) {
  return law(sdlog > 0, x > 0, dnorm(log(x), meanlog, sdlog) / x);
}

Expr dweibull(const Expr& x, const Expr& shape, const Expr& scale) {
  const Expr z = x / scale;
  return law(shape > 0 && scale > 0, x >= 0,
             shape / scale * pow(z, shape - 1) * exp(-pow(z, shape)));
}

Expr dpois(const Expr& x, const Expr& lambda) {
  return law(lambda >= 0, is_count(x), pow(lambda, x) * exp(-lambda - lgamma(x + 1)));
}

Expr dbinom(const Expr& x, const Expr& size, const Expr& prob) {
  const Expr ways = exp(beside(prob, lgamma(size + 1) - lgamma(x + 1) - lgamma(size - x + 1)));
  return law(is_count(size) && prob >= 0 && prob <= 1, is_count(x) && x <= size,
             ways * pow(prob, x) * pow(1 - prob, size - x));
}

}  // namespace drape
