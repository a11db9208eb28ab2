#include "drape/draw/evaluators.hpp"
#include "kernels/launch.cuh"
#include "kernels/restore.cuh"

namespace drape::cuda {
namespace {

struct FormulaRecipe {
  template <class Use>
  void with_steps(const PlanView& plan, const Job& job, Use use) const {
    if (plan.source == Source::kJoint) {
      return use(
          PointSteps<BuiltInPoints, NoFunction>{plan, job.key, BuiltInPoints{}, NoFunction{}});
    }
    with_proposer(plan, job.given, [&]<class Proposer>(const Proposer& proposer) {
      // The two proposers left out serve opaque functions only.
      if constexpr (std::is_same_v<Proposer, LawProposer<1, true>> ||
                    std::is_same_v<Proposer, LawProposer<2>>) {
        use(make_steps(proposer, FormulaLawEvaluator{plan}));
      } else if constexpr (Proposer::kHasFastPath) {
        use(make_steps(proposer, Interpreter<>{plan.program, {}}));
      }
    });
  }
};

}  // namespace

void launch_restore(const PlanView& plan, const Drawn& drawn, const Job& job, Status* status,
                    CudaStream stream) {
  launch_resident(restore_kernel<>, job.count, stream, plan, drawn, job, status);
}

const DeviceKernels& formula_kernels() {
  static const KernelsOf<FormulaRecipe> kKernels({});
  return kKernels;
}

}  // namespace drape::cuda
