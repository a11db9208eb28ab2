#include "drape/io/data_file.hpp"

#include <fmt/format.h>

#include <set>

#include "drape/error.hpp"
#include "drape/formula/lexer.hpp"
#include "drape/io/columns.hpp"

namespace drape {
namespace {

/// Leaves out the names of functions.
std::set<std::string_view> names_in(std::string_view formula) {
  std::set<std::string_view> names;
  for (Lexer lexer(formula); lexer.peek().kind != Token::Kind::kEnd;) {
    const Token token = lexer.take();
    if (token.kind == Token::Kind::kName && lexer.peek().text != "(") names.insert(token.text);
  }
  return names;
}

void add_file(const std::string& path, const std::set<std::string_view>& wanted, Data& data) {
  const auto reader = ColumnReader::open(path, {.names = {wanted.begin(), wanted.end()}});
  std::vector<std::string_view> names;
  std::vector<std::size_t> picked;
  Columns columns;
  for (const std::string_view name : wanted) {
    const auto index = reader->find(name);
    if (!index) continue;
    // `find` ignores case, but in a formula `m` and `M` are two names.
    reader->read(std::span(&*index, 1), 0, columns);
    if (!columns.names[0].starts_with(name)) continue;
    names.push_back(name);
    picked.push_back(*index);
  }
  if (picked.empty()) {
    throw Refusal(fmt::format(
        "the formula uses no column of {}, which has {}.\nA header line names the columns.", path,
        reader->contents()));
  }
  reader->read(picked, kMaxRows + 1, columns);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (data.emplace(names[i], std::move(columns.values[i])).second) continue;
    throw Refusal(fmt::format("{} has a column '{}', and so has an earlier data file; rename one",
                              path, names[i]));
  }
}

}  // namespace

Data read_data(const std::vector<std::string>& paths, std::string_view formula) {
  Data data;
  for (const std::string& path : paths) add_file(path, names_in(formula), data);
  return data;
}

}  // namespace drape
