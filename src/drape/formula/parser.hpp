#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "drape/formula/formula.hpp"

namespace drape {

using Names = std::map<std::string, Expr, std::less<>>;

/// `pi`, `inf` and the user's constants.
Names names_of(const Constants& constants, Recorder& recorder);

/// Refuses a name that a formula could not spell, or that already has a meaning.
void require_name(std::string_view name);

Expr parse(std::string_view text, Names names, Recorder& recorder, const Tables& tables = {});

/// Text such as "normal(0, 2*pi)": a name with constant arguments.
struct Call {
  std::string name;
  std::vector<double> arguments;
};
Call parse_call(std::string_view text, const Constants& constants);

}  // namespace drape
