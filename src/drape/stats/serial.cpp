#include "drape/stats/serial.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "drape/stats/numerics.hpp"

namespace drape {
namespace {

constexpr unsigned kClasses = SerialTest::kClasses;
using Row = std::array<double, kClasses>;

double sum_of(const Row& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

/// Joins neighbouring classes until every pair of them expects 100, which the tests' far tails
/// need.
std::array<Row, kClasses> joined(const std::array<Row, kClasses>& pairs, unsigned& groups) {
  double left = 0;
  for (const Row& row : pairs) left += sum_of(row);
  const double least = std::max(std::sqrt(100 * left), 1.0);
  std::array<unsigned, kClasses> group{};
  groups = 1;
  double filled = 0;
  for (unsigned i = 0; i < kClasses; ++i) {
    if (filled >= least && left >= least) {
      ++groups;
      filled = 0;
    }
    group[i] = groups - 1;
    filled += sum_of(pairs[i]);
    left -= sum_of(pairs[i]);
  }
  std::array<Row, kClasses> result{};
  for (unsigned i = 0; i < kClasses; ++i) {
    for (unsigned j = 0; j < kClasses; ++j) result[group[i]][group[j]] += pairs[i][j];
  }
  return result;
}

struct Dependence {
  double count = 0;
  double chi_square = 0;
  double correlation = 0;
};

double variance_of(const Row& counts) {
  double mean = 0;
  double square = 0;
  for (unsigned i = 0; i < kClasses; ++i) {
    mean += i * counts[i] / sum_of(counts);
    square += i * i * counts[i] / sum_of(counts);
  }
  return square - mean * mean;
}

/// Overlapping pairs leave Pearson's statistic its usual law (Anderson and Goodman, 1957).
Dependence dependence_of(const std::array<Row, kClasses>& pairs) {
  Row firsts{};
  Row seconds{};
  for (unsigned i = 0; i < kClasses; ++i) {
    firsts[i] = sum_of(pairs[i]);
    for (unsigned j = 0; j < kClasses; ++j) seconds[j] += pairs[i][j];
  }
  Dependence result{sum_of(firsts)};
  const double spread = result.count * std::sqrt(variance_of(firsts) * variance_of(seconds));
  for (unsigned i = 0; i < kClasses; ++i) {
    for (unsigned j = 0; j < kClasses; ++j) {
      const double expected = firsts[i] * seconds[j] / result.count;
      if (expected == 0) continue;
      const double excess = pairs[i][j] - expected;
      result.chi_square += excess * excess / expected;
      result.correlation += i * j * excess / spread;
    }
  }
  return result;
}

}  // namespace

void SerialTest::add(unsigned rank) {
  for (std::size_t k = 0; k < kLags.size() && kLags[k] <= count_; ++k)
    ++pairs_[k][recent_[(count_ - kLags[k]) % recent_.size()]][rank];
  recent_[count_++ % recent_.size()] = static_cast<std::uint8_t>(rank);
}

Finding SerialTest::finding() const {
  Finding worst{"serial"};
  for (std::size_t k = 0; k < kLags.size(); ++k) {
    unsigned groups = 0;
    const Table pairs = joined(pairs_[k], groups);
    if (groups < 2) continue;
    const auto [count, chi_square, correlation] = dependence_of(pairs);
    const unsigned freedom = (groups - 1) * (groups - 1);
    worst.add(chi_square_p_value(correlation * correlation * count, 1),
              fmt::format("samples {} apart: rank correlation {:.2g}", kLags[k], correlation));
    worst.add(chi_square_p_value(chi_square, freedom),
              fmt::format("samples {} apart: chi-square {:.1f} on {} degrees of freedom", kLags[k],
                          chi_square, freedom));
  }
  return worst;
}

}  // namespace drape
