#include "drape/cuda/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include "drape/error.hpp"

namespace drape::cuda {
namespace {

// Defines kHeaderNames and kHeaderTexts.
#include "kernel_headers.inc"

constexpr int kMajor = CUDART_VERSION / 1000;
constexpr int kMinor = CUDART_VERSION % 1000 / 10;

template <class Function, class... Arguments>
void call(const char* name, Arguments... arguments) {
  void* const library =
      ::dlopen(fmt::format("libnvrtc.so.{}", kMajor).c_str(), RTLD_NOW | RTLD_NODELETE);
  if (library == nullptr) throw Failure(fmt::format("libnvrtc.so.{} was not found", kMajor));
  auto* const function = reinterpret_cast<Function*>(::dlsym(library, name));
  ::dlclose(library);
  if (function == nullptr || function(arguments...) != NVRTC_SUCCESS)
    throw Failure(fmt::format("{} failed", name));
}
#define DRAPE_NVRTC(name, ...) call<decltype(name)>(#name, __VA_ARGS__)

/// Another release's `exp` and its kin might round differently from the interpreter's.
void require_own_release() {
  int major = 0;
  int minor = 0;
  DRAPE_NVRTC(nvrtcVersion, &major, &minor);
  if (major != kMajor || minor != kMinor) {
    throw Failure(fmt::format("NVRTC is {}.{}, but drape was built with CUDA {}.{}", major, minor,
                              kMajor, kMinor));
  }
}

void build(nvrtcProgram program, const KernelSource& source, int architecture, Cubin& cubin) {
  for (const std::string& kernel : source.kernels)
    DRAPE_NVRTC(nvrtcAddNameExpression, program, kernel.c_str());
  const std::string target = fmt::format("--gpu-architecture=sm_{}", architecture);
  const std::array options{target.c_str(),    "--std=c++20",
                           "--fmad=false",    "--device-as-default-execution-space",
                           "--device-int128", "--ptxas-options=-v"};
  DRAPE_NVRTC(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data());
  for (const std::string& kernel : source.kernels) {
    const char* symbol = nullptr;
    DRAPE_NVRTC(nvrtcGetLoweredName, program, kernel.c_str(), &symbol);
    cubin.symbols.emplace_back(symbol);
  }
  std::size_t size = 0;
  DRAPE_NVRTC(nvrtcGetCUBINSize, program, &size);
  std::string bytes(size, 0);
  DRAPE_NVRTC(nvrtcGetCUBIN, program, bytes.data());
  cubin.bytes = std::move(bytes);
}

std::string log_of(nvrtcProgram program) {
  std::size_t size = 0;
  DRAPE_NVRTC(nvrtcGetProgramLogSize, program, &size);
  std::vector<char> log(size + 1);
  DRAPE_NVRTC(nvrtcGetProgramLog, program, log.data());
  return log.data();
}

}  // namespace

Cubin compile(const KernelSource& source, int architecture) try {
  require_own_release();
  const std::string text = fmt::format(
      "#include \"kernels/compiled.cuh\"\nnamespace drape::cuda {{\n{}}}\n", source.text);
  nvrtcProgram program = nullptr;
  DRAPE_NVRTC(nvrtcCreateProgram, &program, text.c_str(), "formula.cu",
              static_cast<int>(std::size(kHeaderNames)), kHeaderTexts, kHeaderNames);
  Cubin cubin;
  try {
    build(program, source, architecture, cubin);
  } catch (const Failure& failure) {
    cubin.log = fmt::format("{}\n", failure.what());
  }
  cubin.log += log_of(program);
  DRAPE_NVRTC(nvrtcDestroyProgram, &program);
  return cubin;

} catch (const Failure& failure) {
  return {.log = failure.what()};
}

}  // namespace drape::cuda
