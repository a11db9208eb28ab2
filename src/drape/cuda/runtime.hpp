#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "drape/device.hpp"

/// Checked calls and scratch memory.
namespace drape::cuda {

/// Throws a `Failure` that says what drape was `doing`, unless `result` is success.
void check(cudaError_t result, const char* doing);

/// How many blocks of `kernel` the current device runs at once.
int resident_blocks(const void* kernel, int threads);

/// Lets this thread allocate or load code although a stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { check(cudaThreadExchangeStreamCaptureMode(&mode_), "relaxing graph capture"); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// Device memory for work on one stream, from a pool that keeps it for the next call.
class Scratch {
 public:
  Scratch(std::size_t bytes, CudaStream stream);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { release(memory_, stream_); }

  template <class T = void>
  T* as() const {
    return static_cast<T*>(memory_);
  }

  static void* acquire(std::size_t bytes, CudaStream stream);
  static void release(void* memory, CudaStream stream) noexcept;

 private:
  void* memory_;
  CudaStream stream_;
};

/// Copies in the order of `stream`, and waits for that.
void copy_and_wait(void* to, const void* from, std::size_t bytes, CudaStream stream);

/// Memory that outlives any stream, filled from `from`. Safe while a graph is being captured.
std::shared_ptr<void> upload(const void* from, std::size_t bytes);

}  // namespace drape::cuda
