#pragma once

#include <cstddef>
#include <span>

/// Discrete laws.
namespace drape {

inline constexpr std::size_t kMaxWeights = std::size_t{1} << 28U;

/// A list of outcomes, each as likely as its weight. The sampler keeps neither array.
struct Weights {
  /// Finite, none negative, and not all zero.
  std::span<const double> weights;
  /// One for each weight. If empty, the outcomes are the indexes, from 0.
  std::span<const double> values = {};
};

/// Declares that the variable of a formula takes whole numbers.
struct Integers {};

}  // namespace drape
