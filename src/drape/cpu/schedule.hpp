#pragma once

#include "drape/cpu/parallel.hpp"
#include "drape/plan/model.hpp"

namespace drape::cpu {

/// Runs a job on kCpu or kReference. An exception from the caller's function passes through.
Tally fill(const Plan& plan, const Job& job, Backend backend, unsigned threads);

/// One thread, one attempt at a time.
Tally fill_by_reference(const Plan& plan, const Job& job);

/// One thread, in the widest SIMD lanes that this CPU has. `job.count` is below 2^31.
Tally fill_in_lanes(const Plan& plan, const Job& job);

/// A caller's own proposal, behind the function that `Proposal` wrapped it in.
struct HostProposer {
  static constexpr bool kUsesTable = false;
  static constexpr bool kHasFastPath = false;
  static constexpr bool kHasShortcuts = false;
  static constexpr unsigned kBlocks = 0;

  const Plan* plan;

  Trial propose(const Bits& bits) const { return plan->model->propose(plan->view, bits); }
};

/// Calls `use` with the plan's proposer.
template <class Use>
Tally with_host_proposer(const Plan& plan, const Job& job, Use use) {
  if (plan.view.source == Source::kCustom) return use(HostProposer{&plan});
  return with_proposer(plan.view, job.given, use);
}

}  // namespace drape::cpu
