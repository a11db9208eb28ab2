#pragma once

#include <cstdint>

#include "drape/device.hpp"
#include "drape/draw/restore.hpp"

namespace drape {

/// Where fused kernels add up their tallies. All zeros is the empty state.
struct Status {
  unsigned long long proposals = 0;
  /// The complement of the lowest faulty slot, so that a maximum finds it.
  unsigned long long lowest_fault = 0;
  /// Guards `fault`.
  int lock = 0;
  Fault fault;
};

/// One round of `cuda-rounds`: each open slot makes 2^shift attempts, as consecutive items.
struct Round {
  Job job;
  /// Indexes of the open slots; null while all are open.
  const std::uint32_t* open = nullptr;
  std::uint32_t items = 0;
  std::uint32_t first_attempt = 0;
  unsigned shift = 0;
  Verdict* verdicts = nullptr;
  double* points = nullptr;
  /// Written for faulty items only.
  double* ratios = nullptr;

  DRAPE_HOST_DEVICE std::uint32_t index_of(std::uint32_t item) const {
    return open != nullptr ? open[item >> shift] : item >> shift;
  }
  DRAPE_HOST_DEVICE std::uint32_t step_of(std::uint32_t item) const {
    return item & ((1U << shift) - 1);
  }
};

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

/// The kernels that interpret a formula's program.
const DeviceKernels& formula_kernels();

void launch_restore(const PlanView& plan, const Drawn& drawn, const Job& job, Status* status,
                    CudaStream stream);

/// Runs `cuda-rounds` into device memory.
Tally run_rounds(const DeviceKernels& kernels, const PlanView& plan, const Job& job,
                 double acceptance, CudaStream stream);

}  // namespace cuda
}  // namespace drape
