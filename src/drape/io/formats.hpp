#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace drape {

enum class Format { kNpy, kCsv, kRaw };
enum class NumberType { kDouble, kFloat, kWhole };

/// From "npy", "csv" or "raw".
Format parse_format(std::string_view name);

/// By the extension of `path`, else raw; CSV for standard output.
Format format_for(const std::string& path);

/// The bytes before `count` samples in a version 1.0 `.npy` file. Several variables make a matrix.
std::string npy_header(std::uint64_t count, unsigned variables, NumberType type);

/// The most characters that one number takes in CSV.
inline constexpr std::size_t kCsvWidth = 25;

/// Writes one line for each row of `variables` numbers, with the fewest digits that read back to
/// the same numbers. Returns the end of the text.
char* write_csv(std::span<const double> rows, unsigned variables, char* text);
char* write_csv(std::span<const float> rows, unsigned variables, char* text);

char* write_csv(std::span<const std::int64_t> rows, unsigned variables, char* text);

}  // namespace drape
