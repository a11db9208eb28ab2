#pragma once

#include <cstdint>

#include "drape/cuda/device_kernels.hpp"

/// Cooperation within a warp, and between a kernel and its status.
namespace drape::cuda {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xFFFF'FFFF;
inline constexpr int kThreads = 256;
/// Blocks that must fit on a multiprocessor. It leaves each thread enough registers not to spill.
inline constexpr int kLeastBlocks = 3;

__device__ inline unsigned lane_number() { return threadIdx.x % kWarpSize; }
__device__ inline unsigned warp_in_grid() {
  return (blockIdx.x * blockDim.x + threadIdx.x) / kWarpSize;
}
__device__ inline unsigned warps_in_grid() { return gridDim.x * blockDim.x / kWarpSize; }

/// How many of the lanes below the caller's are in `lanes`.
__device__ inline unsigned rank_among(unsigned lanes) {
  return static_cast<unsigned>(__popc(lanes & ((1U << lane_number()) - 1)));
}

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
