#pragma once

#include "drape/plan/model.hpp"

namespace drape {

inline bool is_cuda(Backend backend) { return backend >= Backend::kCuda; }

/// About how long one sample takes on one core, in nanoseconds. It only guides scheduling.
double sample_cost(const Model& model);

/// The part of that which turns a product's factors into the caller's variables.
double restore_cost(const Model& model);

/// About how many cores' work a GPU does.
inline constexpr double kGpuSpeed = 100;

/// `most` samples, or about as many as one core draws in that time; at least 10.
std::uint64_t affordable_samples(const Model& model, std::uint64_t most, double seconds);

/// Those that can run this model here, with kReference last; never kAuto or kCuda.
std::vector<Backend> available_backends(const Model& model);

/// The backend that will run a job: never kAuto or kCuda. Throws if the job cannot be done.
Backend choose_backend(const Model& model, std::uint64_t count, const Draw& draw, bool to_device);

/// True if a GPU should fill host memory sooner than the CPU, with time to spare.
bool repays_gpu(const Model& model, std::uint64_t count, unsigned threads, bool has_started);

/// How many share output to host memory. A job that reads one GPU's memory stays there.
unsigned gpus_for(const Model& model, const Draw& draw, unsigned installed);

/// About a tenth of a second's work.
std::uint64_t slots_between_polls(const Model& model, const Draw& draw, Backend backend,
                                  bool to_device);

}  // namespace drape
