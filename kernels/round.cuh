#pragma once

#include "kernels/warp.cuh"

namespace drape::cuda {

/// Makes a round's proposal/uniform pairs in bulk, evaluates the target, and marks each point.
template <class AnySteps>
__global__ void __launch_bounds__(kThreads, kLeastBlocksOf<AnySteps>)
    round_kernel(const AnySteps steps, const Round round) {
  const auto bits = [&](unsigned item) {
    return round.job.bits(round.index_of(item), round.first_attempt + round.step_of(item));
  };
  const auto mark = [&](unsigned item, const Outcome& outcome) {
    round.verdicts[item] = outcome.verdict;
    if (outcome.verdict != Verdict::kRejected) round.points[item] = outcome.value.x;
    if (outcome.verdict > Verdict::kAccepted) round.ratios[item] = outcome.value.ratio;
  };
  const unsigned stride = warps_in_grid() * kWarpSize;
  unsigned first = warp_in_grid() * kWarpSize;
  if constexpr (AnySteps::Proposer::kHasShortcuts) {
    // The few trials that need the density queue until a full warp can evaluate them.
    __shared__ unsigned queues[kThreads / kWarpSize][WarpQueue::kCapacity];
    WarpQueue doubtful(queues[threadIdx.x / kWarpSize]);
    while (first < round.items || doubtful.size() > 0) {
      for (; first < round.items && doubtful.size() < kWarpSize; first += stride) {
        const unsigned item = first + lane_number();
        const Trial trial = steps.proposer.propose(bits(item < round.items ? item : first));
        const bool is_known = trial.shortcut != Shortcut::kNone;
        if (item < round.items && is_known) mark(item, steps.resolve(trial, bits(item).slot));
        doubtful.push_if(item < round.items && !is_known, item);
      }
      if (const unsigned item = doubtful.pop(); item != WarpQueue::kNone) {
        mark(item, steps.attempt(bits(item)));
      }
    }
  } else {
    for (unsigned item = first + lane_number(); item < round.items; item += stride) {
      mark(item, steps.attempt(bits(item)));
    }
  }
}

}  // namespace drape::cuda
