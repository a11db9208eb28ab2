#include "drape/cuda/runtime.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>

#include "drape/cuda/backend.hpp"
#include "drape/error.hpp"

namespace drape {

std::string cuda_obstacle() {
  static const pid_t kFirstUser = ::getpid();
  static const std::string kObstacle = []() -> std::string {
    int devices = 0;
    const cudaError_t result = cudaGetDeviceCount(&devices);
    if (result == cudaSuccess) return devices > 0 ? "" : "there is no GPU";
    cudaGetLastError();
    if (result != cudaErrorInsufficientDriver) return cudaGetErrorString(result);
    return "there is no NVIDIA driver, or it is older than the CUDA toolkit";
  }();
  const bool is_forked = kObstacle.empty() && ::getpid() != kFirstUser;
  return is_forked ? "this process was forked from one that had started CUDA" : kObstacle;
}

int cuda_device_count() {
  int devices = 0;
  if (cuda_obstacle().empty()) cuda::check(cudaGetDeviceCount(&devices), "counting devices");
  return devices;
}

int use_cuda_device(int number) {
  if (const std::string obstacle = cuda_obstacle(); !obstacle.empty())
    throw Failure(fmt::format("CUDA cannot run here: {}", obstacle));
  const int previous = cuda::current_device();
  cuda::check(cudaSetDevice(number), "choosing a device");
  return previous;
}

namespace cuda {
namespace {

/// The most scratch memory that stays with drape between calls, on each device.
constexpr std::uint64_t kKeptBytes = std::uint64_t{1} << 30U;

cudaMemPool_t pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const int device = current_device();
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool == nullptr) {
    const RelaxedCapture relaxed;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    std::uint64_t kept = kKeptBytes;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept),
          "sizing a memory pool");
  }
  return pool;
}

/// Smaller copies do not repay pinning a buffer.
constexpr std::size_t kLeastBytes = std::size_t{1} << 20U;

/// Borrows a pinned buffer of kPinnedBytes that serves every device; null if no more can be pinned.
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

void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();
  throw Failure(fmt::format("CUDA failed while {}: {}", doing, cudaGetErrorString(result)));
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the current device");
  return device;
}

int resident_blocks(const void* kernel, int threads) {
  thread_local std::map<std::pair<int, const void*>, int> known;
  const int device = current_device();
  int& blocks = known[{device, kernel}];
  if (blocks == 0) {
    int multiprocessors = 0;
    int each = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
          "counting multiprocessors");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0),
          "sizing a launch");
    blocks = multiprocessors * std::max(each, 1);
  }
  return blocks;
}

Scratch::Scratch(std::size_t bytes, CudaStream stream)
    : memory_(acquire(bytes, stream)), stream_(stream) {}

void* Scratch::acquire(std::size_t bytes, CudaStream stream) {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool(), stream), "allocating scratch memory");
  return memory;
}

// A free fails only in a context that is already broken, which the next checked call reports.
void Scratch::release(void* memory, CudaStream stream) noexcept { cudaFreeAsync(memory, stream); }

void wait(CudaStream stream) { check(cudaStreamSynchronize(stream), "waiting for the stream"); }

void copy_and_wait(void* to, const void* from, std::size_t bytes, CudaStream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying memory");
  wait(stream);
}

CudaStream thread_stream() { return cudaStreamPerThread; }

void copy_to_host(void* to, const void* from, std::size_t bytes) {
  const bool suits = bytes >= kLeastBytes && bytes <= kPinnedBytes && is_pageable(to);
  const std::shared_ptr<void> buffer = suits ? borrow_buffer() : nullptr;
  copy_and_wait(buffer ? buffer.get() : to, from, bytes, thread_stream());
  if (buffer) std::memcpy(to, buffer.get(), bytes);
}

std::shared_ptr<void> allocate_lasting(std::size_t bytes) {
  void* pointer = nullptr;
  check(cudaMalloc(&pointer, bytes), "allocating device memory");
  return {pointer, cudaFree};
}

std::shared_ptr<void> upload(const void* from, std::size_t bytes) {
  const RelaxedCapture relaxed;
  std::shared_ptr<void> memory = allocate_lasting(bytes);
  cudaStream_t handle = nullptr;
  check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking), "creating a stream");
  const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream(handle,
                                                                          cudaStreamDestroy);
  copy_and_wait(memory.get(), from, bytes, handle);
  return memory;
}

}  // namespace cuda
}  // namespace drape
