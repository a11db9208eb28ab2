#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "drape/formula/expr.hpp"

namespace drape {

/// A function that formulas can call by name.
struct NamedFunction {
  std::string_view name;
  std::size_t required = 1;
  /// The values of the optional arguments, which follow the required ones.
  std::vector<double> defaults;
  Expr (*call)(std::span<const Expr> arguments) = nullptr;
};

/// Null if there is none of that name.
const NamedFunction* find_function(std::string_view name);

}  // namespace drape
