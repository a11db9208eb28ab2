#include "drape/formula/advice.hpp"

#include <map>

namespace drape {

std::string_view advice_for(std::string_view text) {
  static const std::map<std::string_view, std::string_view> kAdvice = {
      {"e", "for Euler's number write exp(1), and exp(u) for e^u"},
      {"i", "for the imaginary unit write 1i, or give it a value with --set i=..."},
      {"real", "write re"},
      {"imag", "write im"},
      {"prod", "write exp(sum(log(...)))"},
      {"ln", "write log"},
      {"arcsin", "write asin"},
      {"arccos", "write acos"},
      {"arctan", "write atan"},
      {"if", "write where(condition, a, b)"},
      {"ifelse", "write where(condition, a, b)"},
      {"?", "write where(condition, a, b)"},
      {"&&", "write 'and'"},
      {"&", "write 'and'"},
      {"||", "write 'or'"},
      {"|", "write abs(u) for |u|, and 'or' between conditions"},
      {"!", "write factorial(u)"},
      {"=", "to test for equality, write =="},
      {"%%", "write %"},
      {"mod", "write a % b"},
      {"comb", "write choose"},
      {"binom", "write choose"},
      {"ceiling", "write ceil"},
      {"[", "group with ( and )"},
      {"{", "group with ( and )"},
      {"np", "write the name alone, without 'np.'"},
      {"math", "write the name alone, without 'math.'"},
      {",", "the decimal mark is a point"},
      {"\u2212", "write the ASCII minus sign, -"}};
  const auto found = kAdvice.find(text);
  return found == kAdvice.end() ? "" : found->second;
}

}  // namespace drape
