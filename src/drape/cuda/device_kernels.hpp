#pragma once

#include <memory>

#include "drape/cuda/kernel_arguments.hpp"
#include "drape/device.hpp"
#include "drape/draw/restore.hpp"

namespace drape {

/// The kernels of one evaluator. The plan's arrays are on the current device.
class DeviceKernels {
 public:
  DeviceKernels() = default;
  DeviceKernels(const DeviceKernels&) = delete;
  DeviceKernels& operator=(const DeviceKernels&) = delete;
  virtual ~DeviceKernels() = default;

  /// `job.count` is from 1 to 2^31.
  virtual void launch_fused(const PlanView& plan, const Job& job, Status* status,
                            CudaStream stream) const = 0;
  virtual void launch_round(const PlanView& plan, const Round& round, CudaStream stream) const = 0;
  /// Follows either scheduler. It writes the rows of a kJoint plan, and does nothing for any other.
  virtual void launch_emit(const PlanView& plan, const Job& job, const Status* status,
                           CudaStream stream) const = 0;
};

namespace cuda {

/// Kernels made at run time for one program. Each takes the arguments of the kernel that it
/// replaces, and is null where it replaces none.
struct Replacements {
  /// For the fused, the round or the restore kernel.
  const void* main = nullptr;
  const void* emit = nullptr;
};

/// Fails unless this build has code for the current device.
void require_kernels();

/// The kernels that interpret a formula's program, but for `replacements`.
std::shared_ptr<const DeviceKernels> formula_kernels(const Replacements& replacements);

void launch_restore(const Replacements& replacements, const PlanView& plan, const Drawn& drawn,
                    const Job& job, Status* status, CudaStream stream);

/// Runs `cuda-rounds` into device memory.
Tally run_rounds(const DeviceKernels& kernels, const PlanView& plan, const Job& job,
                 double acceptance, CudaStream stream);

}  // namespace cuda
}  // namespace drape
