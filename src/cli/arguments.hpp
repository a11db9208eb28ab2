#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drape/drape.hpp"
#include "drape/io/formats.hpp"

namespace drape::cli {

/// A parameter that each sample takes from a file.
struct GivenOption {
  std::string name;
  /// FILE or FILE:COLUMN.
  std::string source;
  std::optional<Domain> range;
};

/// The options of `drape sample`, checked and converted.
struct SampleOptions {
  std::string formula;
  bool is_log = false;
  std::string variable = "x";
  /// The ends of the domain: formulas, which may use the parameters.
  std::string low = "-inf";
  std::string high = "inf";
  std::vector<GivenOption> given;
  Constants constants;
  std::optional<Proposal> proposal;
  std::optional<double> bound;
  /// May be absent if `given` is not empty.
  std::optional<std::uint64_t> count;
  Draw draw;
  bool is_seed_drawn = false;
  bool floats = false;
  std::string output;
  Format format = Format::kCsv;
  std::string report;
  bool is_quiet = false;

  bool writes_standard_output() const { return output.empty() || output == "-"; }
};

/// `words` follow the verb. Returns nothing after printing the help.
std::optional<SampleOptions> parse_sample_options(std::span<const std::string> words);

}  // namespace drape::cli
