#pragma once

#include "kernels/warp.cuh"

namespace drape::cuda {

/// `cuda-fused` for plans with no fast path. Each warp owns a run of slots, and a lane that closes
/// one takes the next at once, so no lane waits for the unluckiest of its warp.
template <class AnySteps>
__global__ void __launch_bounds__(kThreads)
    fused_plain_kernel(const AnySteps steps, const Job job, Status* status) {
  constexpr unsigned kAttemptsPerFaultCheck = 1024;
  const auto first = static_cast<unsigned>(job.count * warp_in_grid() / warps_in_grid());
  const auto last = static_cast<unsigned>(job.count * (warp_in_grid() + 1) / warps_in_grid());
  unsigned index = first + lane_number();
  unsigned next = first + kWarpSize;
  std::uint32_t attempts = 0;
  std::uint64_t proposals = 0;
  // Every lane has closed its last slot once each has been handed one past the end.
  while (next < last + kWarpSize) {
    bool is_closed = false;
    if (index < last) {
      const Outcome outcome = steps.attempt(job.bits(index, attempts++));
      is_closed = outcome.verdict != Verdict::kRejected || attempts == job.finish.max_attempts;
      if (is_closed) {
        report(status, job.close(index, outcome));
      } else if (attempts % kAttemptsPerFaultCheck == 0) {
        is_closed = is_after_fault(status, job.offset + index);
      }
    }
    const unsigned closing = __ballot_sync(kAllLanes, is_closed);
    if (is_closed) {
      proposals += attempts;
      attempts = 0;
      index = next + rank_among(closing);
    }
    next += static_cast<unsigned>(__popc(closing));
  }
  add_proposals(status, proposals);
}

}  // namespace drape::cuda
