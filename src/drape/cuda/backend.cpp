#include "drape/cuda/backend.hpp"

#include <fmt/format.h>

#include <cstring>

#include "drape/cuda/device_kernels.hpp"
#include "drape/cuda/runtime.hpp"
#include "drape/error.hpp"

namespace drape {

DeviceStatus::DeviceStatus() {
  const Status empty;
  status_ = std::static_pointer_cast<Status>(cuda::upload(&empty, sizeof(empty)));
}

namespace cuda {
namespace {

constexpr std::uint64_t kSlotsPerLaunch = std::uint64_t{1} << 31U;
/// Samples that cross between host and device at a time.
constexpr std::uint64_t kSlotsPerCopy = std::uint64_t{1} << 23U;

Plan::DeviceCopy copy_to_device(const Plan& plan) {
  std::vector<std::byte> image;
  const auto append = [&](std::span<const std::byte> bytes) {
    const std::size_t start = (image.size() + 255) / 256 * 256;
    image.resize(start);
    image.insert(image.end(), bytes.begin(), bytes.end());
    return start;
  };
  const std::size_t knots = append(plan.envelope.knot_bytes());
  const std::size_t aliases = append(std::as_bytes(std::span(plan.envelope.aliases.entries)));
  const std::size_t boxes = append(std::as_bytes(std::span(plan.envelope.boxes)));
  const std::size_t screen = append(std::as_bytes(std::span(plan.screen)));
  const std::size_t program = append(std::as_bytes(std::span(plan.model->program.instructions())));
  Plan::DeviceCopy copy{upload(image.data(), image.size()), plan.view};
  const auto at = [&](std::size_t start) -> const void* {
    return static_cast<const std::byte*>(copy.memory.get()) + start;
  };
  copy.view.envelope.knots = at(knots);
  copy.view.envelope.aliases = static_cast<const std::uint64_t*>(at(aliases));
  copy.view.envelope.boxes = static_cast<const Box*>(at(boxes));
  if (!plan.screen.empty()) copy.view.screen = static_cast<const double*>(at(screen));
  copy.view.program.instructions = static_cast<const Instruction*>(at(program));
  return copy;
}

const PlanView& device_view(const Plan& plan) {
  const int device = current_device();
  const std::scoped_lock lock(plan.device_mutex);
  Plan::DeviceCopy& copy = plan.device_copies[device];
  if (!copy.memory) copy = copy_to_device(plan);
  return copy.view;
}

const DeviceKernels& kernels_of(const Plan& plan) {
  return plan.model->kernels ? *plan.model->kernels : formula_kernels();
}

/// A kernel that wrote through a wrong pointer would wreck the caller's whole CUDA context.
void require_device_memory(const Job& job) {
  if (job.count == 0) return;
  const char* first = static_cast<const char*>(job.out);
  for (const char* byte : {first, first + job.count * job.sample_bytes() - 1}) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, byte), "inspecting the output");
    if (attributes.type == cudaMemoryTypeUnregistered) {
      throw Refusal("the DeviceSpan is not wholly device memory; pass host memory as a std::span");
    }
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != current_device()) {
      throw Refusal(fmt::format("the output is on device {}, but the current device is {}",
                                attributes.device, current_device()));
    }
  }
}

void launch_fused(const Plan& plan, const Job& job, Status* status, CudaStream stream) {
  for (std::uint64_t done = 0; done < job.count; done += kSlotsPerLaunch) {
    kernels_of(plan).launch_fused(device_view(plan), job.part(done, kSlotsPerLaunch), status,
                                  stream);
  }
}

Tally read(const Status* status, CudaStream stream) {
  Status copy;
  copy_and_wait(&copy, status, sizeof(copy), stream);
  return {copy.proposals, copy.fault};
}

void clear(Status* status, CudaStream stream) {
  check(cudaMemsetAsync(status, 0, sizeof(Status), stream), "clearing a status");
}

Tally run(const Plan& plan, const Job& job, Backend backend, CudaStream stream) {
  if (backend == Backend::kCudaRounds) {
    return run_rounds(kernels_of(plan), device_view(plan), job, plan.model->facts.acceptance,
                      stream);
  }
  const Scratch status(sizeof(Status), stream);
  clear(status.as<Status>(), stream);
  launch_fused(plan, job, status.as<Status>(), stream);
  return read(status.as<Status>(), stream);
}

/// Calls `fill` with each part of `job` and a copy of it that points to `staging`.
template <class Fill>
Tally in_parts(const Job& job, void* staging, Fill fill) {
  Tally tally;
  for (std::uint64_t done = 0; done < job.count && !tally.is_faulty(); done += kSlotsPerCopy) {
    const Job part = job.part(done, kSlotsPerCopy);
    Job staged = part;
    staged.out = staging;
    tally.add(fill(part, staged));
  }
  return tally;
}

std::size_t staging_bytes(const Job& job) {
  return std::clamp<std::uint64_t>(job.count, 1, kSlotsPerCopy) * job.sample_bytes();
}

}  // namespace

Tally fill_device(const Plan& plan, const Job& job, Backend backend, CudaStream stream) {
  require_device_memory(job);
  return run(plan, job, backend, stream);
}

Tally fill_host(const Plan& plan, const Job& job, Backend backend) {
  CudaStream stream = cudaStreamPerThread;
  const Scratch staging(staging_bytes(job), stream);
  return in_parts(job, staging.as(), [&](const Job& part, const Job& staged) {
    const Tally tally = run(plan, staged, backend, stream);
    if (!tally.is_faulty())
      copy_and_wait(part.out, staged.out, part.count * job.sample_bytes(), stream);
    return tally;
  });
}

Tally fill_device_from_host(const Job& job, const std::function<Tally(const Job&)>& fill,
                            CudaStream stream) {
  require_device_memory(job);
  std::vector<std::byte> staging(staging_bytes(job));
  return in_parts(job, staging.data(), [&](const Job& part, const Job& staged) {
    const Tally tally = fill(staged);
    copy_and_wait(part.out, staged.out, part.count * job.sample_bytes(), stream);
    return tally;
  });
}

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream) {
  require_device_memory(job);
  launch_fused(plan, job, status, stream);
}

Tally collect(Status* status, CudaStream stream) {
  const Tally tally = read(status, stream);
  clear(status, stream);
  check(cudaStreamSynchronize(stream), "waiting for the stream");
  return tally;
}

}  // namespace cuda
}  // namespace drape
