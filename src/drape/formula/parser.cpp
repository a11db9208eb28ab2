#include "drape/formula/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "drape/base.hpp"
#include "drape/error.hpp"
#include "drape/formula/functions.hpp"
#include "drape/formula/lexer.hpp"

namespace drape {
namespace {

bool is_keyword(std::string_view name) { return name == "and" || name == "or"; }

/// What to write instead of a spelling from another language.
std::string_view advice_for(std::string_view text) {
  static const std::map<std::string_view, std::string_view> kAdvice = {
      {"e", "for Euler's number write exp(1), and exp(u) for e^u"},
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
      {"==", "compare with <, <=, > or >="},
      {"!=", "compare with <, <=, > or >="},
      {"!", "write gamma(u+1) for a factorial"},
      {"[", "group with ( and )"},
      {"{", "group with ( and )"},
      {"np", "write the name alone, without 'np.'"},
      {"math", "write the name alone, without 'math.'"},
      {",", "the decimal mark is a point"},
      {"\u2212", "write the ASCII minus sign, -"}};
  const auto found = kAdvice.find(text);
  return found == kAdvice.end() ? "" : found->second;
}

class Parser {
 public:
  Parser(std::string_view text, Names names, Recorder& recorder)
      : lexer_(text), names_(std::move(names)), recorder_(recorder) {
    if (text.size() > kMaxFormulaBytes) {
      throw Refusal(fmt::format("the formula is {} bytes long; the limit is {}", text.size(),
                                kMaxFormulaBytes));
    }
    if (lexer_.peek().kind == Token::Kind::kEnd) throw Refusal("the formula is empty");
  }

  Expr formula() {
    while (starts_step()) step();
    const Expr result = disjunction();
    lexer_.take_if(";");
    expect_end();
    return result;
  }

  Call constant_call() {
    const Token name = lexer_.take();
    if (name.kind != Token::Kind::kName) lexer_.refuse(name, "expected a name, as in normal(0,1)");
    Call call{std::string(name.text), {}};
    if (lexer_.peek().text == "(") {
      for (const Expr& argument : arguments()) {
        call.arguments.push_back(argument.constant().value_or(kNaN));
      }
    }
    expect_end();
    return call;
  }

 private:
  bool starts_step() const {
    Lexer ahead = lexer_;
    return ahead.take().kind == Token::Kind::kName && ahead.peek().text == "=";
  }

  void step() {
    const Token name = lexer_.take();
    if (names_.contains(name.text) || is_keyword(name.text)) {
      lexer_.refuse(name, fmt::format("'{}' already has a meaning", name.text), "use another name");
    }
    lexer_.take();
    const Expr value = disjunction();
    if (!lexer_.take_if(";") || lexer_.peek().kind == Token::Kind::kEnd) {
      lexer_.refuse(lexer_.peek(), "a named step needs ';' and then the density",
                    "as in: t = x^2; exp(-t)");
    }
    names_.emplace(name.text, value);
  }

  Expr disjunction() {
    Expr result = conjunction();
    while (lexer_.take_if("or")) result = result || conjunction();
    return result;
  }

  Expr conjunction() {
    Expr result = comparison();
    while (lexer_.take_if("and")) result = result && comparison();
    return result;
  }

  /// A chain reads as on paper: `0 < x < 1` is `0 < x and x < 1`.
  Expr comparison() {
    Expr left = sum();
    std::optional<Expr> result;
    for (auto sign = lexer_.peek().text; sign == "<" || sign == "<=" || sign == ">" || sign == ">=";
         sign = lexer_.peek().text) {
      lexer_.take();
      const Expr right = sum();
      const Op op = sign.size() == 1 ? Op::kLess : Op::kLessEqual;
      const Expr link = sign[0] == '<' ? apply(op, left, right) : apply(op, right, left);
      result = result ? *result && link : link;
      left = right;
    }
    return result.value_or(left);
  }

  Expr sum() {
    Expr result = product();
    while (lexer_.peek().text == "+" || lexer_.peek().text == "-") {
      const Op op = lexer_.take().text == "+" ? Op::kAdd : Op::kSub;
      result = apply(op, result, product());
    }
    return result;
  }

  Expr product() {
    Expr result = signed_power();
    while (lexer_.peek().text == "*" || lexer_.peek().text == "/") {
      const Op op = lexer_.take().text == "*" ? Op::kMul : Op::kDiv;
      result = apply(op, result, signed_power());
    }
    return result;
  }

  Expr signed_power() {
    if (++depth_ > kMaxFormulaNesting) {
      lexer_.refuse(
          lexer_.peek(),
          fmt::format("the formula nests deeper than the limit of {}", kMaxFormulaNesting),
          "name inner parts as steps: t = ...; ...");
    }
    Expr result;
    if (lexer_.take_if("-")) {
      result = -signed_power();
    } else if (lexer_.take_if("+")) {
      result = signed_power();
    } else {
      result = atom();
      if (lexer_.take_if("^") || lexer_.take_if("**")) result = pow(result, signed_power());
    }
    --depth_;
    return {recorder_, result.id_in(recorder_)};
  }

  Expr atom() {
    const Token token = lexer_.take();
    if (token.kind == Token::Kind::kNumber) return number(token);
    if (token.kind == Token::Kind::kName && !is_keyword(token.text)) {
      return lexer_.peek().text == "(" ? call(token) : named(token);
    }
    if (token.kind == Token::Kind::kEnd) {
      lexer_.refuse(token, "the formula ends too soon", "expected a number, a name or '('");
    }
    if (token.text != "(") unexpected(token, "expected a number, a name or '('");
    const Expr inner = disjunction();
    close(token);
    return inner;
  }

  Expr number(const Token& token) {
    const auto read = [&](std::string_view text) -> std::optional<Expr> {
      double value = 0;
      if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return {};
      return Expr::constant(recorder_, value);
    };
    if (const auto value = read(token.text)) return *value;
    // Beyond the range of doubles, such as 1e-400: keep it as a product.
    if (const std::size_t mark = token.text.find_first_of("eE"); mark != std::string_view::npos) {
      const auto digits = read(token.text.substr(0, mark));
      const auto power = read(token.text.substr(mark + (token.text[mark + 1] == '+' ? 2 : 1)));
      if (digits && power) return *digits * pow(10, *power);
    }
    lexer_.refuse(token, "this number has too many digits", "write it with an exponent");
  }

  Expr named(const Token& name) const {
    if (const auto found = names_.find(name.text); found != names_.end()) return found->second;
    if (find_function(name.text) != nullptr) {
      lexer_.refuse(
          name, fmt::format("'{}' is a function", name.text),
          fmt::format("write {0}(...), or give it a value with --set {0}=...", name.text));
    }
    const std::string_view advice = advice_for(name.text);
    lexer_.refuse(name, fmt::format("unknown name '{}'", name.text),
                  advice.empty() ? ways_to_define(name.text) : std::string(advice));
  }

  std::string ways_to_define(std::string_view name) const {
    std::string ways = fmt::format("give it a value with --set {}=...", name);
    const auto varies = [](const auto& entry) { return !entry.second.constant(); };
    if (std::any_of(names_.begin(), names_.end(), varies)) {
      ways += fmt::format(", or sample it with --domain {}=LOW:HIGH", name);
    }
    return ways;
  }

  Expr call(const Token& name) {
    const NamedFunction* function = find_function(name.text);
    if (function == nullptr) {
      lexer_.refuse(name, fmt::format("unknown function '{}'", name.text),
                    names_.contains(name.text) ? "to multiply, write * before the parenthesis"
                                               : advice_for(name.text));
    }
    std::vector<Expr> given = arguments();
    const std::size_t least = function->required;
    const std::size_t most = least + function->defaults.size();
    if (given.size() < least || given.size() > most) {
      const std::string range = most > least ? fmt::format("{} to ", least) : "";
      lexer_.refuse(name, fmt::format("{} takes {}{} argument{}, not {}", name.text, range, most,
                                      most == 1 ? "" : "s", given.size()));
    }
    while (given.size() < most) given.emplace_back(function->defaults[given.size() - least]);
    return function->call(given);
  }

  std::vector<Expr> arguments() {
    const Token open = lexer_.take();
    std::vector<Expr> given;
    if (lexer_.take_if(")")) return given;
    do {
      if (starts_step()) {
        lexer_.refuse(lexer_.peek(), "arguments go by position", "leave out the name and '='");
      }
      given.push_back(disjunction());
    } while (lexer_.take_if(","));
    close(open);
    return given;
  }

  void close(const Token& open) {
    if (lexer_.take_if(")")) return;
    if (lexer_.peek().kind == Token::Kind::kEnd) {
      lexer_.refuse(open, "this parenthesis is never closed", "add the missing ')'");
    }
    unexpected_after_value();
  }

  void expect_end() const {
    if (lexer_.peek().text == ")") lexer_.refuse(lexer_.peek(), "this ')' closes no parenthesis");
    if (lexer_.peek().kind != Token::Kind::kEnd) unexpected_after_value();
  }

  [[noreturn]] void unexpected_after_value() const {
    const Token& token = lexer_.peek();
    if (token.kind != Token::Kind::kSymbol || token.text == "(") {
      lexer_.refuse(token, "an operator is missing", "to multiply, write * before this");
    }
    unexpected(token, "expected an operator");
  }

  [[noreturn]] void unexpected(const Token& token, std::string_view expected) const {
    const std::string_view advice = advice_for(token.text);
    const bool printable = static_cast<unsigned char>(token.text[0]) >= ' ';
    lexer_.refuse(
        token, printable ? fmt::format("unexpected '{}'", token.text) : "unexpected control code",
        advice.empty() ? expected : advice);
  }

  Lexer lexer_;
  Names names_;
  Recorder& recorder_;
  int depth_ = 0;
};

}  // namespace

void require_name(std::string_view name) {
  if (!is_name(name)) {
    throw Refusal(
        fmt::format("'{}' is not a name: use a letter, then letters, digits or '_'", name));
  }
  if (is_keyword(name) || name == "pi" || name == "inf") {
    throw Refusal(fmt::format("'{}' already has a meaning; use another name", name));
  }
}

Names names_of(const Constants& constants, Recorder& recorder) {
  Names names{{"pi", Expr::constant(recorder, kPi)}, {"inf", Expr::constant(recorder, kInfinity)}};
  for (const auto& [name, value] : constants) {
    require_name(name);
    names[name] = Expr::constant(recorder, value);
  }
  return names;
}

Expr parse(std::string_view text, Names names, Recorder& recorder) {
  return Parser(text, std::move(names), recorder).formula();
}

Call parse_call(std::string_view text, const Constants& constants) {
  Recorder recorder;
  return Parser(text, names_of(constants, recorder), recorder).constant_call();
}

}  // namespace drape
