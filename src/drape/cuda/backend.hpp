#pragma once

#include "drape/draw/restore.hpp"
#include "drape/error.hpp"
#include "drape/plan/model.hpp"

/// The host side of the CUDA backends. Everything runs on the current device, and throws `Failure`
/// if a CUDA call does. `backend` is kCudaRounds or kCudaFused.
namespace drape::cuda {

/// Makes a GPU the thread's current one, for as long as this lives. Below 0 stands for none.
class DeviceScope {
 public:
  explicit DeviceScope(int number) : previous_(number < 0 ? -1 : use_cuda_device(number)) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() {
    try {
      if (previous_ >= 0) use_cuda_device(previous_);
    } catch (const Failure&) {
      // The context is broken, which the call itself reports.
    }
  }

 private:
  int previous_;
};

/// True once a plan has gone to a GPU, so that starting CUDA costs nothing more.
bool has_started();

/// False if there is no GPU, or it is too old, held by another process, or nearly full.
bool is_ready();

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

void wait(CudaStream stream);

/// The calling thread's own stream. It keeps its order with the default stream, and no other.
CudaStream thread_stream();

/// The size of the pinned buffers that `copy_to_host` keeps: one for each thread in it at a time.
inline constexpr std::size_t kPinnedBytes = std::size_t{16} << 20U;

/// As `copy` on `thread_stream()`, but several threads do not hold each other up.
void copy_to_host(void* to, const void* from, std::size_t bytes);

/// Waits for `stream`, then reads and clears `status`.
Tally collect(Status* status, CudaStream stream);

}  // namespace drape::cuda
