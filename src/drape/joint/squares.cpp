#include <algorithm>

#include "drape/joint/structure.hpp"

namespace drape {
namespace {

/// The form as a sum of squares of one sign, if it is definite in the variables that it bends in.
/// Nothing either if that cancels more than `most_loss` to 1.
std::optional<Expr> as_squares(const Quadratic& form, double most_loss, Recorder& recorder) {
  std::vector<unsigned> bent;
  Expr total = form.constant;
  for (unsigned i = 0; i < kMaxVariables; ++i) {
    if (form.square[i] != Vector{}) {
      bent.push_back(i);
    } else if (form.linear[i] != 0) {
      total += form.linear[i] * Expr::variable(recorder, static_cast<int>(i));
    }
  }
  if (bent.empty()) return {};
  const auto size = static_cast<unsigned>(bent.size());
  const double sign = form.square[bent[0]][bent[0]] > 0 ? 1 : -1;
  Matrix matrix{};
  for (unsigned i = 0; i < size; ++i) {
    for (unsigned j = 0; j < size; ++j) matrix[i][j] = sign * form.square[bent[i]][bent[j]];
  }
  const auto lower = cholesky(matrix, size);
  if (!lower) return {};
  // x.Ax + b.x = |Lᵀx + h|² - |h|², where L h = b / 2.
  Vector shifts{};
  Expr squares = 0;
  for (unsigned i = 0; i < size; ++i) {
    double rest = sign * form.linear[bent[i]] / 2;
    for (unsigned k = 0; k < i; ++k) rest -= (*lower)[i][k] * shifts[k];
    shifts[i] = rest / (*lower)[i][i];
    if (shifts[i] * shifts[i] > most_loss ||
        matrix[i][i] / (*lower)[i][i] > most_loss * (*lower)[i][i])
      return {};
    total -= sign * shifts[i] * shifts[i];
    Expr row = shifts[i];
    for (unsigned j = i; j < size; ++j) {
      if ((*lower)[j][i] != 0)
        row += (*lower)[j][i] * Expr::variable(recorder, static_cast<int>(bent[j]));
    }
    squares += pow(row, 2);
  }
  return total + sign * squares;
}

}  // namespace

Tape complete_squares(const Tape& tape, Squares which) {
  const Algebra algebra(tape);
  std::vector<bool> ends_sum(tape.size());
  ends_sum.back() = true;
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (algebra.is_linear_step(id)) continue;
    for (int i = 0; i < arity(tape[id].op); ++i) ends_sum[tape[id].operands[i]] = true;
  }
  Recorder recorder;
  std::vector<Expr> made;
  const auto rewritten = [&](NodeId id) -> std::optional<Expr> {
    if (!ends_sum[id] || !algebra.is_linear_step(id)) return {};
    const std::vector<Summand> terms = algebra.summands(id);
    const auto is_cross_term = [&](const Summand& term) {
      return algebra.degree(term.node) == 2 && tape[term.node].op == Op::kMul;
    };
    const auto has_square = [&](double sign) {
      return std::any_of(terms.begin(), terms.end(), [&](const Summand& term) {
        return algebra.degree(term.node) == 2 && sign * term.factor > 0;
      });
    };
    const bool squares_cancel = has_square(1) && has_square(-1);
    const bool is_tangled =
        squares_cancel || std::any_of(terms.begin(), terms.end(), is_cross_term);
    if (!is_tangled && which == Squares::kTangled) return {};
    Quadratic form;
    Expr rest = 0;
    for (const auto& [node, factor] : terms) {
      if (algebra.degree(node) <= 2) {
        form.add(algebra.quadratic(node), factor);
      } else {
        rest += factor * made[node];
      }
    }
    // A tangled form cancels as much as it is typed.
    const auto squares = as_squares(form, is_tangled ? kInfinity : 1e5, recorder);
    return squares ? std::optional(*squares + rest) : std::nullopt;
  };
  for (const Node& node : tape) {
    const auto better = rewritten(static_cast<NodeId>(made.size()));
    made.push_back(better.value_or(copy_node(node, recorder, made)));
  }
  return recorder.tape(made.back().id_in(recorder));
}

}  // namespace drape
