// The kernels' own source, run on the host.
#include "support/schedulers.hpp"

#ifdef DRAPE_TEST_THRUST
#include <thrust/execution_policy.h>

#include "kernels/rounds_pipeline.hpp"
#endif

// After Thrust, which has its own ideas of these macros.
#include "kernels/stand_in.hpp"
// The kernels need the stand-in first.
#include "kernels/emit.cuh"
#include "kernels/fused_plain.cuh"
#include "kernels/fused_table.cuh"
#include "kernels/restore.cuh"
#include "kernels/round.cuh"

namespace drape::test {
namespace {

template <class AnySteps>
void emit(const AnySteps& steps, const Job& job, const Status* status) {
  if constexpr (HasPoints<AnySteps>)
    run_grid(2, cuda::kWarpSize, [&] { cuda::emit_kernel(steps, job, status); });
}

auto fused(unsigned blocks) {
  return [blocks](const Plan& plan, const Job& job) {
    return with_steps(plan, job, [&]<class AnySteps>(const AnySteps& steps) {
      Status status;
      if constexpr (AnySteps::Proposer::kHasFastPath) {
        run_grid(blocks, cuda::kThreads, [&] { cuda::fused_table_kernel(steps, job, &status); });
      } else {
        run_grid(blocks, 2 * cuda::kWarpSize, [&] {
          cuda::fused_plain_kernel(steps, job, cuda::lanes_left_out(plan.view), &status);
        });
      }
      emit(steps, job, &status);
      return Tally{status.proposals, status.fault};
    });
  };
}

TEST(Fused, EqualsReferenceForEveryPlan) { expect_every_plan(601, fused(1)); }

TEST(Fused, TableKernelTakesSeveralTurnsInSeveralBlocks) {
  expect_reference<double>(formula_sampler("wiggle"), {.count = 20'011}, fused(2));
  expect_reference<float>(formula_sampler("wiggle"), {.count = 20'011, .offset = 4}, fused(2));
}

TEST(Fused, QueuesStayFullWhenEverySlotMisses) {
  expect_reference<float>(formula_sampler("far"), {.count = 5000}, fused(1));
  expect_reference<double>(formula_sampler("comb"), {.count = 5000}, fused(1));
}

TEST(Fused, HandlesRaggedEnds) {
  expect_ragged_ends(formula_sampler("comb"), {512, 1, 255, 257, 511, 1025, 1030}, fused(1));
  expect_ragged_ends(formula_sampler("moving family"), {2, 1, 63, 515, 1100}, fused(1));
  expect_ragged_ends(formula_sampler("box"), {1, 31, 33, 127, 129, 200, 3}, fused(2));
}

TEST(Fused, ReportsTheLowestFault) { expect_lowest_faults(fused(2)); }

TEST(Restore, EqualsReferenceUpToTheLowestFault) {
  constexpr std::size_t kRows = 150;
  const Plan& plan = substituted_sampler().model().plan(true);
  std::vector<double> columns = formula_sampler("beta").sample(3 * kRows);
  const Drawn drawn{columns.data(), kRows};
  std::vector<float> expected(3 * kRows);
  std::vector<float> actual(3 * kRows);
  const auto job_into = [&](std::vector<float>& out) {
    return Job{{}, plan.finish, 5, kRows, out.data(), {}, 3, {0, 4, 8}};
  };
  const auto run = [&] {
    Status status;
    run_grid(2, cuda::kWarpSize,
             [&] { cuda::restore_kernel<>(plan.view, drawn, job_into(actual), &status); });
    return status.fault;
  };
  cpu::restore(plan, drawn, job_into(expected), Backend::kReference);
  EXPECT_EQ(run().kind, Fault::Kind::kNone);
  EXPECT_EQ(actual, expected);
  columns[kRows + 99] = columns[kRows + 70] = 1e50;
  EXPECT_EQ(run().slot, 75U);
  EXPECT_EQ(cpu::restore(plan, drawn, job_into(expected), Backend::kCpu).slot, 75U);
}

#ifdef DRAPE_TEST_THRUST

auto rounds(std::uint32_t capacity) {
  return [capacity](const Plan& plan, const Job& job) {
    return with_steps(plan, job, [&](const auto& steps) {
      std::vector<std::byte> memory(capacity * cuda::RoundMemory::kBytesPerItem);
      const Tally tally = cuda::fill_in_rounds(
          thrust::host, job, plan.model->facts.acceptance, {memory.data(), capacity},
          [&](const Round& round) {
            run_grid(2, cuda::kWarpSize, [&] { cuda::round_kernel(steps, round); });
          });
      if (!tally.is_faulty()) emit(steps, job, nullptr);
      return tally;
    });
  };
}

TEST(Rounds, EqualsReferenceForEveryPlan) { expect_every_plan(201, rounds(1024)); }

TEST(Rounds, HandlesRaggedEndsAndJobsLargerThanItsMemory) {
  expect_ragged_ends(formula_sampler("comb"), {1, 63, 65, 2, 33, 300, 100}, rounds(256));
  expect_ragged_ends(formula_sampler("box"), {1, 31, 100}, rounds(256));
}

TEST(Rounds, ReportsTheLowestFault) { expect_lowest_faults(rounds(8192)); }

#else

TEST(Rounds, EqualsReferenceForEveryPlan) { GTEST_SKIP() << "Thrust comes with the CUDA toolkit"; }

#endif

}  // namespace
}  // namespace drape::test
