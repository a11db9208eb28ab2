// The CUDA backends of a build without the toolkit.
#include "drape/cuda/backend.hpp"
#include "drape/error.hpp"

namespace drape {

std::string cuda_obstacle() { return "drape was built without CUDA"; }

DeviceStatus::DeviceStatus() { throw Failure(cuda_obstacle()); }

namespace cuda {

Tally fill_device(const Plan& /*plan*/, const Job& /*job*/, Backend /*backend*/,
                  CudaStream /*stream*/) {
  throw Failure(cuda_obstacle());
}

Tally fill_host(const Plan& /*plan*/, const Job& /*job*/, Backend /*backend*/) {
  throw Failure(cuda_obstacle());
}

Tally fill_device_from_host(const Job& /*job*/, const std::function<Tally(const Job&)>& /*fill*/,
                            CudaStream /*stream*/) {
  throw Failure(cuda_obstacle());
}

void enqueue(const Plan& /*plan*/, const Job& /*job*/, Status* /*status*/, CudaStream /*stream*/) {
  throw Failure(cuda_obstacle());
}

Tally collect(Status* /*status*/, CudaStream /*stream*/) { throw Failure(cuda_obstacle()); }

}  // namespace cuda
}  // namespace drape
