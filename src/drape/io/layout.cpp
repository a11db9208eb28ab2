#include "drape/io/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "drape/base.hpp"
#include "drape/error.hpp"
#include "drape/io/cells.hpp"

namespace drape {
namespace {

using Cells = std::vector<std::string>;

bool is_number(const std::string& cell) { return read_number(cell).has_value(); }
bool is_value(const std::string& cell) { return is_number(cell) || marks_missing(cell); }

bool starts_like_number(std::string_view cell) {
  // How UTF-8 starts the digits and signs that East Asian keyboards type.
  constexpr std::string_view kFullWidth = "\xEF\xBC";
  cell.remove_prefix(std::min(cell.find_first_not_of("+-.,'$<>~"), cell.size()));
  return cell.find_first_of("0123456789") == 0 || cell.starts_with(kFullWidth);
}

/// As in "about 1.5". With no other column to go by, that may be a row as well as a header.
bool has_number_among_words(const std::string& cell) {
  Cells words;
  split_cells(cell, ' ', words);
  return std::any_of(words.begin(), words.end(), is_value);
}

bool is_bracketed(std::string_view cell) { return cell.starts_with('(') || cell.starts_with('['); }

/// Whether the cell is plainly a unit, even with no other column to go by.
bool is_unit(std::string_view cell) {
  const auto is_symbol = [](std::string_view text) {
    return is_among(text,
                    {"g", "m", "s", "K", "eV", "Hz", "V", "W", "J", "Pa", "mol", "rad", "deg"});
  };
  return is_bracketed(cell) || cell.find_first_of("/^%") != std::string_view::npos ||
         is_symbol(cell) || (cell.find_first_of("pnumckMGT") == 0 && is_symbol(cell.substr(1)));
}

/// From 0 to 1: the share of numbers among the cells that hold anything.
double likeness_to_row(const Cells& cells) {
  double numbers = 0;
  double filled = 0;
  double weight = 1;
  for (const std::string& cell : cells) {
    numbers += read_number(cell) ? 1 : 0;
    filled += cell.empty() ? 0 : 1;
    // These seldom stand inside a cell, so the line was probably cut at the wrong places.
    if (cell.find_first_of(";\t|") != std::string::npos) weight = 0.01;
  }
  return numbers == 0 ? 0 : weight * numbers / filled;
}

/// The lines as one separator cuts them.
struct Cut {
  Cut(std::span<const Line> lines, char mark) : separator(mark), cells(lines.size()) {
    std::map<std::size_t, double> scores;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      split_cells(lines[i].text, separator, cells[i]);
      if (lines[i].is_comment) continue;
      const double total = scores[cells[i].size()] += likeness_to_row(cells[i]);
      if (total <= score) continue;
      score = total;
      width = cells[i].size();
    }
    if (score > 0) find_rows(lines);
  }

  void find_rows(std::span<const Line> lines) {
    std::vector<std::size_t> rows;
    std::vector<std::size_t> values(width);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].is_comment || cells[i].size() != width || likeness_to_row(cells[i]) == 0)
        continue;
      rows.push_back(i);
      for (std::size_t c = 0; c < width; ++c) values[c] += is_value(cells[i][c]) ? 1 : 0;
    }
    for (const std::size_t count : values) has_numbers.push_back(2 * count >= rows.size());
    const auto whole = std::find_if(rows.begin(), rows.end(), [&](std::size_t row) {
      return std::ranges::all_of(cells_over(row, true), is_value);
    });
    first_row = whole == rows.end() ? rows.front() : *whole;
    // Separators at the ends of the lines make no column.
    for (const Cells& line : cells) {
      for (std::size_t c = used_width; line.size() == width && c < width; ++c) {
        if (!line[c].empty()) used_width = c + 1;
      }
    }
  }

  /// The cells of a line in the columns of numbers, or in the others.
  Cells cells_over(std::size_t line, bool numbers) const {
    Cells some;
    for (std::size_t c = 0; c < std::min(cells[line].size(), width); ++c) {
      if (has_numbers[c] == numbers) some.push_back(cells[line][c]);
    }
    return some;
  }

  bool fits(std::size_t line) const {
    return cells[line].size() >= used_width && cells[line].size() <= width;
  }

  /// Whether the line could name the columns, or give their units.
  bool is_header(std::size_t line) const {
    const Cells& names = cells[line];
    if (!fits(line) || (used_width == 1 && has_number_among_words(names[0]))) return false;
    // An unnamed index, then columns numbered from 0, as pandas writes them.
    bool is_numbered = names.size() > 1 && names[0].empty();
    for (std::size_t c = 1; c < names.size(); ++c) is_numbered &= names[c] == std::to_string(c - 1);
    Cells over_numbers = cells_over(line, true);
    std::erase(over_numbers, "");
    return is_numbered || (std::ranges::none_of(names, is_number) &&
                           std::ranges::none_of(over_numbers, marks_missing) &&
                           !std::ranges::all_of(over_numbers, starts_like_number));
  }

  /// Whether the line has what a row would have for its label.
  bool has_label(std::size_t line) const {
    return std::ranges::any_of(cells_over(line, false), [](const std::string& cell) {
      return cell.find_first_not_of("-=_ ") != std::string::npos && !is_bracketed(cell) &&
             !is_among(cell, {"unit", "units"});
    });
  }

  char separator;
  std::vector<Cells> cells;
  /// How much like rows the lines of the best width are, summed.
  double score = 0;
  std::size_t width = 0;
  std::size_t used_width = 0;
  /// By column: whether it mostly holds values.
  std::vector<bool> has_numbers;
  std::size_t first_row = 0;
  bool is_guess = false;
};

[[noreturn]] void refuse(const std::string& path, const Line& line, std::string_view cause) {
  throw Refusal(fmt::format("{}: '{:.60}' {}", place_in_text(path, line.number), line.text, cause));
}

/// True if the rows' first cells all differ, and no second one starts as only a fraction would.
bool has_keys(const Cut& cut, std::span<const Line> lines) {
  std::set<std::string> keys;
  for (std::size_t i = cut.first_row; i < lines.size(); ++i) {
    const Cells& cells = cut.cells[i];
    if (lines[i].is_comment || cells.size() != 2) continue;
    if (!keys.insert(cells[0]).second || (cells[1].size() > 1 && cells[1][0] == '0')) return false;
  }
  return keys.size() > 1;
}

Cut best_cut(const std::string& path, std::span<const Line> lines, Commas meaning) {
  Cut best(lines, ';');
  for (const char separator : {'\t', '|', ',', ' '}) {
    if (Cut cut(lines, separator); cut.score > best.score) best = std::move(cut);
  }
  if (best.score == 0) {
    const auto last = std::find_if(lines.rbegin(), lines.rend(),
                                   [](const Line& line) { return !line.is_comment; });
    if (last == lines.rend()) throw Refusal(fmt::format("{} has no rows", path));
    refuse(path, *last, "is not a row of numbers, and nor is any line above it");
  }
  if (best.width > 1) return best;
  // "1,5" is one number or two. A header tells which, and so does a row without a comma.
  Cut commas(lines, ',');
  if (commas.width != 2) return best;
  if (meaning == Commas::kSeparate) return commas;
  if (const std::size_t above = best.first_row - 1; best.first_row > 0) {
    if (commas.cells[above].size() == 2 && commas.is_header(above)) return commas;
    if (!lines[above].is_comment && lines[above].number + 1 == lines[above + 1].number) return best;
  }
  if (commas.score < best.score) return best;
  commas.is_guess = meaning == Commas::kSeparateKeys && has_keys(commas, lines);
  if (commas.is_guess) return commas;
  refuse(path, lines[commas.first_row],
         "may be two numbers, or one with a decimal comma.\nAdd a header line that names the "
         "columns, such as 'x,y' or 'x'.");
}

/// A title may hold numbers among its words, unless that makes it look like a damaged row.
bool may_be_row(const Cut& cut, std::size_t line, bool is_above_header) {
  Cells cells = cut.cells[line];
  const bool fits = cells.size() == cut.width;
  std::erase(cells, "");
  if (cells.empty()) return !is_above_header;
  if (std::all_of(cells.begin(), cells.end(), is_value)) return true;
  if (is_above_header) return false;
  return starts_like_number(cells.front()) || (fits && cut.has_label(line)) ||
         (fits && std::any_of(cells.begin(), cells.end(), has_number_among_words));
}

/// Whether the line has a name that was asked for. A column's own number is no name.
bool has_wanted_name(const Cut& cut, std::size_t line, const Cells& wanted) {
  const Cells& cells = cut.cells[line];
  if (!cut.fits(line) || std::ranges::all_of(cells, is_value)) return false;
  return std::ranges::any_of(wanted, [&](const std::string& name) {
    return !name.empty() &&
           !(read_number(name).value_or(kInfinity) <= static_cast<double>(cut.width)) &&
           std::ranges::any_of(cells, [&](auto& cell) { return matches_loosely(cell, name); });
  });
}

/// How surely a line names the columns.
enum class Naming : std::uint8_t { kNot, kMaybe, kLikely, kSurely };

Naming naming_of(const Cut& cut, std::size_t line, const Cells& wanted) {
  const Cells& cells = cut.cells[line];
  const auto end =
      cells.begin() + static_cast<std::ptrdiff_t>(std::min(cut.used_width, cells.size()));
  const bool is_title = cut.used_width > 1 && end - cells.begin() > 1 &&
                        std::all_of(cells.begin() + 1, end, std::mem_fn(&std::string::empty));
  if (is_title) return Naming::kNot;
  if (has_wanted_name(cut, line, wanted)) return Naming::kSurely;
  if (!cut.is_header(line)) return Naming::kNot;
  if (std::ranges::any_of(cut.cells_over(line, true), names_weights)) return Naming::kLikely;
  const bool is_phrase =
      trimmed(cells[0].substr(0, cells[0].find_first_of("(["))).find(' ') != std::string::npos;
  return cut.used_width == 1 && is_phrase ? Naming::kNot : Naming::kMaybe;
}

/// Of lines that are equally like it, the header is the first that no blank line parts from the
/// last.
std::optional<std::size_t> find_header(const Cut& cut, std::span<const Line> lines,
                                       const Cells& wanted) {
  const auto gap_above = [&](std::size_t i) { return lines[i].number - lines[i - 1].number; };
  const std::uint64_t spacing = cut.first_row + 1 < lines.size() ? gap_above(cut.first_row + 1) : 1;
  std::optional<std::size_t> header;
  Naming best = Naming::kNot;
  // One with numbers for names may have been taken for the first row.
  for (std::size_t i = 0; i <= cut.first_row; ++i) {
    const Naming naming = lines[i].is_comment ? Naming::kNot : naming_of(cut, i, wanted);
    const bool is_set_off = header && i < cut.first_row && gap_above(i) > spacing;
    if (i == cut.first_row && (naming != Naming::kSurely || best > Naming::kMaybe)) break;
    if (naming < best || (naming == best && !is_set_off)) continue;
    header = i;
    best = naming;
  }
  return header;
}

/// Under the header there may be units, a rule or more names, but nothing with a row's label.
bool may_follow_header(const Cut& cut, std::size_t line) {
  if (naming_of(cut, line, {}) == Naming::kLikely) return true;
  const std::string& first = cut.cells[line][0];
  if (cut.used_width == 1)
    return is_unit(first) || first.find_first_not_of("-=_") == std::string::npos;
  return !cut.has_label(line);
}

/// The lines above the rows that may name the columns. Refuses any that may be a damaged row.
std::vector<Cells> headers_of(const std::string& path, const Cut& cut, std::span<const Line> lines,
                              std::optional<std::size_t> header) {
  std::vector<Cells> headers;
  for (std::size_t i = cut.first_row; i-- > 0;) {
    if (lines[i].is_comment) continue;
    const bool is_names = i == header || cut.is_header(i);
    if ((header && i > *header && !may_follow_header(cut, i)) ||
        (!is_names && may_be_row(cut, i, !headers.empty()))) {
      refuse(path, lines[i],
             "is neither a header nor a whole row of numbers like those below.\nMend it, or start "
             "it with # if it is not a row. If it is the header, pick columns by its names.");
    }
    if (is_names) headers.insert(i == header ? headers.begin() : headers.end(), cut.cells[i]);
  }
  // NumPy and gnuplot put the header in a comment.
  if (headers.empty() && cut.first_row > 0 && cut.is_header(cut.first_row - 1))
    headers.push_back(cut.cells[cut.first_row - 1]);
  for (Cells& names : headers) names.resize(cut.used_width);
  return headers;
}

/// The filled cells of a column's rows.
Cells column_of(const Cut& cut, std::span<const Line> lines, std::size_t column) {
  Cells cells;
  for (std::size_t i = cut.first_row; i < lines.size(); ++i) {
    if (!lines[i].is_comment && column < cut.cells[i].size()) cells.push_back(cut.cells[i][column]);
  }
  std::erase(cells, "");
  return cells;
}

/// A word such as Na may be a label among others. A last column of truths may be meant as weights.
bool holds_words(const Cells& cells, bool is_last) {
  const auto has_digit = [](auto& cell) { return cell.find_first_of("0123456789") != cell.npos; };
  const auto is_datum = [&](const std::string& cell) {
    return is_value(cell) || (is_last && is_among(cell, {"true", "false", "yes", "no", "t", "f"}));
  };
  return std::ranges::none_of(cells, has_digit) && !std::ranges::all_of(cells, is_datum);
}

/// R's write.table quotes a header and row names, and pandas' to_string indents a header. Neither
/// gives the index a cell in it.
void add_index_to_header(Cut& cut, std::span<const Line> lines) {
  if (cut.first_row == 0 || lines[cut.first_row - 1].is_comment) return;
  Cells& names = cut.cells[cut.first_row - 1];
  const std::string& header = lines[cut.first_row - 1].text;
  const std::string& row = lines[cut.first_row].text;
  const bool is_such = header.starts_with('"') ? row.starts_with('"')
                                               : header.starts_with(' ') && row.starts_with("0 ");
  if (is_such && names.size() + 1 == cut.used_width) names.insert(names.begin(), "");
}

/// pandas numbers rows from 0. R numbers them from 1, in quotes; without those, 1, 2, 3 beside one
/// other column may as well be its values.
Index index_in(const Cells& cells, const Line& first_row, std::size_t width) {
  const bool is_from_one = cells[0] == "1" && (first_row.text.starts_with('"') || width > 2);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i + (is_from_one ? 1 : 0))) return Index::kUnknown;
  }
  return Index::kRowNumbers;
}

}  // namespace

std::string place_in_text(const std::string& path, std::uint64_t line) {
  return fmt::format("{}, line {}", path, line);
}

Layout find_layout(const std::string& path, std::span<const Line> lines, const Hints& hints) {
  Cut cut = best_cut(path, lines, hints.commas);
  add_index_to_header(cut, lines);
  const std::optional<std::size_t> header = find_header(cut, lines, hints.names);
  if (header == cut.first_row) {
    const auto below = lines.subspan(cut.first_row + 1);
    const auto row = std::ranges::find(below, false, &Line::is_comment);
    if (row == below.end()) throw Refusal(fmt::format("{} has no rows", path));
    cut.first_row += 1 + (row - below.begin());
  }
  Layout layout{.separator = cut.separator,
                .width = cut.used_width,
                .first_row = cut.first_row,
                .headers = headers_of(path, cut, lines, header),
                .has_guessed_commas = cut.is_guess,
                .has_numbers_for_names = header && !cut.is_header(*header)};
  if (header) {
    layout.last_heading = lines[*header].number;
  } else if (cut.first_row > 0 || layout.width == 1) {
    layout.last_heading = lines[cut.first_row].number - 1;
  }
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (holds_words(column_of(cut, lines, column), column + 1 == layout.width))
      layout.word_columns.insert(column);
  }
  if (header && (cut.cells[*header][0].empty() || cut.cells[*header][0] == "Unnamed: 0")) {
    const Cells cells = column_of(cut, lines, 0);
    if (std::ranges::none_of(cells, is_number)) layout.word_columns.insert(0);
    if (!layout.word_columns.contains(0))
      layout.index = index_in(cells, lines[cut.first_row], layout.width);
  }
  return layout;
}

}  // namespace drape
