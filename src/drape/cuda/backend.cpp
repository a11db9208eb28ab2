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
  const FamilyTables& family = plan.model->family;
  Plan::DeviceCopy copy{nullptr, plan.view};
  PlanView& view = copy.view;
  const auto for_each_array = [&](const auto& visit) {
    for (const auto& [envelope, arrays] :
         {std::pair(&plan.envelope, &view.envelope), {&family.envelopes, &view.family.envelopes}}) {
      visit(envelope->knot_bytes(), arrays->knots);
      visit(envelope->aliases.entries, arrays->aliases);
      visit(envelope->boxes, arrays->boxes);
    }
    visit(plan.screen, view.screen);
    visit(plan.model->program.instructions(), view.program.instructions);
    visit(plan.model->density.instructions(), view.density.instructions);
    visit(family.guide, view.family.guide);
    visit(family.slabs, view.family.slabs);
    visit(family.ends.instructions(), view.family.ends.instructions);
  };
  const auto padded = [](std::size_t bytes) { return (bytes + 255) / 256 * 256; };
  std::vector<std::byte> image;
  for_each_array([&](const auto& array, const auto* /*pointer*/) {
    const auto bytes = std::as_bytes(std::span(array));
    image.insert(image.end(), bytes.begin(), bytes.end());
    image.resize(padded(image.size()));
  });
  copy.memory = upload(image.data(), image.size());
  const auto* next = static_cast<const std::byte*>(copy.memory.get());
  for_each_array([&]<class T>(const auto& array, const T*& pointer) {
    if (!array.empty()) pointer = reinterpret_cast<const T*>(next);
    next += padded(std::span(array).size_bytes());
  });
  return copy;
}

const DeviceKernels& kernels_of(const Plan& plan) {
  return plan.model->kernels ? *plan.model->kernels : formula_kernels();
}

void require_device_output(const Job& job) {
  require_device_memory(job.out, job.count * job.sample_bytes());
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

const PlanView& device_view(const Plan& plan) {
  const int device = current_device();
  const std::scoped_lock lock(plan.device_mutex);
  Plan::DeviceCopy& copy = plan.device_copies[device];
  if (!copy.memory) copy = copy_to_device(plan);
  return copy.view;
}

void require_device_memory(const void* memory, std::size_t bytes) {
  if (bytes == 0) return;
  const char* first = static_cast<const char*>(memory);
  for (const char* byte : {first, first + bytes - 1}) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, byte), "inspecting a pointer");
    if (attributes.type == cudaMemoryTypeUnregistered) {
      throw Refusal("a DeviceSpan is not wholly device memory; pass host memory as a std::span");
    }
    if (attributes.type == cudaMemoryTypeDevice && attributes.device != current_device()) {
      throw Refusal(fmt::format("a DeviceSpan is on device {}, but the current device is {}",
                                attributes.device, current_device()));
    }
  }
}

std::shared_ptr<void> copy_across(const void* from, std::size_t bytes, bool to_device,
                                  CudaStream stream) {
  std::shared_ptr<void> copy;
  if (to_device) {
    copy.reset(Scratch::acquire(bytes, stream),
               [stream](void* memory) { Scratch::release(memory, stream); });
  } else {
    copy = std::make_shared_for_overwrite<double[]>(bytes / sizeof(double));
  }
  copy_and_wait(copy.get(), from, bytes, stream);
  return copy;
}

Tally fill_device(const Plan& plan, const Job& job, Backend backend, CudaStream stream) {
  require_device_output(job);
  return run(plan, job, backend, stream);
}

Tally fill_host(const Plan& plan, const Job& job, Backend backend) {
  CudaStream stream = cudaStreamLegacy;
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
  require_device_output(job);
  std::vector<std::byte> staging(staging_bytes(job));
  return in_parts(job, staging.data(), [&](const Job& part, const Job& staged) {
    const Tally tally = fill(staged);
    copy_and_wait(part.out, staged.out, part.count * job.sample_bytes(), stream);
    return tally;
  });
}

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream) {
  require_device_output(job);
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
