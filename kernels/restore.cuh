#pragma once

#include "drape/draw/restore.hpp"
#include "kernels/warp.cuh"

namespace drape::cuda {

/// Turns the factors' samples into rows. It leaves out the slots from a fault on, which have none.
template <class Code = NoFunction>
__global__ void __launch_bounds__(kThreads, 3)
    restore_kernel(const PlanView plan, const Drawn drawn, const Job job, Status* status) {
  const bool has_fault =
      __ballot_sync(kAllLanes, lane_number() == 0 && is_after_fault(status, ~std::uint64_t{0})) !=
      0;
  for (std::uint64_t index = blockIdx.x * blockDim.x + threadIdx.x; index < job.count;
       index += gridDim.x * blockDim.x) {
    if (has_fault && is_after_fault(status, job.offset + index + 1)) return;
    report(status, restore_row<Code>(plan, drawn, job, index));
  }
}

}  // namespace drape::cuda
