#include "drape/io/formats.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>
#include <filesystem>

#include "drape/error.hpp"
#include "drape/io/cells.hpp"

namespace drape {
namespace {

template <class Real>
char* write_lines(std::span<const Real> rows, unsigned variables, char* text) {
  for (std::size_t start = 0; start < rows.size(); start += variables) {
    for (const Real number : rows.subspan(start, variables)) {
      text = fmt::format_to(text, FMT_COMPILE("{}"), number);
      *text++ = ',';
    }
    text[-1] = '\n';
  }
  return text;
}

}  // namespace

Format parse_format(std::string_view name) {
  if (name == "npy") return Format::kNpy;
  if (name == "csv") return Format::kCsv;
  if (name == "raw") return Format::kRaw;
  throw Refusal(fmt::format("unknown format '{}'; choose from npy, csv, raw", name));
}

Format format_for(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().native());
  if (path.empty() || path == "-" || extension == ".csv") return Format::kCsv;
  return extension == ".npy" ? Format::kNpy : Format::kRaw;
}

std::string npy_header(std::uint64_t count, unsigned variables, NumberType type) {
  using namespace std::string_view_literals;
  // The magic string, the version, and the length of the text that pads the header to 128 bytes.
  constexpr std::string_view kStart = "\x93NUMPY\x01\x00\x76\x00"sv;
  const std::string shape =
      variables == 1 ? fmt::format("{},", count) : fmt::format("{}, {}", count, variables);
  const std::string text = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
      std::endian::native == std::endian::little ? '<' : '>',
      type == NumberType::kWhole ? 'i' : 'f', type == NumberType::kFloat ? 4 : 8, shape);
  return fmt::format("{}{:117}\n", kStart, text);
}

char* write_csv(std::span<const double> rows, unsigned variables, char* text) {
  return write_lines(rows, variables, text);
}
char* write_csv(std::span<const float> rows, unsigned variables, char* text) {
  return write_lines(rows, variables, text);
}

char* write_csv(std::span<const std::int64_t> rows, unsigned variables, char* text) {
  return write_lines(rows, variables, text);
}

}  // namespace drape
