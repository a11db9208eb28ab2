// Compton scattering of photons in a slab, as a CUDA kernel, checked against the CPU loop.
#include <stdexcept>
#include <string>
#include <vector>

#include "experiment.hpp"

namespace {

/// The usual exit status of a test that cannot run.
constexpr int kSkipped = 77;
constexpr unsigned kThreads = 128;

__global__ void transport_kernel(const Views views, History* histories) {
  const unsigned photon = blockIdx.x * blockDim.x + threadIdx.x;
  if (photon < kPhotons) histories[photon] = transport(views, kSeed, photon);
}

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

Tallies run_on_gpu(const Samplers& samplers) {
  const Views views{samplers.klein_nishina.device_view(), samplers.uniform.device_view()};
  std::vector<History> histories(kPhotons);
  const std::size_t bytes = histories.size() * sizeof(History);
  History* on_device = nullptr;
  check(cudaMalloc(&on_device, bytes));
  transport_kernel<<<(kPhotons + kThreads - 1) / kThreads, kThreads>>>(views, on_device);
  check(cudaGetLastError());
  check(cudaMemcpy(histories.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(on_device));

  Tallies tallies;
  for (const History& history : histories) tallies.add(history);
  samplers.klein_nishina.check(tallies.fault);
  return tallies;
}

/// Both sides follow the same photons, and rounding may send at most a rare one another way.
/// Independent runs would differ by hundreds.
bool agree(const Tallies& a, const Tallies& b) {
  double moved = 0;
  for (int fate = 0; fate < kFateCount; ++fate) moved += std::fabs(a.fates[fate] - b.fates[fate]);
  return moved <= 2 && std::fabs(a.collisions - b.collisions) <= 50 &&
         std::fabs(a.excess - b.excess) <= 1;
}

}  // namespace

int main() try {
  if (const std::string obstacle = drape::cuda_obstacle(); !obstacle.empty()) {
    std::printf("skipped: %s\n", obstacle.c_str());
    return kSkipped;
  }
  const Samplers samplers;
  const Tallies gpu = run_on_gpu(samplers);
  const Tallies cpu = run_on_cpu(samplers);
  const bool is_gpu_right = report("GPU", gpu);
  const bool is_cpu_right = report("CPU", cpu);
  std::puts(agree(gpu, cpu) ? "The tallies agree." : "The tallies disagree.");
  return is_gpu_right && is_cpu_right && agree(gpu, cpu) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "compton: %s\n", error.what());
  return 1;
}
