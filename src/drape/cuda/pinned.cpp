// Copies to the host through page-locked memory, which the bus writes at full speed.
#include <cstring>

#include "drape/cuda/backend.hpp"
#include "drape/cuda/runtime.hpp"

namespace drape::cuda {
namespace {

/// Smaller copies do not repay pinning a buffer.
constexpr std::size_t kLeastBytes = std::size_t{1} << 20U;

/// Borrows a buffer of kPinnedBytes that serves every device; null if no more can be pinned.
std::shared_ptr<void> borrow_buffer() {
  static std::mutex mutex;
  static std::vector<void*> idle;
  const std::scoped_lock lock(mutex);
  void* buffer = nullptr;
  if (!idle.empty()) {
    buffer = idle.back();
    idle.pop_back();
  } else if (cudaHostAlloc(&buffer, kPinnedBytes, cudaHostAllocPortable) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  return {buffer, [](void* used) {
            const std::scoped_lock relock(mutex);
            idle.push_back(used);
          }};
}

bool is_pageable(const void* memory) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, memory), "inspecting a pointer");
  return attributes.type == cudaMemoryTypeUnregistered;
}

}  // namespace

CudaStream thread_stream() { return cudaStreamPerThread; }

void copy_to_host(void* to, const void* from, std::size_t bytes) {
  const bool suits = bytes >= kLeastBytes && bytes <= kPinnedBytes && is_pageable(to);
  const std::shared_ptr<void> buffer = suits ? borrow_buffer() : nullptr;
  copy_and_wait(buffer ? buffer.get() : to, from, bytes, thread_stream());
  if (buffer) std::memcpy(to, buffer.get(), bytes);
}

}  // namespace drape::cuda
