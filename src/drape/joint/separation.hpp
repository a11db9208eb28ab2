#pragma once

#include <optional>

#include "drape/joint/problem.hpp"

/// Changes of variables under which a density falls into independent factors.
namespace drape {

/// The same law in as many new variables. Its density includes the Jacobian.
struct Substitution {
  Problem problem;
  /// Each old variable, from the new ones.
  std::vector<Tape> originals;
};

/// For a density that bends in as many linear forms as it has variables: those forms.
std::optional<Substitution> linear_forms(const Problem& problem);

struct Separation {
  struct Part {
    Problem problem;
    /// The numbers of its variables in the whole.
    std::vector<unsigned> numbers;
    /// They are not the caller's own.
    bool is_substituted = false;
  };
  std::vector<Part> parts;
  /// Each of the caller's variables, from those of the parts. Empty if they are the same.
  std::vector<Tape> originals;
};

/// The smallest independent factors that any substitution finds.
Separation separate(const Problem& problem);

}  // namespace drape
