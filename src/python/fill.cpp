#include "drape/cuda/backend.hpp"
#include "python/bindings.hpp"

namespace drape::python {
namespace {

using AnyArray = nb::ndarray<>;
using ReadArray = nb::ndarray<nb::ro>;

template <class Array>
bool is_on_device(const Array& array) {
  return array.device_type() == nb::device::cuda::value ||
         array.device_type() == nb::device::cuda_managed::value;
}

template <class Array>
void require_contiguous(const Array& array, const char* what) {
  std::int64_t step = 1;
  for (std::size_t i = array.ndim(); i-- > 0 && array.size() > 0; step *= array.shape_ptr()[i]) {
    if (array.shape(i) > 1 && array.stride(i) != step)
      throw Refusal(std::string(what) + " on a GPU must be contiguous, in C order");
  }
}

template <class Use>
auto with_type(const nb::dlpack::dtype& type, Use use) {
  if (type == nb::dtype<double>()) return use(double{});
  if (type == nb::dtype<float>()) return use(float{});
  if (type == nb::dtype<std::int64_t>()) return use(std::int64_t{});
  throw Refusal("samples are float64, float32 or, for whole numbers, int64");
}

/// Returns the number of proposals.
std::uint64_t fill(const Sampler& sampler, const AnyArray& out, std::uint64_t seed,
                   std::uint64_t stream, std::uint64_t offset, const std::vector<ReadArray>& given,
                   std::string_view backend, unsigned threads, unsigned gpus,
                   std::uintptr_t cuda_stream) {
  Draw draw{seed, stream, offset, {}, parse_backend(backend), threads, check_signals, gpus};
  int device = is_on_device(out) ? out.device_id() : -1;
  for (const ReadArray& column : given) {
    if (column.dtype() != nb::dtype<double>()) throw Refusal("parameters on a GPU must be float64");
    require_contiguous(column, "parameters");
    draw.given.emplace_back(std::span(static_cast<const double*>(column.data()), column.size()));
    draw.given.back().is_on_device = is_on_device(column);
    if (device < 0 && is_on_device(column)) device = column.device_id();
  }
  require_contiguous(out, "out");
  const nb::gil_scoped_release released;
  const cuda::DeviceScope scope(device);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): DLPack passes a stream as an integer.
  auto* const handle = reinterpret_cast<CudaStream>(cuda_stream);
  // Output to the host does not work on that stream, where the parameters may still be pending.
  if (device >= 0 && !is_on_device(out)) cuda::wait(handle);
  return with_type(out.dtype(), [&]<class Number>(Number /*zero*/) {
    auto* data = static_cast<Number*>(out.data());
    return (is_on_device(out) ? sampler.fill(DeviceSpan(data, out.size()), draw, handle)
                              : sampler.fill(std::span(data, out.size()), draw))
        .proposals;
  });
}

/// An array on a GPU, for any library to take through DLPack. `like` has its type.
nb::object device_array(const std::vector<std::size_t>& shape, const ReadArray& like, int device) {
  std::size_t bytes = like.itemsize();
  for (const std::size_t length : shape) {
    if (__builtin_mul_overflow(bytes, length, &bytes)) throw Refusal("the array is too large");
  }
  const cuda::DeviceScope scope(device);
  auto* memory = new std::shared_ptr<void>(cuda::allocate_lasting(bytes));
  const nb::capsule owner(
      memory, [](void* self) noexcept { delete static_cast<std::shared_ptr<void>*>(self); });
  return nb::ndarray<nb::array_api>(memory->get(), shape.size(), shape.data(), owner, nullptr,
                                    like.dtype(), nb::device::cuda::value, device)
      .cast();
}

}  // namespace

void bind_fill(nb::module_& module, nb::class_<Sampler>& sampler) {
  sampler.def("fill", fill);
  module.def("device_array", device_array);
  // It refuses what is read-only, and copies nothing.
  module.def("host_view", [](const nb::ndarray<nb::device::cpu>& array) {
    std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
    using Held = nb::ndarray<nb::device::cpu>;
    const nb::capsule owner(new Held(array),
                            [](void* self) noexcept { delete static_cast<Held*>(self); });
    return nb::ndarray<nb::numpy>(array.data(), shape.size(), shape.data(), owner,
                                  array.stride_ptr(), array.dtype())
        .cast();
  });
}

}  // namespace drape::python
