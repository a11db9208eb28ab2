#include "drape/cuda/backend.hpp"

#include <fmt/format.h>

#include <cstring>

#include "drape/cuda/compiled.hpp"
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

/// What the workers of a job to the host take between them, with room for a plan.
constexpr std::size_t kWorkingBytes = 16 * kPinnedBytes;

std::atomic<bool> is_started = false;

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
    const JointTables& joint = plan.model->joint;
    visit(joint.aliases.entries, view.joint.choice.aliases);
    visit(joint.pieces, view.joint.pieces);
    visit(joint.sides, view.joint.sides);
    visit(joint.frames, view.joint.frames);
    visit(joint.laws, view.joint.law);
    const DiscreteTables& law = plan.model->discrete;
    visit(law.entries, view.discrete.entries);
    visit(law.remainders, view.discrete.remainders);
    visit(law.values, view.discrete.values);
    visit(law.runs, view.discrete.runs);
    visit(family.guide, view.family.guide);
    visit(family.slabs, view.family.slabs);
    visit(family.ends.instructions(), view.family.ends.instructions);
  };
  const auto padded = [](std::size_t bytes) { return (bytes + 255) / 256 * 256; };
  std::size_t total = 0;
  for_each_array([&](const auto& array, const auto* /*pointer*/) {
    total += padded(std::span(array).size_bytes());
  });
  std::vector<std::byte> image;
  image.reserve(total);
  for_each_array([&](const auto& array, const auto* /*pointer*/) {
    const auto bytes = std::as_bytes(std::span(array));
    image.insert(image.end(), bytes.begin(), bytes.end());
    image.resize(padded(image.size()));
  });
  copy.memory = upload(image.data(), image.size());
  is_started = true;
  const auto* next = static_cast<const std::byte*>(copy.memory.get());
  for_each_array([&]<class T>(const auto& array, const T*& pointer) {
    if (!array.empty()) pointer = reinterpret_cast<const T*>(next);
    next += padded(std::span(array).size_bytes());
  });
  return copy;
}

/// The plan is on the current device.
std::shared_ptr<const DeviceKernels> kernels_of(const Plan& plan, Kernel kernel, const Job& job,
                                                CudaStream stream) {
  if (plan.model->kernels) return plan.model->kernels;
  return formula_kernels(replacements_for(plan, kernel, job.count, stream));
}

Tally read(const Status* status, CudaStream stream) {
  Status copy;
  copy_and_wait(&copy, status, sizeof(copy), stream);
  return {copy.proposals, copy.fault};
}

void clear(Status* status, CudaStream stream) {
  check(cudaMemsetAsync(status, 0, sizeof(Status), stream), "clearing a status");
}

/// Lends `launch` an empty status, and waits for what becomes of it.
template <class Launch>
Tally awaited(CudaStream stream, Launch launch) {
  const Scratch status(sizeof(Status), stream);
  clear(status.as<Status>(), stream);
  launch(status.as<Status>());
  return read(status.as<Status>(), stream);
}

}  // namespace

bool has_started() { return is_started; }

bool is_ready() try {
  if (!cuda_obstacle().empty()) return false;
  require_kernels();
  const Scratch trial(kWorkingBytes, thread_stream());
  return true;
} catch (const Failure&) {
  return false;
}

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

std::shared_ptr<void> allocate_on_device(std::size_t bytes, CudaStream stream) {
  return {Scratch::acquire(bytes, stream),
          [stream](void* memory) { Scratch::release(memory, stream); }};
}

void copy(void* to, const void* from, std::size_t bytes, CudaStream stream) {
  copy_and_wait(to, from, bytes, stream);
}

Tally fill(const Plan& plan, const Job& job, Backend backend, CudaStream stream) {
  if (backend == Backend::kCudaFused)
    return awaited(stream, [&](Status* status) { enqueue(plan, job, status, stream); });
  const PlanView& view = device_view(plan);
  const auto kernels = kernels_of(plan, Kernel::kRound, job, stream);
  const Tally tally = run_rounds(*kernels, view, job, plan.model->facts.acceptance, stream);
  if (!tally.is_faulty() && job.count > 0) kernels->launch_emit(view, job, nullptr, stream);
  wait(stream);
  return tally;
}

void enqueue(const Plan& plan, const Job& job, Status* status, CudaStream stream) {
  for (std::uint64_t done = 0; done < job.count; done += kSlotsPerLaunch) {
    const Job part = job.part(done, kSlotsPerLaunch);
    const PlanView& view = device_view(plan);
    const auto kernels = kernels_of(plan, Kernel::kFused, part, stream);
    kernels->launch_fused(view, part, status, stream);
    kernels->launch_emit(view, part, status, stream);
  }
}

Fault restore(const Plan& plan, const Drawn& drawn, const Job& job, CudaStream stream) {
  return awaited(stream, [&](Status* status) { enqueue_restore(plan, drawn, job, status, stream); })
      .fault;
}

void enqueue_restore(const Plan& plan, const Drawn& drawn, const Job& job, Status* status,
                     CudaStream stream) {
  if (job.count == 0) return;
  const PlanView& view = device_view(plan);
  launch_restore(replacements_for(plan, Kernel::kRestore, job.count, stream), view, drawn, job,
                 status, stream);
}

Tally collect(Status* status, CudaStream stream) {
  const Tally tally = read(status, stream);
  clear(status, stream);
  wait(stream);
  return tally;
}

}  // namespace cuda
}  // namespace drape
