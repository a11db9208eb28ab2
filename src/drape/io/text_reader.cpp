#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "drape/envelope/discrete.hpp"
#include "drape/error.hpp"
#include "drape/io/cells.hpp"
#include "drape/io/layout.hpp"
#include "drape/io/readers.hpp"

namespace drape {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t kLongestLine = 1U << 18U;
/// How much of the file decides its layout.
constexpr std::size_t kOpeningLines = 500;
constexpr std::size_t kOpeningBytes = 1U << 18U;

/// Whether the comma or point of a number may group thousands, as in 12,345.
bool may_group_thousands(std::string_view cell) {
  cell.remove_prefix(cell.find_first_of("0123456789,."));
  const std::size_t mark = cell.find_first_of(",.");
  return mark >= 1 && mark <= 3 && cell[0] != '0' && cell.size() == mark + 4 &&
         cell.find_first_not_of("0123456789,.") == std::string_view::npos;
}

/// Cuts off a comment at the end of the line, or marks the whole line as one.
void mark_comment(Line& line) {
  const std::string_view text = trimmed(line.text);
  line.is_comment = text.starts_with('#') || text.starts_with('%') || text.starts_with('!') ||
                    text.starts_with("//");
  // A spreadsheet's errors start with # too, and are rows.
  if (line.is_comment && marks_missing(text.substr(0, text.find_first_of(",;\t| ")))) {
    line.is_comment = false;
  } else if (line.is_comment) {
    line.text = std::string(text.substr(std::min(text.find_first_not_of("#%!/"), text.size())));
  } else if (const std::size_t at = line.text.find('#'); at != std::string::npos && at > 0) {
    const bool stands_apart = std::isblank(static_cast<unsigned char>(line.text[at - 1])) != 0 &&
                              line.text[at + 1] == ' ';
    if (stands_apart && line.text.find('"', at) == std::string::npos) line.text.resize(at);
  }
}

class TextReader final : public ColumnReader {
 public:
  TextReader(const std::string& path, std::ifstream file, const Hints& hints)
      : ColumnReader(path), file_(std::move(file)) {
    std::size_t bytes = 0;
    while (opening_.size() < kOpeningLines && bytes < kOpeningBytes && read_line()) {
      // Only the last comment of a run can be a header.
      if (line_.is_comment && !opening_.empty() && opening_.back().is_comment) opening_.pop_back();
      opening_.push_back(line_);
      bytes += line_.is_comment ? 0 : line_.text.size();
    }
    Layout layout = find_layout(path, opening_, hints);
    has_numbers_for_names_ = layout.has_numbers_for_names;
    index_ = layout.index;
    has_guessed_commas_ = layout.has_guessed_commas;
    separator_ = layout.separator;
    width_ = layout.width;
    word_columns_ = std::move(layout.word_columns);
    headers_ = std::move(layout.headers);
    for (const auto& [line, is_separated] : std::exchange(opening_blanks_, {})) {
      if (line > layout.last_heading) note_blank(line, is_separated);
    }
    for (; next_ < layout.first_row; ++next_) heading_lines_ += opening_[next_].is_comment ? 0 : 1;
  }

  std::string place(std::uint64_t line) const override { return place_in_text(path_, line); }

  void skip(std::span<const std::size_t> picked, std::uint64_t rows) override {
    // The numbers are read, as they tell which decimal mark the file uses.
    for (; rows > 0 && next_row(); --rows) {
      for (const std::size_t column : picked) number_in(column);
    }
  }

 private:
  /// Reads up to the next LF, CRLF or CR. False at the end of the file.
  bool read_any_line() {
    std::streambuf& bytes = *file_.rdbuf();
    if (bytes.sgetc() == EOF) return false;
    line_.number = ++lines_read_;
    line_.text.clear();
    int c = 0;
    while ((c = bytes.sbumpc()) != EOF && c != '\n' && c != '\r') {
      if (c == 0) {
        refuse(line_.number, "this is binary or UTF-16; save it as CSV in UTF-8, or as .npy");
      }
      if (line_.text.size() == kLongestLine) {
        refuse(line_.number, "the line is too long; put each row on a line of its own");
      }
      line_.text.push_back(static_cast<char>(c));
    }
    // A CRLF that was written in text mode on Windows has two CRs.
    if (c == '\r' && bytes.sgetc() == '\r' && bytes.snextc() != '\n') bytes.sungetc();
    if (c == '\r' && bytes.sgetc() == '\n') bytes.sbumpc();
    if (line_.text.starts_with(kByteOrderMark)) line_.text.erase(0, kByteOrderMark.size());
    return true;
  }

  /// Passes over blank rows, which a spreadsheet writes as bare separators.
  bool read_line() {
    while (read_any_line()) {
      mark_comment(line_);
      if (trimmed(line_.text).find_first_not_of(",;|\t \x1A") != std::string::npos) return true;
      if (!line_.is_comment)
        note_blank(line_.number, line_.text.find_first_of(",;|\t") != std::string::npos);
    }
    return false;
  }

  /// Only in a file of one column is a row of empty cells written with no separator.
  void note_blank(std::uint64_t line, bool is_separated) {
    if (width_ == 0) {
      if (opening_blanks_.size() < kOpeningBytes) opening_blanks_.emplace_back(line, is_separated);
    } else if (!blank_row_ && (is_separated || width_ == 1)) {
      blank_row_ = line;
    }
  }

  bool next_row() {
    const bool is_opening = next_ < opening_.size();
    do {
      if (next_ < opening_.size()) {
        line_ = std::move(opening_[next_++]);
      } else if (!read_line()) {
        return false;
      }
    } while (line_.is_comment);
    if (std::count(line_.text.begin(), line_.text.end(), '"') % 2 != 0) {
      refuse(line_.number, "a quote is not closed on this line");
    }
    split_cells(line_.text, separator_, cells_);
    while (cells_.size() > width_ && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() != width_) {
      refuse(line_.number, fmt::format("'{:.60}' has {} cell{}, but the file has {}", line_.text,
                                       cells_.size(), cells_.size() == 1 ? "" : "s", contents()));
    }
    if (cells_[0].size() <= 6 && lower_case(cells_[0]).starts_with("total")) {
      refuse(line_.number, "this looks like a total, not a row; remove it, or start it with #");
    }
    // The first rows' other columns show the decimal mark too.
    for (std::size_t column = 0; is_opening && column < width_; ++column) {
      const std::string& cell = cells_[column];
      if (!read_number(cell) || cell.find_first_of(",.") == std::string::npos ||
          may_group_thousands(cell))
        continue;
      note_any_comma(cell);
      is_point_decimal_ |= cell.find('.') != std::string::npos;
    }
    return true;
  }

  /// Spreadsheets separate by semicolons just where the comma is the decimal mark.
  bool expects_commas() const { return separator_ == ';' && width_ > 1; }

  void note_any_point(const std::string& cell) {
    if (is_point_decimal_ && point_.number != 0) return;
    if (cell.find('.') == std::string::npos) return;
    if (point_.number == 0) point_ = {line_.number, cell};
    is_point_decimal_ |= !expects_commas() || !may_group_thousands(cell);
  }

  void note_any_comma(const std::string& cell) {
    if (cell.find(',') == std::string::npos) return;
    if (comma_.number == 0) comma_ = {line_.number, cell};
    is_comma_decimal_ |= expects_commas() || !may_group_thousands(cell);
  }

  double number_in(std::size_t column) {
    const std::string& cell = cells_[column];
    const std::optional<double> value = read_number(cell);
    if (!value || !std::isfinite(*value)) refuse(line_.number, not_finite(cell, column));
    // 2^53 has 16 digits.
    if (std::abs(*value) >= kWidestWhole && cell.find_first_not_of("+-0123456789") >= 16)
      long_integers_.try_emplace(column, line_.number);
    note_any_comma(cell);
    note_any_point(cell);
    if (comma_.number != 0 && point_.number != 0) {
      refuse(line_.number,
             fmt::format("'{}' on line {} has a comma, and '{}' on line {} a point.\nUse one "
                         "decimal mark, and no thousands separator.",
                         comma_.text, comma_.number, point_.text, point_.number));
    }
    return *value;
  }

  void append(std::span<const std::size_t> picked, std::size_t most, Columns& out) override {
    while (out.rows() < most && next_row()) {
      for (std::size_t i = 0; i < picked.size(); ++i) out.values[i].push_back(number_in(picked[i]));
      out.lines.push_back(line_.number);
    }
    if (out.rows() == most) return;
    if (point_.number != 0 && !is_point_decimal_) {
      refuse(
          point_.number,
          fmt::format("among semicolons, the point in '{}' may mark decimals or thousands.\nWrite "
                      "decimal commas or separate by commas, and use no thousands separator.",
                      point_.text));
    }
    if (comma_.number != 0 && !is_comma_decimal_) {
      refuse(comma_.number,
             fmt::format("the comma in '{}' may mark decimals or thousands.\nWrite the numbers "
                         "with a decimal point, and no thousands separator.",
                         comma_.text));
    }
  }

  std::ifstream file_;
  std::uint64_t lines_read_ = 0;
  /// The lines that were read to find the layout, and the next of them to use.
  std::vector<Line> opening_;
  std::size_t next_ = 0;
  /// The blank lines among those, kept until the layout is known.
  std::vector<std::pair<std::uint64_t, bool>> opening_blanks_;
  char separator_ = ',';

  Line line_;
  std::vector<std::string> cells_;
  /// The first number seen with each decimal mark.
  Line comma_;
  Line point_;
  bool is_comma_decimal_ = false;
  bool is_point_decimal_ = false;
};

}  // namespace

std::unique_ptr<ColumnReader> open_text(const std::string& path, std::ifstream file,
                                        const Hints& hints) {
  return std::make_unique<TextReader>(path, std::move(file), hints);
}

}  // namespace drape
