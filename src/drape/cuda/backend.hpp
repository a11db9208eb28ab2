#pragma once

#include "drape/plan/model.hpp"

/// The host side of the CUDA backends. Everything runs on the current device, and throws `Failure`
/// if a CUDA call does. `backend` is kCudaRounds or kCudaFused.
namespace drape::cuda {

/// `job.out` is device memory. Waits for `stream`.
Tally fill(const Plan& plan, const Job& job, Backend backend, CudaStream stream);

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream);

/// The plan with its arrays on the current device, where they stay while the plan lives.
const PlanView& device_view(const Plan& plan);

/// Refuses memory that the current device cannot reach. A kernel that went there would wreck the
/// caller's whole CUDA context.
void require_device_memory(const void* memory, std::size_t bytes);

/// Memory on the device, which is freed in the order of `stream`, or on the host.
std::shared_ptr<void> allocate(std::size_t bytes, bool on_device, CudaStream stream);

/// Copies in the order of `stream`, and waits for that.
void copy(void* to, const void* from, std::size_t bytes, CudaStream stream);

/// Waits for `stream`, then reads and clears `status`.
Tally collect(Status* status, CudaStream stream);

}  // namespace drape::cuda
