#include "drape/io/table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "drape/error.hpp"
#include "drape/formula/formula.hpp"
#include "drape/io/cells.hpp"
#include "drape/io/columns.hpp"
#include "drape/row_checks.hpp"
#include "drape/weights.hpp"

namespace drape {
namespace {

/// Runs `make`, and puts the file into any refusal. `place(row)` names one of its rows.
template <class Place, class Make>
auto naming(const std::string& path, Place place, Make make) {
  try {
    return make();
  } catch (const RowRefusal& refusal) {
    throw Refusal(fmt::format("{}: {}", place(refusal.row()), refusal.cause()));
  } catch (const Refusal& refusal) {
    throw Refusal(fmt::format("{}: {}", path, refusal.what()));
  }
}

/// A test of whether a header has one of `parts` in it.
auto has_any(std::vector<std::string_view> parts) {
  return [parts = std::move(parts)](const std::string& header) {
    return std::ranges::any_of(parts, [text = lower_case(header)](auto part) {
      return text.find(part) != std::string::npos;
    });
  };
}

/// The rows of some columns, with the reader that knows their places.
struct Rows : Columns {
  /// From `fewest` to `fewest` + 1 columns are `wanted`, for the reason that `use` gives.
  Rows(const std::string& file, const std::vector<std::string>& wanted, Commas commas,
       std::size_t fewest, std::size_t most_rows, std::string_view use)
      : path(file),
        reader(ColumnReader::open(file, {commas, wanted})),
        picked(reader->pick_all(wanted, fewest)) {
    if (picked.size() < fewest || picked.size() > fewest + 1) {
      const std::string found = wanted.empty() ? "it has " + reader->contents()
                                               : fmt::format("--columns gives {}", wanted.size());
      throw Refusal(fmt::format("{}: {}, but {}", path, found, use));
    }
    reader->read(picked, most_rows + 1, *this);
    if (rows() > most_rows)
      throw Refusal(fmt::format("{} has more rows than the limit of {}", path, most_rows));
    if (wanted.empty()) require_density_last();
  }

  void require_density_last() const {
    if (reader->is_headed(picked.back(), names_weights)) return;
    for (std::size_t column = 0; column < reader->width(); ++column) {
      if (!reader->is_headed(column, names_weights)) continue;
      throw Refusal(fmt::format(
          "{}: of its {}, column {} would be read as the density, but column {} is named like "
          "it.\nGive their order with --columns, the density or weight last.",
          path, reader->contents(), picked.back() + 1, column + 1));
    }
  }

  /// A curve with a third column can have just the numbers of bins, so a header must say which it
  /// is.
  void require_named_edges() const {
    if (!reader->has_header() ||
        (reader->is_headed(picked[0], has_any({"lo", "min", "left", "from", "start", "begin"})) &&
         reader->is_headed(picked[1], has_any({"hi", "max", "right", "to", "end", "stop", "up"}))))
      return;
    throw Refusal(fmt::format(
        "it has {}, which may be bins (low, high, value) or a curve and something else.\nFor bins, "
        "say --as histogram or --as counts; for a curve, pick its two with --columns.",
        reader->contents()));
  }

  template <class Make>
  auto checked(Make make) const {
    return naming(
        path, [&](std::size_t row) { return reader->place(lines[row]); }, make);
  }

  std::string path;
  std::unique_ptr<ColumnReader> reader;
  std::vector<std::size_t> picked;
};

std::optional<Bins> bins_of(const TableFile& file) {
  if (file.meaning == Meaning::kDensity)
    throw Refusal("three columns are bins; for a curve, pick its two with --columns");
  if (file.interpolation.value_or(Interpolation::kStep) != Interpolation::kStep)
    throw Refusal("a bin is flat, so --interpolate does not apply");
  if (file.is_log && file.meaning == Meaning::kCounts)
    throw Refusal("--log takes the logs of heights, not of counts; subtract the log of each width");
  if (!file.meaning) return {};
  return file.meaning == Meaning::kCounts ? Bins::kCounts : Bins::kHeights;
}

bool is_binned(const TableFile& file) {
  return file.meaning.value_or(Meaning::kDensity) != Meaning::kDensity;
}

void require_no_gaps(const std::vector<double>& lows, const std::vector<double>& highs) {
  const Table covered = Table::bins(lows, highs, std::vector(lows.size(), 1.0), Bins::kHeights);
  for (std::size_t row = 0; row < highs.size(); ++row) {
    if (highs[row] == covered.support().high || covered(highs[row]) > 0) continue;
    throw RowRefusal(row, "a gap follows this bin; with --log, fill it with a bin of a low value");
  }
}

Table from_bins(const TableFile& file, const std::vector<std::vector<double>>& columns) {
  try {
    if (file.is_log) require_no_gaps(columns[0], columns[1]);
    return Table::bins(columns[0], columns[1], columns[2], bins_of(file));
  } catch (const RowRefusal& refusal) {
    if (file.meaning) throw;
    throw RowRefusal(refusal.row(), refusal.cause() +
                                        ".\nThree columns are bins (low, high, value); for a "
                                        "curve, pick its two with --columns.");
  }
}

Table from_rows(const TableFile& file) {
  Rows rows(file.path, file.columns, Commas::kSeparate, 2, kMaxCurvePoints,
            "a table needs two (x, y) or three (low, high, value).\nPick them with --columns A,B. "
            "For a grid, give each of its axes with --axis.");
  std::vector<std::vector<double>>& columns = rows.values;
  return rows.checked([&] {
    if (columns.size() == 3 && file.columns.empty() && !file.meaning) rows.require_named_edges();
    if (file.refuses_negatives) require_not_negative(columns.back(), "the value");
    if (columns.size() == 3) return from_bins(file, columns);
    if (is_binned(file)) {
      throw Refusal(
          "bins need three columns: low, high, value.\nIf x holds the low edges of bins, and then "
          "the last high edge, read their heights with --interpolate step.");
    }
    return Table(std::move(columns[0]), std::move(columns[1]),
                 file.interpolation.value_or(Interpolation::kLinear));
  });
}

/// The ends in LOW:HIGH, unless the text is a file's name.
std::optional<Domain> ends_in(const std::string& source) {
  const std::size_t colon = source.find(':');
  if (colon == std::string::npos || ColumnSource(source).exists()) return {};
  try {
    return Domain{evaluate_constant(source.substr(0, colon)),
                  evaluate_constant(source.substr(colon + 1))};
  } catch (const Refusal&) {
    return {};
  }
}

std::vector<double> read_axis(const std::string& source, std::size_t points) {
  if (const auto ends = ends_in(source)) {
    if (!std::isfinite(ends->high - ends->low))
      throw Refusal(fmt::format("--axis {} needs finite ends", source));
    std::vector<double> axis(points);
    for (std::size_t i = 0; i < points; ++i)
      axis[i] = std::lerp(ends->low, ends->high,
                          static_cast<double>(i) / static_cast<double>(points - 1));
    return axis;
  }
  const ColumnSource named(source);
  Columns read = read_columns(
      named.path, named.column ? std::vector{*named.column} : std::vector<std::string>());
  if (read.values.size() > 1) {
    throw Refusal(fmt::format("{0} has {1} columns; pick that of the axis, as in --axis {0}:1",
                              named.path, read.values.size()));
  }
  return std::move(read.values[0]);
}

Table from_grid(const TableFile& file) {
  if (!file.columns.empty()) throw Refusal("--columns does not apply to a grid, which has --axis");
  Array array = read_array(file.path, kMaxGridValues,
                           file.axes.size() > 1 ? Commas::kSeparate : Commas::kUnknown);
  if (array.shape.size() != file.axes.size()) {
    throw Refusal(fmt::format("{} has the shape ({}), so it needs {} of --axis, not {}", file.path,
                              fmt::join(array.shape, ", "), array.shape.size(), file.axes.size()));
  }
  const std::size_t extra = is_binned(file) ? 1 : 0;
  std::vector<std::vector<double>> axes;
  for (const std::size_t length : array.shape) {
    const std::string& source = file.axes[axes.size()];
    const std::size_t points = axes.emplace_back(read_axis(source, length + extra)).size();
    if (points == length + extra) continue;
    throw Refusal(fmt::format(
        "{} has {} values along axis {}, but {} has {} points.\nA density has a point for each "
        "value. Bins have one edge more, and need --as histogram or --as counts.",
        file.path, length, axes.size(), source, points));
  }
  const auto place = [&](std::size_t index) { return array.place(file.path, index); };
  if (file.refuses_negatives)
    naming(file.path, place, [&] { require_not_negative(array.values, "the value"); });
  // What is left to refuse is in the axes, and the cause says which.
  return naming(
      file.path, [&](std::size_t) { return file.path; },
      [&] {
        if (is_binned(file))
          return Table::grid_histogram(std::move(axes), std::move(array.values), *bins_of(file));
        return Table::grid(std::move(axes), std::move(array.values),
                           file.interpolation.value_or(Interpolation::kLinear));
      });
}

}  // namespace

Meaning parse_meaning(std::string_view name) {
  if (name == "density") return Meaning::kDensity;
  if (name == "histogram") return Meaning::kHistogram;
  if (name == "counts") return Meaning::kCounts;
  throw Refusal(fmt::format("unknown meaning '{}'; choose from density, histogram, counts", name));
}

Table read_table(const TableFile& file) {
  return file.axes.empty() ? from_rows(file) : from_grid(file);
}

WeightList read_weights(const std::string& path, const std::vector<std::string>& columns) {
  Rows rows(path, columns, columns.size() == 2 ? Commas::kSeparate : Commas::kSeparateKeys, 1,
            kMaxWeights, "weights need one, or two (value, weight).\nPick them with --columns.");
  rows.checked([&] { require_not_negative(rows.values.back(), "the weight"); });
  WeightList list{std::move(rows.values.back()), {}, {}};
  if (rows.values.size() == 2) {
    rows.reader->require_exact_integers(rows.picked.front());
    list.values = std::move(rows.values.front());
  } else {
    rows.reader->require_no_blank_above(rows.lines.back());
  }
  if (rows.reader->has_guessed_commas()) {
    list.notes = fmt::format(
        "the commas of {} were read as value,weight; for decimal commas, add a header line\n",
        path);
  }
  return list;
}

}  // namespace drape
