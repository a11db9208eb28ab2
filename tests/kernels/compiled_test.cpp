// Formulas' generated source: run on the host, and compiled for a GPU.
#include "drape/cuda/compiled.hpp"

#include <random>
#include <set>

#include "drape/cuda/formula_recipe.hpp"
#include "drape/cuda/nvrtc.hpp"
#include "kernels/compiled_cases.hpp"
#include "kernels/stand_in.hpp"
#include "support/schedulers.hpp"
// The kernels need the stand-in first.
#include "kernels/compiled.cuh"
// Written by write_compiled.cpp.
#include "compiled_cases.inc"

namespace drape::test {
namespace {

using cuda::Kernel;
using testing::HasSubstr;

const Program& program_of(const Plan& plan) {
  return plan.view.source == Source::kLaw ? plan.model->density : plan.model->program;
}

using Execute = void(const ProgramView&, double (&)[kMaxRegisters]);

void expect_interpreters_values(const Program& program, Execute* execute) {
  std::mt19937_64 random(1);
  for (int point = 0; point < 300; ++point) {
    double expected[kMaxRegisters];
    double actual[kMaxRegisters];
    for (unsigned i = 0; i < kMaxRegisters; ++i)
      actual[i] = expected[i] = 3 * uniform_from(random()) - 1;
    Interpreter<>{program.view(), {}}.execute(expected);
    execute(program.view(), actual);
    for (std::size_t i = 0; i < program.results().size(); ++i) {
      const double wanted = expected[program.results()[i]];
      ASSERT_TRUE(actual[i] == wanted || (is_nan(actual[i]) && is_nan(wanted))) << point;
    }
  }
}

/// Runs `cuda-fused` on the bytes of the interpreter's steps, as a launch does.
template <class CompiledSteps>
Tally fused(const Plan& plan, const Job& job) {
  CompiledSteps steps;
  cuda::FormulaRecipe{}.with_steps(plan.view, job, [&](const auto& own) {
    ASSERT_EQ(sizeof(own), sizeof(steps));
    std::copy_n(reinterpret_cast<const char*>(&own), sizeof(own), reinterpret_cast<char*>(&steps));
  });
  Status status;
  if constexpr (CompiledSteps::Proposer::kHasFastPath) {
    run_grid(1, cuda::kThreads, [&] { cuda::fused_table_kernel(steps, job, &status); });
  } else {
    run_grid(1, cuda::kWarpSize, [&] { cuda::fused_plain_kernel(steps, job, 8, &status); });
  }
  if constexpr (HasPoints<CompiledSteps>)
    run_grid(1, cuda::kWarpSize, [&] { cuda::emit_kernel(steps, job, &status); });
  return {status.proposals, status.fault};
}

void expect_interpreters_results(const CompiledCase& one, Execute* execute,
                                 Tally (*schedule)(const Plan&, const Job&)) {
  SCOPED_TRACE(one.name);
  expect_interpreters_values(program_of(one.plan()), execute);
  (one.floats ? expect_reference<float, decltype(schedule)>
              : expect_reference<double, decltype(schedule)>)(one.sampler,
                                                              {.count = 601, .offset = 3},
                                                              schedule);
}

TEST(GeneratedSource, GivesTheInterpretersValuesAndSamples) {
  const auto cases = compiled_cases();
#define DRAPE_CHECK(i, space) \
  expect_interpreters_results(cases[i], space::Code::execute, fused<space::CompiledSteps>);
  DRAPE_COMPILED_CASES(DRAPE_CHECK)
}

TEST(GeneratedSource, CasesHaveEveryOp) {
  std::set<Op> missing{Op::kConstant, Op::kColumn, Op::kSum, Op::kLocate, Op::kGather};
  for (int op = 0; op < static_cast<int>(Op::kOpaque); ++op) missing.insert(static_cast<Op>(op));
  for (const CompiledCase& one : compiled_cases()) {
    const ProgramView program = program_of(one.plan()).view();
    for (std::uint32_t i = 0; i < program.size; ++i) missing.erase(program.instructions[i].op);
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

TEST(GeneratedSource, RestoresTheInterpretersRows) {
  const Plan& plan = substituted_sampler().model().plan(false);
  expect_interpreters_values(plan.model->program, cuda::way_back::Code::execute);
  std::vector<double> columns = formula_sampler("beta").sample(3);
  std::array<double, 3> expected{};
  std::array<double, 3> actual{};
  Job job{{}, plan.finish, 0, 1, expected.data(), {}, 3, {0, 8, 16}};
  restore_row(plan.view, {columns.data(), 1}, job, 0);
  job.out = actual.data();
  restore_row<cuda::way_back::Code>(plan.view, {columns.data(), 1}, job, 0);
  EXPECT_EQ(actual, expected);
}

TEST(GeneratedSource, HoldsNoNameAndNoData) {
  const auto source = [](const std::string& name, double datum) {
    const Formula formula("exp(-sum((y-" + name + ")^4))", {}, name, {{"y", {0, datum, 1}}});
    return cuda::source_of(Sampler(formula).model().plan(false), Kernel::kFused).text;
  };
  EXPECT_EQ(source("x", 0.25), source("height", 0.5));
}

void expect_compiles(const Plan& plan, Kernel kernel) {
  const cuda::KernelSource source = cuda::source_of(plan, kernel);
  const cuda::Cubin cubin = cuda::compile(source, 90);
  ASSERT_FALSE(cubin.bytes.empty()) << cubin.log;
  ASSERT_EQ(cubin.symbols.size(), source.kernels.size());
  for (const std::string& symbol : cubin.symbols) {
    // The slow path of cos takes about 40 bytes, and an elliptical law's point more. The
    // interpreter's registers would take 384.
    EXPECT_THAT(cubin.log,
                testing::ContainsRegex(symbol + "[^\n]*\n[^\n]* 1?[0-9]{1,2} bytes stack frame, "
                                                "0 bytes spill stores"));
  }
}

TEST(Nvrtc, CompilesEveryCaseWithItsValuesInRegisters) {
  for (const CompiledCase& one : compiled_cases()) {
    SCOPED_TRACE(one.name);
    expect_compiles(one.plan(), one.name == "cauchy" ? Kernel::kRound : Kernel::kFused);
  }
  expect_compiles(substituted_sampler().model().plan(false), Kernel::kRestore);
}

TEST(Nvrtc, FailsWithoutThrowing) {
  const cuda::Cubin cubin = cuda::compile({"static_assert(false);", {}}, 90);
  EXPECT_TRUE(cubin.bytes.empty());
  EXPECT_THAT(cubin.log, HasSubstr("static assertion failed"));
}

/// A device that counts what is asked of it.
class Compiling : public testing::Test {
 protected:
  void SetUp() override { cuda::compiling() = cuda::Compiling::kWhenWorthIt; }

  bool is_replaced(cuda::Compilation& compilation, std::uint64_t count) {
    const auto load = [&](const cuda::KernelSource& /*source*/, bool may_compile) {
      ++loads;
      if (may_compile && !kept) kept = cuda::Replacements{fails ? nullptr : this};
      return kept;
    };
    const Plan& plan = formula_sampler("laplace").model().plan(false);
    return compilation.replacements(plan, Kernel::kFused, count, {[&] { return captures; }, load})
               .main != nullptr;
  }

  static constexpr std::uint64_t kHuge = 1'000'000'000'000;
  cuda::Compilation first;
  cuda::Compilation second;
  std::optional<cuda::Replacements> kept;
  int loads = 0;
  bool captures = false;
  bool fails = false;
};

TEST_F(Compiling, WaitsUntilJobsAddUpAndThenServesEveryPlan) {
  int jobs = 0;
  while (!is_replaced(first, 1'000'000'000)) ASSERT_LT(++jobs, 100);
  EXPECT_GT(jobs, 3);
  EXPECT_TRUE(is_replaced(first, 1));
  EXPECT_EQ(loads, 2);
  EXPECT_TRUE(is_replaced(second, 1));
}

TEST_F(Compiling, LoadsNothingDuringCapture) {
  captures = true;
  EXPECT_FALSE(is_replaced(first, kHuge));
  EXPECT_EQ(loads, 0);
  captures = false;
  EXPECT_TRUE(is_replaced(first, 1));
  captures = true;
  EXPECT_TRUE(is_replaced(first, 1));
  EXPECT_FALSE(is_replaced(second, 1));
}

TEST_F(Compiling, TriesOnlyOnce) {
  fails = true;
  EXPECT_FALSE(is_replaced(first, kHuge) || is_replaced(first, kHuge));
  EXPECT_EQ(loads, 1);
}

TEST_F(Compiling, CanBeForcedOrForbidden) {
  cuda::compiling() = cuda::Compiling::kAlways;
  EXPECT_TRUE(is_replaced(first, 1));
  cuda::compiling() = cuda::Compiling::kNever;
  EXPECT_FALSE(is_replaced(first, kHuge));
}

}  // namespace
}  // namespace drape::test
