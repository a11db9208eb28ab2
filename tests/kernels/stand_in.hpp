#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

// Lets a plain compiler build and run kernels: one real thread for each CUDA thread, one block
// after another. Votes and shuffles order no memory here, as on a GPU, so ThreadSanitizer reports
// any barrier that is missing.

// Thrust brings in the toolkit's own definitions of these, and its `uint4`.
#undef __global__
#undef __device__
#undef __forceinline__
#undef __launch_bounds__
#undef __shared__
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

struct Dimension {
  unsigned x = 0;
};
inline thread_local Dimension threadIdx;
inline Dimension blockIdx;
inline Dimension blockDim;
inline Dimension gridDim;

#ifndef __VECTOR_TYPES_H__
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
#endif

void __syncthreads();
void __syncwarp();
unsigned __ballot_sync(unsigned lanes, bool vote);
std::uint64_t __shfl_down_sync(unsigned lanes, std::uint64_t value, unsigned distance);
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline void __stcs(uint4* to, uint4 value) { *to = value; }

// ThreadSanitizer does not model fences, so the lock's own atomics carry the order instead.
inline void __threadfence() {}
inline int atomicCAS(int* target, int expected, int value) {
  std::atomic_ref(*target).compare_exchange_strong(expected, value, std::memory_order_acquire);
  return expected;
}
inline int atomicExch(int* target, int value) {
  return std::atomic_ref(*target).exchange(value, std::memory_order_release);
}
inline void atomicAdd(unsigned long long* target, unsigned long long value) {
  std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
}
inline unsigned long long atomicMax(unsigned long long* target, unsigned long long value) {
  const std::atomic_ref atomic(*target);
  unsigned long long old = atomic.load(std::memory_order_relaxed);
  while (old < value && !atomic.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
  }
  return old;
}

namespace drape::test {

/// Runs `kernel` on every thread of a grid. The variable DRAPE_DROP_BARRIER, set to "syncthreads"
/// or "syncwarp", turns that barrier into nothing, to show that the tests need it.
void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);

}  // namespace drape::test
