#pragma once

#include "cli/arguments.hpp"
#include "drape/io/output_file.hpp"

namespace drape::cli {

struct Totals {
  std::uint64_t proposals = 0;
  /// Time spent sampling, without formatting and writing.
  double seconds = 0;
};

/// Draws the samples in chunks and writes them, in memory that does not grow with their number.
/// `options.draw.backend` is already chosen.
Totals stream_samples(const Sampler& sampler, const SampleOptions& options, OutputFile& file);

}  // namespace drape::cli
