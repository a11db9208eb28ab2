#include "drape/cuda/compiled.hpp"
#include "gpu/support.hpp"
#include "kernels/compiled_cases.hpp"

namespace drape::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Cuda, EachCudaBackend,
                         testing::Values(Backend::kCudaFused, Backend::kCudaRounds),
                         [](const auto& one) { return one.index == 0 ? "fused" : "rounds"; });

TEST_P(EachCudaBackend, EqualsReference) {
  for (const NamedSampler& one : formula_samplers()) {
    const std::size_t count = one.name == "rare" ? 3001 : 60'001;
    expect_reference<double>(one, count, {.seed = 5, .stream = 2, .backend = GetParam()});
    expect_reference<float>(one, count, {.seed = 5, .stream = 2, .backend = GetParam()});
  }
}

TEST_P(EachCudaBackend, EqualsReferenceAtAwkwardSizesAndOffsets) {
  for (const char* name : {"comb", "box", "moving family"}) {
    for (const std::uint64_t offset : kAwkwardOffsets) {
      for (const std::size_t count : {0, 1, 33, 513, 2049}) {
        const Draw draw{.seed = 1, .offset = offset, .backend = GetParam()};
        expect_reference<double>({name, formula_sampler(name)}, count, draw);
        expect_reference<float>({name, formula_sampler(name)}, count, draw);
      }
    }
  }
}

TEST_P(EachCudaBackend, SeveralVariablesEqualReference) {
  std::vector<NamedSampler> samplers = joint_samplers();
  samplers.push_back({"product", product_sampler(), false});
  samplers.push_back({"substituted", substituted_sampler()});
  for (const NamedSampler& one : samplers) {
    expect_reference<double>(one, 20'001, {.seed = 5, .offset = 3, .backend = GetParam()});
    expect_reference<float>(one, 20'001, {.seed = 5, .offset = 3, .backend = GetParam()});
  }
}

TEST_P(EachCudaBackend, FillsAnArrayForEachVariable) {
  const std::vector<double> rows = product_sampler().sample(3000, {.backend = GetParam()});
  const std::array arrays{DeviceArray<double>(3000), DeviceArray<double>(3000),
                          DeviceArray<double>(3000)};
  std::array<std::vector<double>, 3> on_host;
  for (auto& column : on_host) column.resize(3000);
  product_sampler().fill(std::vector{arrays[0].span(), arrays[1].span(), arrays[2].span()},
                         {.backend = GetParam()});
  product_sampler().fill(std::vector<std::span<double>>(on_host.begin(), on_host.end()),
                         {.backend = GetParam()});
  for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(arrays[i].read(), on_host[i]);
  for (std::size_t i = 0; i < rows.size(); ++i) ASSERT_EQ(rows[i], on_host[i % 3][i / 3]);
}

TEST_P(EachCudaBackend, WritesOnlyItsSpanOfDeviceMemory) {
  const Sampler& sampler = formula_sampler("wiggle");
  for (const std::size_t skip : {1, 4}) {
    const DeviceArray<float> out(5000 + 8);
    sampler.fill(DeviceSpan(out.data() + skip, 5000), {.seed = 3, .backend = GetParam()});
    EXPECT_EQ(out.read(skip, 5000), sampler.sample<float>(5000, {.seed = 3}));
    EXPECT_TRUE(std::isnan(out.read(skip - 1, 1)[0]));
    EXPECT_TRUE(std::isnan(out.read(skip + 5000, 1)[0]));
  }
}

TEST_P(EachCudaBackend, LargeJobEqualsTheCpu) {
  for (const char* name : {"wiggle", "box"}) {
    const Sampler& sampler = formula_sampler(name);
    constexpr std::size_t kCount = 40'000'003;
    const DeviceArray<double> out(kCount);
    std::vector<double> expected(kCount);
    const Report wanted = sampler.fill(std::span(expected), {.seed = 9, .backend = Backend::kCpu});
    EXPECT_EQ(sampler.fill(out.span(), {.seed = 9, .backend = GetParam()}).proposals,
              wanted.proposals);
    EXPECT_TRUE(out.read() == expected);
    EXPECT_TRUE(sampler.sample(kCount, {.seed = 9, .backend = GetParam()}) == expected);
  }
}

TEST_F(OnGpu, LargeJobPassesTwoToThe32) {
  constexpr std::size_t kCount = (1ULL << 32U) + 1000;
  std::size_t available = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&available, &total), "measuring memory");
  if (available < 5 * kCount) GTEST_SKIP() << "needs 22 GB of device memory";
  const Sampler& sampler = formula_sampler("beta");
  const DeviceArray<float> out(kCount);
  sampler.fill(out.span(), {.seed = 2, .offset = 1});
  for (const std::size_t first : {(1ULL << 31U) - 5000, (1ULL << 32U) - 9000}) {
    EXPECT_EQ(out.read(first, 10'000),
              sampler.sample<float>(10'000, {.seed = 2, .offset = 1 + first}));
  }
}

TEST_F(OnGpu, FewSamplesAtOneInAMillionGoByRounds) {
  const Sampler sampler("dnorm(x,0,1e-6)", {-1, 1}, Proposal::uniform(-1, 1));
  std::vector<double> out(5);
  EXPECT_EQ(sampler.fill(std::span(out), {.backend = Backend::kCuda}).backend,
            Backend::kCudaRounds);
  EXPECT_EQ(out, sampler.sample(5, {.backend = Backend::kCpu}));
}

TEST_P(EachCudaBackend, TakesParametersInHostOrDeviceMemory) {
  const Sampler& sampler = formula_sampler("plane family");
  std::vector<double> means = random_parameters(sampler, 5000)[0];
  const std::vector<double> one_scale{1.25};
  const auto expected = sampler.sample(5000, {.given = {means, one_scale}});
  const DeviceArray on_device(means);
  const DeviceArray<double> out(5000);
  for (const Backend backend : {GetParam(), Backend::kCpu}) {
    const Draw draw{.given = {on_device.span(), one_scale}, .backend = backend};
    EXPECT_EQ(sampler.sample(5000, draw), expected);
    sampler.fill(out.span(), draw);
    EXPECT_EQ(out.read(), expected);
  }
  means[4000] = means[123] = kNaN;
  EXPECT_THAT(
      [&] {
        sampler.sample(5000, {.offset = 9, .given = {means, one_scale}, .backend = GetParam()});
      },
      refuses("m is nan at index 123"));
}

TEST_P(EachCudaBackend, LargeJobWithParametersGoesToTheHostInParts) {
  constexpr std::size_t kCount = 9'000'001;
  const Sampler& sampler = formula_sampler("gamma family");
  std::vector<double> shapes = random_parameters(sampler, kCount)[0];
  const auto expected = sampler.sample(kCount, {.given = {shapes}, .backend = Backend::kCpu});
  const DeviceArray on_device(shapes);
  for (const unsigned gpus : {1, 0}) {
    for (const Given& given : {Given(shapes), Given(on_device.span())}) {
      EXPECT_TRUE(sampler.sample(kCount, {.given = {given}, .backend = GetParam(), .gpus = gpus}) ==
                  expected);
    }
  }
  shapes[8'000'000] = shapes[4'000'000] = kNaN;
  EXPECT_THAT(
      [&] { sampler.sample(kCount, {.given = {shapes}, .backend = GetParam(), .gpus = 0}); },
      refuses("a is nan at index 4000000"));
}

TEST_F(OnGpu, SeveralGpusShareAJobAndLeaveTheDeviceAsItWas) {
  if (cuda_device_count() < 2) GTEST_SKIP() << "needs two GPUs";
  const Sampler& sampler = formula_sampler("box");
  const int before = use_cuda_device(1);
  EXPECT_TRUE(sampler.sample(1'000'001, {.backend = Backend::kCuda, .gpus = 0}) ==
              sampler.sample(1'000'001, {.backend = Backend::kCpu}));
  EXPECT_EQ(use_cuda_device(before), 1);
}

TEST_F(OnGpu, AChangeOfVariablesCanBeCaptured) {
  const DeviceArray<double> out(3000);
  const DeviceStatus status;
  run_as_graph(
      [&](CudaStream stream) { substituted_sampler().enqueue(out.span(), {}, status, stream); });
  substituted_sampler().collect(status);
  EXPECT_EQ(out.read(), substituted_sampler().sample(1000, {.backend = Backend::kCuda}));
}

TEST_F(OnGpu, CpuBackendFillsDeviceMemory) {
  const Sampler& sampler = formula_sampler("beta");
  const DeviceArray<double> out(1000);
  EXPECT_EQ(sampler.fill(out.span(), {.backend = Backend::kCpu}).backend, Backend::kCpu);
  EXPECT_EQ(out.read(), sampler.sample(1000));
}

TEST_F(OnGpu, EnqueueCanBeCapturedOnFirstUse) {
  const Sampler sampler("dgamma(x,3)");
  const DeviceArray<double> out(10'000);
  const DeviceStatus status;
  run_as_graph([&](CudaStream stream) { sampler.enqueue(out.span(), {.seed = 4}, status, stream); },
               [&] { EXPECT_TRUE(std::isnan(out.read()[0])); });
  std::vector<double> expected(10'000);
  EXPECT_EQ(sampler.collect(status), sampler.fill(std::span(expected), {.seed = 4}).proposals);
  EXPECT_EQ(out.read(), expected);
  EXPECT_EQ(sampler.collect(status), 0U);
}

TEST_F(OnGpu, RefusesWhatCannotRunThere) {
  std::vector<double> host(10);
  EXPECT_THAT([&] { formula_sampler("beta").fill(DeviceSpan(host.data(), 10)); },
              refuses("not wholly device memory"));
  const Sampler opaque([](double x) { return x; }, {0, 1}, Proposal::uniform(), 1);
  EXPECT_THAT([&] { opaque.sample(10, {.backend = Backend::kCuda}); }, refuses("no device code"));
}

using cuda::Compiling;
using cuda::Kernel;

/// Runs `work` under another choice of when to compile.
template <class Work>
auto with(Compiling choice, Work work) {
  const Compiling before = cuda::compiling().exchange(choice);
  auto result = work();
  cuda::compiling() = before;
  return result;
}

/// A fall back to the interpreter would pass every other check.
bool is_compiled(const Plan& plan, Kernel kernel) {
  return with(Compiling::kWhenWorthIt,
              [&] { return cuda::replacements_for(plan, kernel, 0, nullptr).main != nullptr; });
}

TEST_P(EachCudaBackend, CompiledKernelsGiveTheInterpretersBits) {
  const Kernel kernel = GetParam() == Backend::kCudaFused ? Kernel::kFused : Kernel::kRound;
  std::vector<CompiledCase> cases = compiled_cases();
  cases.push_back({"substituted", substituted_sampler()});
  for (const CompiledCase& one : cases) {
    SCOPED_TRACE(one.name);
    const auto columns = random_parameters(one.sampler, 50'001);
    const Draw draw{.offset = 3, .given = {columns.begin(), columns.end()}, .backend = GetParam()};
    const auto sample = [&] {
      if (!one.floats) return one.sampler.sample(50'001, draw);
      const std::vector<float> floats = one.sampler.sample<float>(50'001, draw);
      return std::vector<double>(floats.begin(), floats.end());
    };
    EXPECT_TRUE(with(Compiling::kAlways, sample) == with(Compiling::kNever, sample));
    EXPECT_TRUE(is_compiled(one.plan(), one.name == "substituted" ? Kernel::kRestore : kernel));
  }
}

TEST_F(OnGpu, CaptureCompilesNothingButTakesWhatIsCompiled) {
  // No other test has this program, which its constants are part of.
  const Sampler sampler("dgamma(x,3.25)");
  const std::vector<double> expected = sampler.sample(10'000, {.backend = Backend::kCpu});
  const DeviceStatus status;
  const auto replay = [&] {
    const DeviceArray<double> out(10'000);
    run_as_graph([&](CudaStream stream) { sampler.enqueue(out.span(), {}, status, stream); });
    return out.read();
  };
  EXPECT_EQ(with(Compiling::kAlways, replay), expected);
  EXPECT_FALSE(is_compiled(sampler.model().plan(false), Kernel::kFused));
  with(Compiling::kAlways, [&] { return sampler.sample(1, {.backend = Backend::kCudaFused}); });
  EXPECT_TRUE(is_compiled(sampler.model().plan(false), Kernel::kFused));
  EXPECT_EQ(with(Compiling::kAlways, replay), expected);
}

}  // namespace
}  // namespace drape::test
