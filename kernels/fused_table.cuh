#pragma once

#include "kernels/warp.cuh"

// `cuda-fused` for envelopes. Sure points go straight out; the slots that miss the table queue in
// shared memory until a full warp can finish them.
namespace drape::cuda {

/// Philox blocks that a lane turns into samples between two looks at the queue.
inline constexpr unsigned kBlocksPerTurn = 4;
inline constexpr unsigned kBlocksPerWarpTurn = kBlocksPerTurn * kWarpSize;

template <class Real>
struct alignas(sizeof(Block)) Samples {
  Real values[kSlotsPerBlock<Real>];
};

/// How a job's slots lie in Philox blocks, whose first may start before the job does.
template <class Real>
struct BlockLayout {
  DRAPE_HOST_DEVICE explicit BlockLayout(const Job& job)
      : first(job.offset / kSlotsPerBlock<Real>),
        lead(static_cast<unsigned>(job.offset % kSlotsPerBlock<Real>)),
        count(static_cast<unsigned>(job.count)) {}

  DRAPE_HOST_DEVICE unsigned blocks() const {
    return (lead + count - 1) / kSlotsPerBlock<Real> + 1;
  }
  /// At least `count` for a place outside the job.
  DRAPE_HOST_DEVICE unsigned index(unsigned block, unsigned place) const {
    return block * kSlotsPerBlock<Real> + place - lead;
  }

  std::uint64_t first;
  unsigned lead;
  unsigned count;
};

/// Writes the first attempts of the calling lane's blocks in one turn of its warp. Returns a bit
/// for each miss. With `IsWhole`, all the warp's slots are in the job and the output is aligned.
template <bool IsWhole, class Real>
__device__ __forceinline__ unsigned look_up_turn(const Real* knots, const Job& job, unsigned turn) {
  const BlockLayout<Real> layout(job);
  Real* out = static_cast<Real*>(job.out);
  unsigned misses = 0;
#pragma unroll
  for (unsigned k = 0; k < kBlocksPerTurn; ++k) {
    const unsigned block = turn + k * kWarpSize + lane_number();
    const Block bits = block_at(job.key, layout.first + block, 0, 0);
    Samples<Real> samples;
#pragma unroll
    for (unsigned place = 0; place < kSlotsPerBlock<Real>; ++place) {
      const LookUp<Real> quick = look_up(knots, word_of<Real>(bits, place));
      samples.values[place] = quick.x;
      if (!IsWhole && layout.index(block, place) >= layout.count) continue;
      if (!IsWhole) out[layout.index(block, place)] = quick.x;
      if (!quick.hit) misses |= 1U << (k * kSlotsPerBlock<Real> + place);
    }
    if (IsWhole) *reinterpret_cast<Samples<Real>*>(out + layout.index(block, 0)) = samples;
  }
  return misses;
}

template <class AnySteps>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    fused_table_kernel(const AnySteps steps, const Job job, Status* status) {
  using Real = typename AnySteps::Proposer::TableReal;
  __shared__ Real knots[kTableSize + 1];
  // A warp adds at most one slot per lane before it looks whether it has a full load.
  __shared__ unsigned queues[kThreads / kWarpSize][2 * kWarpSize];
  for (unsigned i = threadIdx.x; i <= kTableSize; i += blockDim.x)
    knots[i] = steps.proposer.knots()[i];
  __syncthreads();

  const BlockLayout<Real> layout(job);
  const bool is_aligned =
      (reinterpret_cast<std::uintptr_t>(job.out) - layout.lead * sizeof(Real)) % sizeof(Block) == 0;
  unsigned* queue = queues[threadIdx.x / kWarpSize];
  unsigned queued = 0;
  std::uint64_t proposals = blockIdx.x == 0 && threadIdx.x == 0 ? job.count : 0;
  unsigned next_turn = warp_in_grid() * kBlocksPerWarpTurn;
  unsigned turn = 0;
  unsigned misses = 0;
  for (;;) {
    while (queued < kWarpSize) {
      const unsigned missing = __ballot_sync(kAllLanes, misses != 0);
      if (missing == 0) {
        if (next_turn >= layout.blocks()) break;
        turn = next_turn;
        next_turn += warps_in_grid() * kBlocksPerWarpTurn;
        const bool is_whole = is_aligned && layout.index(turn, 0) < layout.count &&
                              layout.index(turn + kBlocksPerWarpTurn, 0) <= layout.count;
        misses =
            is_whole ? look_up_turn<true>(knots, job, turn) : look_up_turn<false>(knots, job, turn);
        continue;
      }
      if (misses != 0) {
        const auto bit = static_cast<unsigned>(__ffs(static_cast<int>(misses)) - 1);
        misses &= misses - 1;
        const unsigned block = turn + bit / kSlotsPerBlock<Real> * kWarpSize + lane_number();
        queue[queued + rank_among(missing)] = layout.index(block, bit % kSlotsPerBlock<Real>);
      }
      queued += static_cast<unsigned>(__popc(missing));
    }
    if (queued == 0) break;

    // Orders the queue's entries, and each miss's stand-in before the sample that replaces it.
    __syncwarp();
    const unsigned load = queued < kWarpSize ? queued : kWarpSize;
    queued -= load;
    if (lane_number() < load) {
      const Tally tally = fill_slot(steps, job, queue[queued + lane_number()]);
      proposals += tally.proposals - 1;
      report(status, tally.fault);
    }
    // The entries just read may now be written again.
    __syncwarp();
  }
  add_proposals(status, proposals);
}

}  // namespace drape::cuda
