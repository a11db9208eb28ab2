#pragma once

#include <cstring>

#include "kernels/warp.cuh"

// The fast path of `cuda-fused`: one turn of a warp through the table.
namespace drape::cuda {

/// Philox blocks that a lane turns into samples in one turn.
inline constexpr unsigned kBlocksPerTurn = 4;
inline constexpr unsigned kBlocksPerWarpTurn = kBlocksPerTurn * kWarpSize;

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

/// All 32 lanes call this, to store 16 bytes each. A cache line with a miss in it will be written
/// again soon, so the others are marked to leave the cache first.
__device__ __forceinline__ void store_samples(void* to, const void* samples, bool has_miss) {
  constexpr unsigned kLanesPerLine = 8;
  uint4 bytes;
  std::memcpy(&bytes, samples, sizeof(bytes));
  const unsigned own_line = 0xFFU << (lane_number() / kLanesPerLine * kLanesPerLine);
  if ((__ballot_sync(kAllLanes, has_miss) & own_line) != 0) {
    *static_cast<uint4*>(to) = bytes;
  } else {
    __stcs(static_cast<uint4*>(to), bytes);
  }
}

/// All 32 lanes call this. It writes the first attempts of the lane's blocks, and returns a bit for
/// each miss. With `IsWhole`, all the warp's slots are in the job and the output is aligned.
template <bool IsWhole, class Real>
__device__ __forceinline__ unsigned look_up_turn(const Real* knots, const Job& job, unsigned turn) {
  const BlockLayout<Real> layout(job);
  Real* out = static_cast<Real*>(job.out);
  unsigned misses = 0;
#pragma unroll
  for (unsigned k = 0; k < kBlocksPerTurn; ++k) {
    const unsigned block = turn + k * kWarpSize + lane_number();
    const Block bits = block_at(job.key, layout.first + block, 0, 0);
    const unsigned earlier_misses = misses;
    Real samples[kSlotsPerBlock<Real>];
#pragma unroll
    for (unsigned place = 0; place < kSlotsPerBlock<Real>; ++place) {
      const LookUp<Real> quick = look_up(knots, word_of<Real>(bits, place));
      samples[place] = quick.x;
      if (!IsWhole && layout.index(block, place) >= layout.count) continue;
      if (!IsWhole) out[layout.index(block, place)] = quick.x;
      if (!quick.hit) misses |= 1U << (k * kSlotsPerBlock<Real> + place);
    }
    if (IsWhole) store_samples(out + layout.index(block, 0), samples, misses != earlier_misses);
  }
  return misses;
}

/// Takes one warp through its share of a job, and hands out the slots that miss the table.
template <class Real>
class WarpSweep {
 public:
  __device__ WarpSweep(const Real* knots, const Job& job)
      : knots_(knots), job_(job), next_turn_(warp_in_grid() * kBlocksPerWarpTurn) {}

  /// All 32 lanes call this. It adds at most one slot per lane; false once there are no more.
  __device__ __forceinline__ bool add_misses(WarpQueue& queue) {
    const BlockLayout<Real> layout(job_);
    while (__ballot_sync(kAllLanes, misses_ != 0) == 0) {
      if (next_turn_ >= layout.blocks()) return false;
      turn_ = next_turn_;
      next_turn_ += warps_in_grid() * kBlocksPerWarpTurn;
      const auto start = reinterpret_cast<std::uintptr_t>(job_.out) - layout.lead * sizeof(Real);
      const bool is_whole = start % sizeof(Block) == 0 && layout.index(turn_, 0) < layout.count &&
                            layout.index(turn_ + kBlocksPerWarpTurn, 0) <= layout.count;
      misses_ = is_whole ? look_up_turn<true>(knots_, job_, turn_)
                         : look_up_turn<false>(knots_, job_, turn_);
    }
    const auto bit = static_cast<unsigned>(__ffs(static_cast<int>(misses_)) - 1);
    const unsigned block = turn_ + bit / kSlotsPerBlock<Real> * kWarpSize + lane_number();
    queue.push_if(misses_ != 0, layout.index(block, bit % kSlotsPerBlock<Real>));
    misses_ &= misses_ - 1;
    return true;
  }

 private:
  const Real* knots_;
  const Job& job_;
  unsigned next_turn_;
  unsigned turn_ = 0;
  unsigned misses_ = 0;
};

}  // namespace drape::cuda
