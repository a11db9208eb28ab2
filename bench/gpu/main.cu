// Times the CUDA backends beside their peers, and prints one table.
#include <cstdio>
#include <string>

#include "bench/gpu/peers.cuh"
#include "bench/gpu/timing.cuh"
#include "bench/joint_cases.hpp"
#include "drape/cuda.cuh"

namespace drape::bench {
namespace {

constexpr std::size_t kCount = std::size_t{1} << 28U;

struct Wiggle {
  static constexpr const char* kName = "28%";
  static constexpr const char* kFormula = "exp(-x^4)*sin(10*x)^2";
  static constexpr const char* kProposal = "laplace(0,1)";
  static constexpr double kBound = 3.208;
  static constexpr Domain kDomain{};

  __host__ __device__ double operator()(double x) const {
    const double s = std::sin(10 * x);
    return std::exp(-x * x * x * x) * s * s;
  }
  __device__ static double propose(double u) {
    return std::copysign(std::log(2 * std::fmin(u, 1 - u)), u - 0.5);
  }
  __device__ static double ratio(double x) {
    return Wiggle{}(x)*std::exp(std::fabs(x)) * (2 / kBound);
  }
};

struct Spike {
  static constexpr const char* kName = "1%";
  static constexpr const char* kFormula = "exp(-(125*x)^2/2)";
  static constexpr const char* kProposal = "uniform(-1,1)";
  static constexpr double kBound = 2;
  static constexpr Domain kDomain{-1, 1};

  __host__ __device__ double operator()(double x) const {
    return std::exp(-0.5 * (125 * x) * (125 * x));
  }
  __device__ static double propose(double u) { return 2 * u - 1; }
  __device__ static double ratio(double x) { return Spike{}(x); }
};

void row(const std::string& name, double seconds, const char* peer = "", double peer_seconds = 0) {
  std::printf("%-44s %10.3f ms", name.c_str(), seconds * 1e3);
  if (peer_seconds > 0) std::printf("  %6.2fx %s", peer_seconds / seconds, peer);
  std::printf("\n");
  std::fflush(stdout);
}

template <class Real>
double time_fused(const Sampler& sampler, void* out, std::size_t count, int repeats) {
  const DeviceStatus status;
  const double seconds = median_seconds(repeats, [&] {
    sampler.enqueue(DeviceSpan(static_cast<Real*>(out), count), {.seed = 1}, status);
  });
  sampler.collect(status);
  return seconds;
}

void automatic(double* out) {
  const auto time_memset = [&](std::size_t bytes) {
    return median_seconds(21,
                          [&] { cuda::check(cudaMemsetAsync(out, 1, bytes), "setting memory"); });
  };
  const double doubles = time_memset(8 * kCount);
  const double floats = time_memset(4 * kCount);
  const Curand curand;
  const double normals = median_seconds(
      21, [&] { check(curandGenerateNormalDouble(curand.get(), out, kCount, 0, 1)); });
  row("cudaMemset, doubles", doubles);
  row("cudaMemset, floats", floats);
  row("curandGenerateNormalDouble", normals);
  for (const auto& [name, formula] : {std::pair<std::string, const char*>{"uniform", "dunif(x)"},
                                      {"normal", "dnorm(x)"},
                                      {"beta", "dbeta(x,10,20)"},
                                      {"gamma", "dgamma(x,5)"},
                                      {"wiggle", Wiggle::kFormula}}) {
    const Sampler sampler(formula);
    const double seconds = time_fused<double>(sampler, out, kCount, 21);
    row(name + ", automatic, doubles", seconds, "cudaMemset", doubles);
    if (name == "normal") row(name + ", automatic, doubles", seconds, "cuRAND", normals);
    row(name + ", automatic, floats", time_fused<float>(sampler, out, kCount, 21), "cudaMemset",
        floats);
    if (name == "beta" || name == "wiggle") {
      std::printf("%-44s %10.3f us\n", (name + ", 1e4 doubles").c_str(),
                  1e6 * time_fused<double>(sampler, out, 10'000, 101));
    }
  }
}

void family(double* out) {
  const Sampler sampler(Family{"x^(a-1)*exp(-x)", {{"a", 1, 30}}, 0});
  thrust::device_vector<double> shapes(kCount);
  const Curand curand;
  check(curandGenerateUniformDouble(curand.get(), shapes.data().get(), kCount));
  using thrust::placeholders::_1;
  thrust::transform(shapes.begin(), shapes.end(), shapes.begin(), 1.0 + 29.0 * _1);
  const Draw draw{.given = {DeviceSpan(shapes.data().get(), kCount)}};
  const DeviceStatus status;
  row("gamma, a shape for each sample, doubles",
      median_seconds(11, [&] { sampler.enqueue(DeviceSpan(out, kCount), draw, status); }));
  sampler.collect(status);
}

void joint() {
  constexpr std::size_t kRows = std::size_t{1} << 26U;
  for (const auto& [name, density] : {std::pair<std::string, Joint>{"2-D banana", banana()},
                                      {"6-D logistic chain", logistic_chain()}}) {
    const Sampler sampler(density);
    thrust::device_vector<double> rows(kRows * sampler.variables());
    row(name + ", fused, 2^26 rows",
        time_fused<double>(sampler, rows.data().get(), rows.size(), 5));
  }
}

template <class Problem>
void plain(double* out) {
  const std::string name = std::string("plain rejection at ") + Problem::kName;
  const double loop =
      median_seconds(3, [&] { loop_kernel<Problem><<<kCount / 256, 256>>>(out, kCount); });
  ObviousPipeline<Problem> pipeline;
  const double obvious = median_seconds(3, [&] { pipeline.fill(out, kCount); });
  row(name + ", one-loop kernel", loop);
  row(name + ", obvious pipeline", obvious);
  for (const auto& [kind, density] : {std::pair<std::string, Density>{"formula", Problem::kFormula},
                                      {"functor", on_device(Problem{})}}) {
    const Sampler sampler(density, Problem::kDomain, Proposal::parse(Problem::kProposal),
                          Problem::kBound);
    row(name + ", fused, " + kind, time_fused<double>(sampler, out, kCount, 3), "one-loop kernel",
        loop);
    const double rounds = median_seconds(3, [&] {
      sampler.fill(DeviceSpan(out, kCount), {.seed = 1, .backend = Backend::kCudaRounds});
    });
    row(name + ", rounds, " + kind, rounds, "obvious pipeline", obvious);
  }
}

}  // namespace
}  // namespace drape::bench

int main(int argc, char** argv) try {
  using namespace drape::bench;
  const std::string only = argc > 1 ? argv[1] : "";
  cudaDeviceProp device{};
  drape::cuda::check(cudaGetDeviceProperties(&device, 0), "naming the device");
  std::printf("%s, 2^28 samples, median of device-event times\n", device.name);
  thrust::device_vector<double> out(kCount + ObviousPipeline<Wiggle>::kBatch);
  if (only.empty() || only == "automatic") {
    automatic(out.data().get());
    family(out.data().get());
  }
  if (only.empty() || only == "joint") joint();
  if (only.empty() || only == "plain") {
    plain<Wiggle>(out.data().get());
    plain<Spike>(out.data().get());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
