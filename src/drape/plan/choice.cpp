#include "drape/plan/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "drape/cpu/parallel.hpp"
#include "drape/error.hpp"

namespace drape {
namespace {

/// CPU time in nanoseconds beyond which starting CUDA pays.
constexpr double kWorthGpu = 2e9;
/// What a sample costs to bring back from a GPU, in nanoseconds.
constexpr double kTransferCost = 1;
constexpr double kMostWastedProposals = 1e14;

bool has_kernels(const Model& model) {
  return model.kernels ||
         (!model.is_opaque() && model.view.source != Source::kCustom && !model.propose_point);
}

void require_feasible(const Model& model, std::uint64_t count, const Draw& draw) {
  if (count > 0 && count - 1 > ~draw.offset) {
    throw Refusal("the offset plus the number of samples passes 2^64");
  }
  const double proposals = static_cast<double>(count) / model.facts.acceptance;
  if (model.facts.acceptance < 1e-3 && proposals > kMostWastedProposals) {
    throw Refusal(fmt::format(
        "the acceptance, about {:.2g}, is too low ever to finish: {} samples would take {:.1e} "
        "proposals.\nAsk for fewer, or use a tighter bound or proposal.",
        model.facts.acceptance, count, proposals));
  }
}

bool prefers_gpu(const Model& model, std::uint64_t count, const Draw& draw, bool to_device) {
  if (!has_kernels(model)) return false;
  const bool reads_device = std::any_of(draw.given.begin(), draw.given.end(),
                                        [](const Given& given) { return given.is_on_device; });
  if (to_device || reads_device || model.is_device_only) return true;
  const double cost = sample_cost(model);
  if (cost * static_cast<double>(count) < kWorthGpu) return false;
  const double shared_cost = cost / cpu::thread_limit(draw.threads);
  return (shared_cost - kTransferCost) * static_cast<double>(count) > kWorthGpu &&
         cuda_obstacle().empty();
}

}  // namespace

double restore_cost(const Model& model) { return 0.1 * static_cast<double>(model.program.cost()); }

double sample_cost(const Model& model) {
  if (model.view.source == Source::kProduct) {
    double cost = restore_cost(model);
    for (const Model::Part& part : model.factors) cost += sample_cost(*part.model);
    return cost;
  }
  const double evaluation =
      2 + 0.2 * static_cast<double>(model.program.cost()) + (model.is_opaque() ? 20 : 0);
  const double acceptance = model.facts.acceptance;
  if (model.view.source == Source::kJoint) {
    return (evaluation + (model.joint.pieces.empty() ? 60 : 4) * model.variables) / acceptance;
  }
  if (model.view.source == Source::kFamily)
    return 3 + 2 * (1 - acceptance) * (20 + evaluation) / acceptance;
  if (model.view.source == Source::kDiscrete) {
    const DiscreteTables& law = model.discrete;
    return (law.entries.size() > 1'000'000 ? 3 : 0.6) + (law.runs.empty() ? 0 : 2 / acceptance);
  }
  if (model.view.source != Source::kEnvelope) return evaluation / acceptance;
  return 0.6 + (1.003 - acceptance) * (20 + evaluation) / acceptance;
}

std::uint64_t affordable_samples(const Model& model, std::uint64_t most, double seconds) {
  return static_cast<std::uint64_t>(
      std::min(std::max(1e9 * seconds / sample_cost(model), 10.0), static_cast<double>(most)));
}

std::vector<Backend> available_backends(const Model& model) {
  if (!has_kernels(model) || !cuda_obstacle().empty()) return {Backend::kCpu, Backend::kReference};
  return {Backend::kCudaFused, Backend::kCudaRounds, Backend::kCpu, Backend::kReference};
}

std::uint64_t slots_between_polls(const Model& model, const Draw& draw, Backend backend) {
  const double speed =
      is_cuda(backend) ? 100 : (backend == Backend::kReference ? 0.05 : std::max(draw.threads, 2U));
  return std::bit_floor(static_cast<std::uint64_t>(1 + speed * 1e8 / sample_cost(model)));
}

Backend choose_backend(const Model& model, std::uint64_t count, const Draw& draw, bool to_device) {
  require_feasible(model, count, draw);
  Backend backend = draw.backend;
  if (backend == Backend::kAuto) {
    backend = prefers_gpu(model, count, draw, to_device) ? Backend::kCuda : Backend::kCpu;
  }
  if (is_cuda(backend) || to_device) {
    if (const std::string obstacle = cuda_obstacle(); !obstacle.empty()) {
      throw Failure(fmt::format("CUDA cannot run here: {}", obstacle));
    }
  }
  if (!is_cuda(backend)) return backend;
  if (!has_kernels(model)) {
    throw Refusal(
        "this function or proposal has no device code.\nPass it through drape::on_device or "
        "drape::device_sampler, from <drape/cuda.cuh>, in a file compiled by nvcc.");
  }
  if (backend != Backend::kCuda) return backend;
  // With few slots and many attempts each, only rounds can keep a GPU's threads busy.
  const bool starves_fused = count < 20'000 && model.facts.acceptance < 0.005;
  return starves_fused ? Backend::kCudaRounds : Backend::kCudaFused;
}

}  // namespace drape
