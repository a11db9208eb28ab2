#pragma once

#include <cstdint>

#include "drape/draw/job.hpp"

namespace drape {

/// Where fused kernels add up their tallies. All zeros is the empty state.
struct Status {
  unsigned long long proposals = 0;
  /// The complement of the lowest faulty slot, so that a maximum finds it.
  unsigned long long lowest_fault = 0;
  /// Guards `fault`.
  int lock = 0;
  Fault fault;
};

/// One round of `cuda-rounds`: each open slot makes 2^shift attempts, as consecutive items.
struct Round {
  Job job;
  /// Indexes of the open slots; null while all are open.
  const std::uint32_t* open = nullptr;
  std::uint32_t items = 0;
  std::uint32_t first_attempt = 0;
  unsigned shift = 0;
  Verdict* verdicts = nullptr;
  double* points = nullptr;
  /// Written for faulty items only.
  double* ratios = nullptr;

  DRAPE_HOST_DEVICE std::uint32_t index_of(std::uint32_t item) const {
    return open != nullptr ? open[item >> shift] : item >> shift;
  }
  DRAPE_HOST_DEVICE std::uint32_t step_of(std::uint32_t item) const {
    return item & ((1U << shift) - 1);
  }
};

}  // namespace drape
