#pragma once

#include "kernels/table_turn.cuh"

namespace drape::cuda {

/// `cuda-fused` for envelopes. Points from the table go straight out. The slots that miss it queue
/// in shared memory until a full warp can finish them.
template <class AnySteps>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    fused_table_kernel(const AnySteps steps, const Job job, Status* status) {
  using Real = typename AnySteps::Proposer::TableReal;
  __shared__ Real knots[kTableSize + 1];
  __shared__ unsigned queues[kThreads / kWarpSize][WarpQueue::kCapacity];
#pragma unroll
  for (unsigned i = 0; i < kTableSize; i += kThreads) {
    knots[i + threadIdx.x] = steps.proposer.knots()[i + threadIdx.x];
  }
  if (threadIdx.x == 0) knots[kTableSize] = steps.proposer.knots()[kTableSize];
  __syncthreads();

  WarpSweep<Real> sweep(knots, job);
  WarpQueue missed(queues[threadIdx.x / kWarpSize]);
  std::uint64_t proposals = blockIdx.x == 0 && threadIdx.x == 0 ? job.count : 0;
  for (bool has_more = true; has_more;) {
    while (has_more && missed.size() < kWarpSize) has_more = sweep.add_misses(missed);
    if (const unsigned slot = missed.pop(); slot != WarpQueue::kNone) {
      const Tally tally = fill_slot(steps, job, slot);
      proposals += tally.proposals - 1;
      report(status, tally.fault);
    }
  }
  add_proposals(status, proposals);
}

}  // namespace drape::cuda
