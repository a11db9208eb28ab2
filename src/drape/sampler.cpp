#include "drape/sampler.hpp"

#include "drape/cpu/schedule.hpp"
#include "drape/cuda/backend.hpp"
#include "drape/error.hpp"
#include "drape/plan/build.hpp"
#include "drape/plan/choice.hpp"
#include "drape/plan/faults.hpp"

namespace drape {
namespace {

Report reported(const Model& model, const Tally& tally, std::uint64_t count, Backend backend) {
  raise_any_fault(model, tally.fault);
  return {count, tally.proposals, backend};
}

}  // namespace

Sampler::Sampler(const Density& density, Domain domain)
    : model_(build_automatic(density, domain)) {}

Sampler::Sampler(const Density& density, Domain domain, const Proposal& proposal,
                 std::optional<double> bound)
    : model_(build_plain(density, domain, proposal, bound)) {}

Sampler::Sampler(const Density& density, Domain domain, LogConcave /*declaration*/)
    : model_(build_log_concave(density, domain)) {}

Sampler::Sampler(const Density& density, const Sampler& above, double bound)
    : model_(build_beneath(density, above.model(), bound)) {}

const Facts& Sampler::facts() const { return model_->facts; }

Backend Sampler::backend_for(std::uint64_t count, const Draw& draw) const {
  return choose_backend(*model_, count, draw, false);
}

Report Sampler::fill_host(const Output& out, const Draw& draw) const {
  const Backend backend = backend_for(out.count, draw);
  const Plan& plan = model_->plan(out.floats);
  const Job job = plan.job(draw, out.data, out.count);
  const Tally tally = is_cuda(backend) ? cuda::fill_host(plan, job, backend)
                                       : cpu::fill(plan, job, backend, draw.threads);
  return reported(*model_, tally, out.count, backend);
}

Report Sampler::fill_device(const Output& out, const Draw& draw, CudaStream stream) const {
  const Backend backend = choose_backend(*model_, out.count, draw, true);
  const Plan& plan = model_->plan(out.floats);
  const Job job = plan.job(draw, out.data, out.count);
  const auto on_host = [&](const Job& part) {
    return cpu::fill(plan, part, backend, draw.threads);
  };
  const Tally tally = is_cuda(backend) ? cuda::fill_device(plan, job, backend, stream)
                                       : cuda::fill_device_from_host(job, on_host, stream);
  return reported(*model_, tally, out.count, backend);
}

void Sampler::enqueue_device(const Output& out, const Draw& draw, const DeviceStatus& status,
                             CudaStream stream) const {
  Draw fused = draw;
  if (draw.backend == Backend::kAuto || draw.backend == Backend::kCuda) {
    fused.backend = Backend::kCudaFused;
  }
  if (choose_backend(*model_, out.count, fused, true) != Backend::kCudaFused) {
    throw Refusal("only cuda-fused can be enqueued; use fill for the other backends");
  }
  const Plan& plan = model_->plan(out.floats);
  cuda::enqueue(plan, plan.job(draw, out.data, out.count), status.get(), stream);
}

std::uint64_t Sampler::collect(const DeviceStatus& status, CudaStream stream) const {
  const Tally tally = cuda::collect(status.get(), stream);
  raise_any_fault(*model_, tally.fault);
  return tally.proposals;
}

}  // namespace drape
