#pragma once

#include <functional>
#include <span>

namespace drape::test {

/// A correct sampler fails a test at this level for about one seed in a million.
inline constexpr double kFalseAlarm = 1e-6;

/// The odds that samples of `cdf` fit this badly: the worse of a chi-square test on equal-mass bins
/// and exact tests on ever smaller tails, corrected for their number.
double fit_p_value(std::span<const double> samples, const std::function<double(double)>& cdf);

/// The two-sided odds of `count` successes in `trials`.
double binomial_p_value(double count, double trials, double chance);

/// The odds of a chi-square statistic at least this large.
double chi_square_p_value(double statistic, double degrees_of_freedom);

double normal_cdf(double x);

}  // namespace drape::test
