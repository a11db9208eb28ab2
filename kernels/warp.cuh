#pragma once

#include <cstdint>

#include "drape/cuda/kernel_arguments.hpp"
#include "drape/draw/point_steps.hpp"

/// Cooperation within a warp, and between a kernel and its status.
namespace drape::cuda {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xFFFF'FFFF;
inline constexpr int kThreads = 256;
/// Blocks that must fit on a multiprocessor. It leaves each thread enough registers not to spill.
template <class AnySteps>
inline constexpr int kLeastBlocksOf = HasPoints<AnySteps> ? 2 : 3;

__device__ inline unsigned lane_number() { return threadIdx.x % kWarpSize; }
__device__ inline unsigned warp_in_grid() {
  return (blockIdx.x * blockDim.x + threadIdx.x) / kWarpSize;
}
__device__ inline unsigned warps_in_grid() { return gridDim.x * blockDim.x / kWarpSize; }

/// How many of the lanes below the caller's are in `lanes`.
__device__ inline unsigned rank_among(unsigned lanes) {
  return static_cast<unsigned>(__popc(lanes & ((1U << lane_number()) - 1)));
}

/// A warp's own list of slots in shared memory. All 32 lanes call each function together.
class WarpQueue {
 public:
  /// A warp pushes at most one slot per lane before it looks whether it has a full load.
  static constexpr unsigned kCapacity = 2 * kWarpSize;
  static constexpr unsigned kNone = ~0U;

  __device__ explicit WarpQueue(unsigned* entries) : entries_(entries) {}
  __device__ unsigned size() const { return size_; }

  __device__ void push_if(bool pushes, unsigned slot) {
    const unsigned pushing = __ballot_sync(kAllLanes, pushes);
    if (pushes) entries_[size_ + rank_among(pushing)] = slot;
    size_ += static_cast<unsigned>(__popc(pushing));
  }

  /// A slot for each lane while they last, then kNone. The lane that gets one sees all that was
  /// written by the lane that pushed it.
  __device__ unsigned pop() {
    __syncwarp();
    const unsigned load = size_ < kWarpSize ? size_ : kWarpSize;
    size_ -= load;
    const unsigned slot = lane_number() < load ? entries_[size_ + lane_number()] : kNone;
    // The entries just read may now be written again.
    __syncwarp();
    return slot;
  }

 private:
  unsigned* entries_;
  unsigned size_ = 0;
};

/// All 32 lanes call this, each with the proposals it has counted.
__device__ inline void add_proposals(Status* status, std::uint64_t proposals) {
  for (unsigned distance = kWarpSize / 2; distance > 0; distance /= 2) {
    proposals += __shfl_down_sync(kAllLanes, proposals, distance);
  }
  if (lane_number() == 0 && proposals != 0) atomicAdd(&status->proposals, proposals);
}

/// Any lane may call this. The status ends up with the fault of the lowest slot.
__device__ inline void report(Status* status, const Fault& fault) {
  if (fault.kind == Fault::Kind::kNone ||
      atomicMax(&status->lowest_fault, ~fault.slot) > ~fault.slot) {
    return;
  }
  while (atomicCAS(&status->lock, 0, 1) != 0) {
  }
  __threadfence();
  if (atomicMax(&status->lowest_fault, 0) == ~fault.slot) status->fault = fault;
  __threadfence();
  atomicExch(&status->lock, 0);
}

/// True once a slot below `slot` has faulted, so that `slot` no longer matters.
__device__ inline bool is_after_fault(Status* status, std::uint64_t slot) {
  return atomicMax(&status->lowest_fault, 0) > ~slot;
}

}  // namespace drape::cuda
