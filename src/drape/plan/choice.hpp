#pragma once

#include "drape/plan/model.hpp"

namespace drape {

inline bool is_cuda(Backend backend) { return backend >= Backend::kCuda; }

/// About how long one sample takes on one core, in nanoseconds. It only guides scheduling.
double sample_cost(const Model& model);

/// The backend that will run a job: never kAuto or kCuda. Throws if the job cannot be done.
Backend choose_backend(const Model& model, std::uint64_t count, const Draw& draw, bool to_device);

}  // namespace drape
