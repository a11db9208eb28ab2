#pragma once

#include <algorithm>
#include <memory>

#include "drape/cuda/device_kernels.hpp"
#include "drape/cuda/runtime.hpp"
#include "kernels/emit.cuh"
#include "kernels/fused_plain.cuh"
#include "kernels/fused_table.cuh"
#include "kernels/round.cuh"

namespace drape::cuda {

template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::uint64_t blocks, CudaStream stream,
            std::type_identity_t<Parameters>... arguments) {
  void* pointers[] = {&arguments...};
  check(cudaLaunchKernel(reinterpret_cast<const void*>(kernel), static_cast<unsigned>(blocks),
                         kThreads, pointers, 0, stream),
        "launching a kernel");
}

/// Launches as many blocks as `threads` need, but no more than the device runs at once.
template <class... Parameters>
void launch_resident(void (*kernel)(Parameters...), std::uint64_t threads, CudaStream stream,
                     std::type_identity_t<Parameters>... arguments) {
  const std::uint64_t most = resident_blocks(reinterpret_cast<const void*>(kernel), kThreads);
  launch(kernel, std::min((threads + kThreads - 1) / kThreads, most), stream, arguments...);
}

/// The runtime takes a loaded kernel's handle wherever it takes a kernel's address.
template <class... Parameters>
auto replaced(void (*kernel)(Parameters...), const void* replacement) {
  if (replacement == nullptr) return kernel;
  return reinterpret_cast<decltype(kernel)>(const_cast<void*>(replacement));
}

/// `Recipe::with_steps(plan, job, use)` calls `use` with the plan's `Steps`.
template <class Recipe>
class KernelsOf final : public DeviceKernels {
 public:
  KernelsOf(const Recipe& recipe, const Replacements& replacements)
      : recipe_(recipe), replacements_(replacements) {}

  void launch_fused(const PlanView& plan, const Job& job, Status* status,
                    CudaStream stream) const override {
    recipe_.with_steps(plan, job, [&]<class AnySteps>(const AnySteps& steps) {
      if constexpr (AnySteps::Proposer::kHasFastPath) {
        using Turns = TurnsOf<typename AnySteps::Proposer>;
        const unsigned blocks = BlockLayout<typename Turns::Real>(job).blocks();
        launch_resident(replaced(fused_table_kernel<AnySteps>, replacements_.main),
                        blocks / Turns::kBlocks + 1, stream, steps, job, status);
      } else {
        launch_resident(replaced(fused_plain_kernel<AnySteps>, replacements_.main), job.count,
                        stream, steps, job, lanes_left_out(plan), status);
      }
    });
  }

  void launch_round(const PlanView& plan, const Round& round, CudaStream stream) const override {
    recipe_.with_steps(plan, round.job, [&]<class AnySteps>(const AnySteps& steps) {
      launch_resident(replaced(round_kernel<AnySteps>, replacements_.main), round.items, stream,
                      steps, round);
    });
  }

  void launch_emit(const PlanView& plan, const Job& job, const Status* status,
                   CudaStream stream) const override {
    if (plan.source != Source::kJoint) return;
    recipe_.with_steps(plan, job, [&]<class AnySteps>(const AnySteps& steps) {
      if constexpr (HasPoints<AnySteps>) {
        launch_resident(replaced(emit_kernel<AnySteps>, replacements_.emit), job.count, stream,
                        steps, job, status);
      }
    });
  }

 private:
  Recipe recipe_;
  Replacements replacements_;
};

template <class Recipe>
std::shared_ptr<const DeviceKernels> make_kernels(const Recipe& recipe,
                                                  const Replacements& replacements = {}) {
  return std::make_shared<KernelsOf<Recipe>>(recipe, replacements);
}

}  // namespace drape::cuda
