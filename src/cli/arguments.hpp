#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drape/drape.hpp"
#include "drape/io/formats.hpp"

namespace drape::cli {

/// A variable, and the ends of its domain: formulas, which may use the parameters.
struct DomainOption {
  std::string name = "x";
  std::string low = "-inf";
  std::string high = "inf";
};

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
  /// At least one, in the order of the output.
  std::vector<DomainOption> domains;
  std::vector<GivenOption> given;
  Constants constants;
  Data data;
  std::optional<std::string> proposal;
  std::optional<double> bound;
  double effort = 1;
  /// May be absent if `given` is not empty.
  std::optional<std::uint64_t> count;
  Draw draw;
  bool is_seed_drawn = false;
  bool floats = false;
  std::string output;
  Format format = Format::kCsv;
  std::string report;
  bool is_quiet = false;

  /// How many numbers make one sample.
  unsigned width() const { return static_cast<unsigned>(domains.size()); }
  bool writes_standard_output() const { return output.empty() || output == "-"; }
};

/// `words` follow the verb. Returns nothing after printing the help.
std::optional<SampleOptions> parse_sample_options(std::span<const std::string> words);

}  // namespace drape::cli
