#include "drape/joint/separation.hpp"

#include <numeric>

#include "drape/joint/structure.hpp"

namespace drape {
namespace {

/// A substitution under which `problem`, which does not factor, does.
std::optional<Substitution> untie(const Problem& problem) {
  auto found = linear_forms(problem);
  if (found && independent_factors(found->problem.log_density, problem.size()).size() == 1)
    return {};
  return found;
}

class Separator {
 public:
  Separation run(const Problem& problem) && {
    std::vector<unsigned> numbers(problem.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    const std::vector<Expr> originals = split({problem, numbers});
    const auto is_substituted = [](const Separation::Part& part) { return part.is_substituted; };
    if (std::any_of(result_.parts.begin(), result_.parts.end(), is_substituted)) {
      for (const Expr& one : originals)
        result_.originals.push_back(recorder_.tape(one.id_in(recorder_)));
    }
    return std::move(result_);
  }

 private:
  /// Adds the factors of `whole` as parts, and returns its variables from theirs.
  std::vector<Expr> split(const Separation::Part& whole) {
    std::vector<Expr> values(whole.numbers.size());
    for (Factor& factor : independent_factors(whole.problem.log_density, whole.problem.size())) {
      Separation::Part part{{{}, std::move(factor.log_density)}, {}, whole.is_substituted};
      for (const unsigned i : factor.variables) {
        part.problem.variables.push_back(whole.problem.variables[i]);
        part.numbers.push_back(whole.numbers[i]);
        values[i] = Expr::variable(recorder_, static_cast<int>(whole.numbers[i]));
      }
      const auto untied = part.problem.size() > 1 ? untie(part.problem) : std::nullopt;
      if (!untied) {
        result_.parts.push_back(std::move(part));
        continue;
      }
      const std::vector<Expr> inner = split({untied->problem, part.numbers, true});
      for (std::size_t i = 0; i < inner.size(); ++i)
        values[factor.variables[i]] = replay(untied->originals[i], recorder_, inner);
    }
    return values;
  }

  Recorder recorder_;
  Separation result_;
};

}  // namespace

Separation separate(const Problem& problem) { return Separator().run(problem); }

}  // namespace drape
