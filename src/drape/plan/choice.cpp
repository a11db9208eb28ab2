#include "drape/plan/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "drape/cpu/parallel.hpp"
#include "drape/cuda/backend.hpp"
#include "drape/error.hpp"

namespace drape {
namespace {

// Times are in nanoseconds.
/// What a GPU must save to be worth starting, and to be worth taking once it has been.
constexpr double kWorthStarting = 2e9;
constexpr double kWorthTaking = 1e7;
/// What a number costs to bring back from a GPU.
constexpr double kTransferCost = 1;
/// How many times as long one GPU thread takes over an attempt as a core's lanes do.
constexpr double kGpuThreadLag = 200;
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

bool reads_device(const Model& model, const Draw& draw) {
  return model.is_device_only || std::ranges::any_of(draw.given, &Given::is_on_device);
}

/// Copying overlaps sampling, so the slower of the two counts.
double gpu_sample_cost(const Model& model, bool to_device) {
  return std::max(sample_cost(model) / kGpuSpeed, to_device ? 0 : kTransferCost * model.variables);
}

bool prefers_gpu(const Model& model, std::uint64_t count, const Draw& draw, bool to_device) {
  if (!has_kernels(model)) return false;
  if (to_device || reads_device(model, draw)) return true;
  return repays_gpu(model, count, draw.threads, cuda::has_started()) && cuda::is_ready();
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
    const double drawing = model.propose_point ? 60 : (model.joint.laws.empty() ? 4 : 9);
    return (evaluation + drawing * model.variables) / acceptance;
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

bool repays_gpu(const Model& model, std::uint64_t count, unsigned threads, bool has_started) {
  const double least = has_started ? kWorthTaking : kWorthStarting;
  const double cost = sample_cost(model);
  const auto samples = static_cast<double>(count);
  // Counting the cores takes a system call, which a small job should not pay for.
  if (cost * samples < least) return false;
  const double on_gpu = std::max(gpu_sample_cost(model, false) * samples,
                                 kGpuThreadLag * cost * model.facts.acceptance);
  return cost * samples / cpu::thread_limit(threads) - on_gpu > least;
}

unsigned gpus_for(const Model& model, const Draw& draw, unsigned installed) {
  if (reads_device(model, draw)) return 1;
  return draw.gpus == 0 ? installed : std::min(draw.gpus, installed);
}

std::uint64_t slots_between_polls(const Model& model, const Draw& draw, Backend backend,
                                  bool to_device) {
  const double cores = backend == Backend::kReference ? 0.05 : std::max(draw.threads, 2U);
  const double cost =
      is_cuda(backend) ? gpu_sample_cost(model, to_device) : sample_cost(model) / cores;
  return std::bit_floor(static_cast<std::uint64_t>(1 + 1e8 / cost));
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
