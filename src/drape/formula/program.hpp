#pragma once

#include <vector>

#include "drape/draw/interpreter.hpp"
#include "drape/formula/expr.hpp"

namespace drape {

/// Instructions that compute a trial's `Value` from variables 0 and 1, and any parameters
/// after them.
class Program {
 public:
  Program() = default;
  Program(Recorder& recorder, const Expr& x, const Expr& ratio);

  const std::vector<Instruction>& instructions() const { return instructions_; }
  ProgramView view() const {
    return {instructions_.data(), static_cast<std::uint32_t>(instructions_.size()), registers_, x_,
            ratio_};
  }

 private:
  /// False if that takes more than kMaxRegisters.
  bool assign_registers(const Tape& order);

  std::vector<Instruction> instructions_;
  std::uint8_t registers_ = 2;
  std::uint8_t x_ = 0;
  std::uint8_t ratio_ = 0;
};

}  // namespace drape
