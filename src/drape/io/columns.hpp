#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace drape {

/// Some rows of some columns of a file. Every value is finite.
struct Columns {
  /// From the header; empty strings if there is none.
  std::vector<std::string> names;
  /// By column, then by row.
  std::vector<std::vector<double>> values;
  /// Each row's line in a text file, from 1, or its index in an array, from 0.
  std::vector<std::uint64_t> lines;

  std::size_t rows() const { return lines.size(); }
};

/// All the numbers of a file, in C order.
struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;

  /// For messages: "grid.npy, entry [3, 0] (counting from 0)".
  std::string place(const std::string& path, std::size_t index) const;
};

/// What "1,5" on every line means, where no header tells.
enum class Commas : std::uint8_t {
  /// It is refused.
  kUnknown,
  /// Two columns, as one would be of no use.
  kSeparate,
  /// Two columns if the first can be keys, and the second whole numbers; else it is refused.
  kSeparateKeys,
};

/// FILE or FILE:COLUMN. A file's own name may hold a colon.
struct ColumnSource {
  explicit ColumnSource(const std::string& text);
  bool exists() const;

  std::string path;
  std::optional<std::string> column;
};

/// Reads columns of numbers from text or `.npy`, front to back, in memory that does not grow with
/// the file. Whatever is wrong or ambiguous is a `Refusal` that names the file and the place.
class ColumnReader {
 public:
  static std::unique_ptr<ColumnReader> open(const std::string& path,
                                            Commas commas = Commas::kUnknown);
  ColumnReader(const ColumnReader&) = delete;
  ColumnReader& operator=(const ColumnReader&) = delete;
  virtual ~ColumnReader() = default;

  std::size_t width() const { return width_; }

  /// How many lines of text above the rows, other than comments, were taken for titles and headers.
  std::size_t heading_lines() const { return heading_lines_; }

  bool has_guessed_commas() const { return has_guessed_commas_; }

  /// The column that the header calls `name`. Failing an exact match, case and a unit in brackets
  /// are ignored.
  std::optional<std::size_t> find(std::string_view name) const;

  /// The column with that name, or that number from 1.
  std::size_t pick(std::string_view name_or_number) const;

  /// Each of those; if there are none, every column but those of words alone.
  std::vector<std::size_t> pick_all(const std::vector<std::string>& wanted) const;

  /// For messages: "3 columns (x, y, z)".
  std::string contents() const;

  /// For messages: "flux.csv, line 7" or "flux.npy, row 6".
  virtual std::string place(std::uint64_t line) const = 0;

  /// Replaces `out` with the next `most` rows of the `picked` columns; fewer only at the end of the
  /// file. The other columns may hold anything.
  void read(std::span<const std::size_t> picked, std::size_t most, Columns& out);

  /// Passes over that many rows of the `picked` columns.
  virtual void skip(std::span<const std::size_t> picked, std::uint64_t rows) = 0;

 protected:
  friend Array read_array(const std::string& path, std::size_t most, Commas commas);

  static std::unique_ptr<ColumnReader> open_any(const std::string& path, Commas commas);
  virtual std::size_t dimensions() const { return 2; }
  virtual Array read_array(std::size_t most);

  explicit ColumnReader(std::string path) : path_(std::move(path)) {}

  virtual void append(std::span<const std::size_t> picked, std::size_t most, Columns& out) = 0;
  void require_at_most(std::uint64_t numbers, std::size_t most) const;
  [[noreturn]] void refuse(std::uint64_t line, std::string_view cause) const;

  std::string path_;
  std::size_t width_ = 0;
  std::size_t heading_lines_ = 0;
  bool has_guessed_commas_ = false;
  std::set<std::size_t> word_columns_;
  /// The lines that may name the columns, the likeliest first; each has `width_` names.
  std::vector<std::vector<std::string>> headers_;
};

/// A whole file of any shape. Refuses more than `most` numbers.
Array read_array(const std::string& path, std::size_t most, Commas commas);

/// All the rows of the columns that `wanted` picks by name or number, as in
/// `ColumnReader::pick_all`.
Columns read_columns(const std::string& path, const std::vector<std::string>& wanted = {});

}  // namespace drape
