#pragma once

#include <cstdint>
#include <string_view>

namespace drape {

/// Who does the work. It never changes which samples come back.
enum class Backend : std::uint8_t {
  kAuto,
  /// SIMD lanes and threads.
  kCpu,
  /// A plain scalar loop, to check the others against.
  kReference,
  /// Whichever of the next two suits the job.
  kCuda,
  kCudaRounds,
  kCudaFused,
};

std::string_view name_of(Backend backend);
/// From "auto", "cpu", "reference", "cuda", "cuda-rounds" or "cuda-fused".
Backend parse_backend(std::string_view name);

/// Which samples to draw, and how.
struct Draw {
  std::uint64_t seed = 0;
  /// Streams of one seed are independent.
  std::uint64_t stream = 0;
  /// The number of the first sample.
  std::uint64_t offset = 0;
  Backend backend = Backend::kAuto;
  /// The most CPU threads to use; 0 for one per core.
  unsigned threads = 0;
};

/// What a call did.
struct Report {
  std::uint64_t samples = 0;
  /// Attempts up to and including each sample's own.
  std::uint64_t proposals = 0;
  Backend backend = Backend::kAuto;
};

}  // namespace drape
