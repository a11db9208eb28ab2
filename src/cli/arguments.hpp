#pragma once

#include <optional>
#include <span>
#include <string>

#include "drape/drape.hpp"
#include "drape/io/formats.hpp"

namespace drape::cli {

/// The options of `drape sample`, checked and converted.
struct SampleOptions {
  std::string formula;
  bool is_log = false;
  std::string variable = "x";
  Domain domain;
  Constants constants;
  std::optional<Proposal> proposal;
  std::optional<double> bound;
  std::uint64_t count = 0;
  Draw draw;
  bool floats = false;
  std::string output;
  Format format = Format::kCsv;
  std::string report;
  bool is_quiet = false;
};

/// `words` follow the verb. Returns nothing after printing the help.
std::optional<SampleOptions> parse_sample_options(std::span<const std::string> words);

}  // namespace drape::cli
