#include "drape/formula/formula.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "drape/error.hpp"
#include "drape/formula/parser.hpp"

namespace drape {

Formula::Formula(std::string_view text, const Constants& constants, std::string variable)
    : variable_(std::move(variable)) {
  if (constants.contains(variable_)) {
    throw Refusal(fmt::format("'{}' is the variable, so it cannot also be a constant", variable_));
  }
  Recorder recorder;
  Names names = names_of(constants, recorder);
  require_name(variable_);
  names[variable_] = Expr::variable(recorder, 0);
  keep(recorder, parse(text, std::move(names), recorder));
}

void Formula::keep(Recorder& recorder, const Expr& result) {
  tape_ = recorder.tape(result.id_in(recorder));
  if (tape_.size() > kMaxFormulaOperations) {
    throw Refusal(fmt::format("the formula has {} operations; the limit is {}", tape_.size(),
                              kMaxFormulaOperations));
  }
}

double evaluate_constant(std::string_view text, const Constants& constants) {
  Recorder recorder;
  const auto value = parse(text, names_of(constants, recorder), recorder).constant();
  if (!value) throw Refusal(fmt::format("'{}' lies beyond the range of doubles", text));
  if (std::isnan(*value)) throw Refusal(fmt::format("'{}' is undefined", text));
  return *value;
}

}  // namespace drape
