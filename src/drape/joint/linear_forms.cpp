#include <fmt/format.h>

#include <cmath>

#include "drape/joint/separation.hpp"
#include "drape/joint/structure.hpp"

namespace drape {
namespace {

/// Beyond this loss in solving for the old variables, their last digits would be noise.
constexpr double kWorstCancellation = 1e7;

/// Such as "(y - 0.8*x)", for messages.
std::string spell_form(const Vector& form, const std::vector<Variable>& variables) {
  std::string text;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (form[i] == 0) continue;
    text += text.empty() ? (form[i] < 0 ? "-" : "") : (form[i] < 0 ? " - " : " + ");
    if (std::abs(form[i]) != 1) text += fmt::format("{:.4g}*", std::abs(form[i]));
    text += variables[i].name;
  }
  return text.find(' ') == std::string::npos ? text : "(" + text + ")";
}

/// The x for which `rows` x = `values`, by elimination, which keeps a banded system cheap to run.
std::optional<std::vector<Expr>> solve(Matrix rows, std::vector<Expr> values) {
  const std::size_t size = values.size();
  // What each entry would be if nothing cancelled.
  Matrix sizes = rows;
  for (std::size_t column = 0; column < size; ++column) {
    std::size_t best = column;
    for (std::size_t row = column; row < size; ++row) {
      if (std::abs(rows[row][column]) > std::abs(rows[best][column])) best = row;
    }
    std::swap(rows[column], rows[best]);
    std::swap(sizes[column], sizes[best]);
    std::swap(values[column], values[best]);
    if (!(std::abs(rows[column][column]) * kWorstCancellation > std::abs(sizes[column][column])))
      return {};
    for (std::size_t row = column + 1; row < size; ++row) {
      const double factor = rows[row][column] / rows[column][column];
      if (factor == 0) continue;
      for (std::size_t j = column; j < size; ++j) {
        rows[row][j] -= factor * rows[column][j];
        sizes[row][j] = std::abs(sizes[row][j]) + std::abs(factor * sizes[column][j]);
      }
      values[row] -= factor * values[column];
    }
  }
  for (std::size_t row = size; row-- > 0;) {
    for (std::size_t j = row + 1; j < size; ++j) {
      if (rows[row][j] != 0) values[row] -= rows[row][j] * values[j];
    }
    values[row] *= 1 / rows[row][row];
  }
  return values;
}

/// The log-density with each linear node written in the forms, whose values are `fresh`.
Expr in_forms(const Tape& tape, const Matrix& forms, const Inverse& inverse,
              const std::vector<Expr>& fresh) {
  const Algebra algebra(tape);
  const auto rewritten = [&](NodeId id) {
    const Quadratic line = algebra.quadratic(id);
    const Direction direction = direction_of(line.linear);
    for (std::size_t k = 0; k < fresh.size(); ++k) {
      if (direction.is_along(forms[k])) return direction.length * fresh[k] + line.constant;
    }
    // Only a term of the whole sum, in which the density does not bend, lies along none of them.
    Expr sum = line.constant;
    for (std::size_t k = 0; k < fresh.size(); ++k) {
      double multiple = 0;
      for (std::size_t i = 0; i < fresh.size(); ++i)
        multiple += line.linear[i] * inverse.matrix[i][k];
      if (multiple != 0) sum += multiple * fresh[k];
    }
    return sum;
  };
  std::vector<Expr> made;
  for (const Node& node : tape) {
    const auto id = static_cast<NodeId>(made.size());
    made.push_back(algebra.degree(id) == 1 ? rewritten(id)
                                           : remake(node, *fresh[0].recorder(), made));
  }
  return made.back() - inverse.log_determinant;
}

std::optional<Substitution> substitute(const Problem& problem, const Tape& tape) {
  const unsigned size = problem.size();
  const auto is_bounded = [&](unsigned i) {
    const Domain ends = problem.variables[i].domain;
    return ends.low > -kInfinity || ends.high < kInfinity;
  };
  // The density bends at each end of a domain too.
  std::vector<Vector> bounded;
  for (unsigned i = 0; i < size; ++i) {
    if (is_bounded(i)) bounded.emplace_back()[i] = 1;
  }
  const auto forms = bending_forms(tape, size, bounded);
  const auto inverse = forms ? invert(*forms, size) : std::nullopt;
  if (!inverse) return {};

  Recorder recorder;
  std::vector<Expr> fresh;
  Substitution result;
  for (unsigned k = 0; k < size; ++k) {
    fresh.push_back(Expr::variable(recorder, static_cast<int>(k)));
    const Vector& form = (*forms)[k];
    const auto own = static_cast<unsigned>(std::find(form.begin(), form.end(), 1) - form.begin());
    result.problem.variables.push_back(k < bounded.size()
                                           ? problem.variables[own]
                                           : Variable{spell_form(form, problem.variables)});
  }
  const auto originals = solve(*forms, fresh);
  if (!originals) return {};
  for (const Expr& one : *originals) result.originals.push_back(recorder.tape(one.id_in(recorder)));
  result.problem.log_density =
      recorder.tape(in_forms(tape, *forms, *inverse, fresh).id_in(recorder));
  return result;
}

}  // namespace

std::optional<Substitution> linear_forms(const Problem& problem) {
  if (auto found = substitute(problem, problem.log_density)) return found;
  // Any number of squares comes down to one for each variable.
  return substitute(problem, complete_squares(problem.log_density, Squares::kAll));
}

}  // namespace drape
