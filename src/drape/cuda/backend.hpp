#pragma once

#include <functional>

#include "drape/plan/model.hpp"

/// The host side of the CUDA backends. Everything runs on the current device, and throws `Failure`
/// if a CUDA call does. `backend` is kCudaRounds or kCudaFused.
namespace drape::cuda {

/// `job.out` is device memory. Waits for `stream`.
Tally fill_device(const Plan& plan, const Job& job, Backend backend, CudaStream stream);

/// `job.out` is host memory.
Tally fill_host(const Plan& plan, const Job& job, Backend backend);

/// `job.out` is device memory, and `fill` makes the samples in host memory, a part at a time.
Tally fill_device_from_host(const Job& job, const std::function<Tally(const Job&)>& fill,
                            CudaStream stream);

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream);

/// Waits for `stream`, then reads and clears `status`.
Tally collect(Status* status, CudaStream stream);

}  // namespace drape::cuda
