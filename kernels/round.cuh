#pragma once

#include "kernels/warp.cuh"

namespace drape::cuda {

/// Makes a round's proposal/uniform pairs in bulk, evaluates the target, and marks each point.
template <class AnySteps>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    round_kernel(const AnySteps steps, const Round round) {
  for (unsigned item = blockIdx.x * blockDim.x + threadIdx.x; item < round.items;
       item += gridDim.x * blockDim.x) {
    const Outcome outcome = steps.attempt(
        round.job.bits(round.index_of(item), round.first_attempt + round.step_of(item)));
    round.verdicts[item] = outcome.verdict;
    round.points[item] = outcome.value.x;
    if (outcome.verdict == Verdict::kFaulty) round.ratios[item] = outcome.value.ratio;
  }
}

}  // namespace drape::cuda
