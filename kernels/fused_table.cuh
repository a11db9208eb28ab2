#pragma once

#include "kernels/family_turn.cuh"
#include "kernels/table_turn.cuh"

namespace drape::cuda {

/// Every thread of the block calls this. It returns once the table is ready.
template <class Real>
__device__ __forceinline__ WarpSweep<Real> start_sweep(const EnvelopeProposer<Real>& proposer,
                                                       const Job& job) {
  __shared__ Real knots[kTableSize + 1];
#pragma unroll
  for (unsigned i = 0; i < kTableSize; i += kThreads) {
    knots[i + threadIdx.x] = proposer.knots()[i + threadIdx.x];
  }
  if (threadIdx.x == 0) knots[kTableSize] = proposer.knots()[kTableSize];
  __syncthreads();
  return {knots, job};
}

__device__ __forceinline__ FamilySweep start_sweep(const FamilyProposer& proposer, const Job& job) {
  return {proposer, job};
}

/// `cuda-fused` for envelopes. Points from the table go straight out. The slots that miss it queue
/// in shared memory until a full warp can finish them.
template <class AnySteps>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    fused_table_kernel(const AnySteps steps, const Job job, Status* status) {
  __shared__ unsigned queues[kThreads / kWarpSize][WarpQueue::kCapacity];
  auto sweep = start_sweep(steps.proposer, job);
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
