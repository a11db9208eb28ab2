#include "kernels/launch.cuh"

namespace drape::cuda {
namespace {

struct FormulaRecipe {
  template <class Use>
  void with_steps(const PlanView& plan, const Job& job, Use use) const {
    with_proposer(plan, job.given, [&]<class Proposer>(const Proposer& proposer) {
      // The other two serve opaque functions only.
      if constexpr (!std::is_same_v<Proposer, BeneathProposer> &&
                    !std::is_same_v<Proposer, LawProposer<1>>) {
        use(make_steps(proposer, Interpreter<>{plan.program, {}}));
      }
    });
  }
};

}  // namespace

const DeviceKernels& formula_kernels() {
  static const KernelsOf<FormulaRecipe> kKernels({});
  return kKernels;
}

}  // namespace drape::cuda
