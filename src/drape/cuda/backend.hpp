#pragma once

#include "drape/draw/restore.hpp"
#include "drape/plan/model.hpp"

/// The host side of the CUDA backends. Everything runs on the current device, and throws `Failure`
/// if a CUDA call does. `backend` is kCudaRounds or kCudaFused.
namespace drape::cuda {

/// `job.out` is device memory. Waits for `stream`.
Tally fill(const Plan& plan, const Job& job, Backend backend, CudaStream stream);

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream);

/// Writes a job's rows from its factors' samples. The first waits for `stream`.
Fault restore(const Plan& plan, const Drawn& drawn, const Job& job, CudaStream stream);
void enqueue_restore(const Plan& plan, const Drawn& drawn, const Job& job, Status* status,
                     CudaStream stream);

/// The plan with its arrays on the current device, where they stay while the plan lives.
const PlanView& device_view(const Plan& plan);

/// Refuses memory that the current device cannot reach. A kernel that went there would wreck the
/// caller's whole CUDA context.
void require_device_memory(const void* memory, std::size_t bytes);

/// Device memory that belongs to no stream. Freeing it waits for all of them.
std::shared_ptr<void> allocate_lasting(std::size_t bytes);

/// It is freed in the order of `stream`.
std::shared_ptr<void> allocate_on_device(std::size_t bytes, CudaStream stream);

inline std::shared_ptr<void> allocate(std::size_t bytes, bool on_device, CudaStream stream) {
  if (on_device) return allocate_on_device(bytes, stream);
  return std::make_shared_for_overwrite<double[]>(bytes / sizeof(double) + 1);
}

/// Copies in the order of `stream`, and waits for that.
void copy(void* to, const void* from, std::size_t bytes, CudaStream stream);

/// Waits for `stream`, then reads and clears `status`.
Tally collect(Status* status, CudaStream stream);

}  // namespace drape::cuda
