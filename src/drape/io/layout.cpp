#include "drape/io/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "drape/error.hpp"
#include "drape/io/cells.hpp"

namespace drape {
namespace {

using Cells = std::vector<std::string>;

bool is_value(const std::string& cell) { return read_number(cell) || marks_missing(cell); }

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
    // A whole row has a value in every column that mostly holds values.
    const auto whole = std::find_if(rows.begin(), rows.end(), [&](std::size_t row) {
      for (std::size_t c = 0; c < width; ++c) {
        if (2 * values[c] >= rows.size() && !is_value(cells[row][c])) return false;
      }
      return true;
    });
    first_row = whole == rows.end() ? rows.front() : *whole;
    // Separators at the ends of the lines make no column.
    for (const Cells& line : cells) {
      for (std::size_t c = used_width; line.size() == width && c < width; ++c) {
        if (!line[c].empty()) used_width = c + 1;
      }
    }
  }

  /// Whether the line could name the columns.
  bool is_header(std::size_t line) const {
    const Cells& names = cells[line];
    if (names.size() < used_width || names.size() > width) return false;
    if (used_width == 1 && (names[0].empty() || has_number_among_words(names[0]))) return false;
    // An unnamed index, then columns numbered from 0, as pandas writes them.
    bool is_numbered = names.size() > 1 && names[0].empty();
    for (std::size_t c = 1; c < names.size(); ++c) is_numbered &= names[c] == std::to_string(c - 1);
    return is_numbered || (std::none_of(names.begin(), names.end(), is_value) &&
                           !std::all_of(names.begin(), names.end(), starts_like_number));
  }

  char separator;
  std::vector<Cells> cells;
  /// How much like rows the lines of the best width are, summed.
  double score = 0;
  std::size_t width = 0;
  std::size_t used_width = 0;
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
  return starts_like_number(cells.front()) ||
         (fits && std::any_of(cells.begin(), cells.end(), has_number_among_words));
}

bool holds_words(const Cut& cut, std::span<const Line> lines, std::size_t column) {
  bool is_filled = false;
  for (std::size_t i = cut.first_row; i < lines.size(); ++i) {
    if (lines[i].is_comment || column >= cut.cells[i].size()) continue;
    const std::string& cell = cut.cells[i][column];
    if (is_value(cell) || cell.find_first_of("0123456789") != std::string::npos) return false;
    is_filled = is_filled || !cell.empty();
  }
  return is_filled;
}

}  // namespace

std::string place_in_text(const std::string& path, std::uint64_t line) {
  return fmt::format("{}, line {}", path, line);
}

Layout find_layout(const std::string& path, std::span<const Line> lines, Commas commas) {
  const Cut cut = best_cut(path, lines, commas);
  Layout layout{.separator = cut.separator,
                .width = cut.used_width,
                .first_row = cut.first_row,
                .has_guessed_commas = cut.is_guess};
  for (std::size_t i = cut.first_row; i-- > 0;) {
    if (lines[i].is_comment) continue;
    if (cut.is_header(i)) {
      layout.headers.push_back(cut.cells[i]);
    } else if (may_be_row(cut, i, !layout.headers.empty())) {
      refuse(path, lines[i],
             "is neither a header nor a whole row of numbers like those below.\nMend it, or start "
             "it with # if it is not a row.");
    }
  }
  // NumPy and gnuplot put the header in a comment.
  if (layout.headers.empty() && cut.first_row > 0 && cut.is_header(cut.first_row - 1)) {
    layout.headers.push_back(cut.cells[cut.first_row - 1]);
  }
  for (Cells& names : layout.headers) names.resize(layout.width);
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (holds_words(cut, lines, column)) layout.word_columns.insert(column);
  }
  return layout;
}

}  // namespace drape
