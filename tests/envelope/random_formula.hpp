#pragma once

#include <string>
#include <vector>

#include "drape/base.hpp"
#include "formula/dice.hpp"
#include "formula/oracle.hpp"

namespace drape::test {

/// A formula as a plain tree, which shares no code with the library's tapes.
struct Tree {
  Op op = Op::kVariable;
  std::vector<Tree> operands;
  double constant = 0;
  /// A constant that the text calls `a`.
  bool is_parameter = false;

  std::string text() const;
  Big at(double x) const;
};

struct RandomDensity {
  Tree tree;
  Domain domain;
  bool is_log = false;

  std::string description() const;
};

/// Many of these are no densities, and have to be refused.
RandomDensity random_density(Dice& dice);

}  // namespace drape::test
