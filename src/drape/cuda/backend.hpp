#pragma once

#include <functional>

#include "drape/plan/model.hpp"

/// The host side of the CUDA backends. Everything runs on the current device, and throws `Failure`
/// if a CUDA call does. `backend` is kCudaRounds or kCudaFused.
namespace drape::cuda {

/// `job.out` is device memory. Waits for `stream`.
Tally fill_device(const Plan& plan, const Job& job, Backend backend, CudaStream stream);

/// `job.out` is host memory. It works on the legacy default stream.
Tally fill_host(const Plan& plan, const Job& job, Backend backend);

/// `job.out` is device memory, and `fill` makes the samples in host memory, a part at a time.
Tally fill_device_from_host(const Job& job, const std::function<Tally(const Job&)>& fill,
                            CudaStream stream);

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream);

/// The plan with its arrays on the current device, where they stay while the plan lives.
const PlanView& device_view(const Plan& plan);

/// Refuses memory that the current device cannot reach. A kernel that went there would wreck the
/// caller's whole CUDA context.
void require_device_memory(const void* memory, std::size_t bytes);

/// A copy of host memory on the device, or the reverse, made in the order of `stream`. The device's
/// copy is freed in that order too.
std::shared_ptr<void> copy_across(const void* from, std::size_t bytes, bool to_device,
                                  CudaStream stream);

/// Waits for `stream`, then reads and clears `status`.
Tally collect(Status* status, CudaStream stream);

}  // namespace drape::cuda
