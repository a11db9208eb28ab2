#include <thrust/execution_policy.h>
#include <thrust/system_error.h>

#include <string>

#include "drape/cuda/runtime.hpp"
#include "drape/error.hpp"
#include "kernels/rounds_pipeline.hpp"

namespace drape::cuda {
namespace {

constexpr double kMostItems = 1 << 25;

/// Gives Thrust its temporary storage from the scratch pool.
struct PoolAllocator {
  using value_type = char;
  CudaStream stream;

  char* allocate(std::size_t bytes) const {
    return static_cast<char*>(Scratch::acquire(bytes, stream));
  }
  void deallocate(char* memory, std::size_t /*bytes*/) const { Scratch::release(memory, stream); }
};

}  // namespace

Tally run_rounds(const DeviceKernels& kernels, const PlanView& plan, const Job& job,
                 double acceptance, CudaStream stream) try {
  const auto capacity = static_cast<std::uint32_t>(
      std::clamp(4 * static_cast<double>(job.count) / acceptance, 0x1p16, kMostItems));
  const Scratch scratch(capacity * RoundMemory::kBytesPerItem, stream);
  PoolAllocator allocator{stream};
  const auto policy = thrust::cuda::par_nosync(allocator).on(stream);
  const auto attempt = [&](const Round& round) { kernels.launch_round(plan, round, stream); };
  return fill_in_rounds(policy, job, acceptance, {scratch.as(), capacity}, attempt);

} catch (const thrust::system_error& error) {
  throw Failure(std::string("CUDA failed while compacting: ") + error.what());
}

}  // namespace drape::cuda
