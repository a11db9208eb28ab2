#include "drape/plan/run.hpp"

#include <fmt/format.h>

#include "drape/cpu/schedule.hpp"
#include "drape/cuda/backend.hpp"
#include "drape/error.hpp"
#include "drape/plan/choice.hpp"
#include "drape/plan/faults.hpp"
#include "drape/plan/given.hpp"

namespace drape {
namespace {

/// Numbers that cross between host and device at a time.
constexpr std::uint64_t kStagedNumbers = std::uint64_t{1} << 23U;
/// Rows that the CPU takes through all the factors while they are in cache.
constexpr std::uint64_t kRowsInCache = 8192;

/// The whole call as one job, which has no key yet.
Job layout_of(const Model& model, const Output& out, const Draw& draw) {
  Job job{.finish = {.floats = out.floats},
          .offset = draw.offset,
          .count = count_of(model, out),
          .out = out.data};
  if (!out.columns.empty()) job.out = out.columns[0].first;
  job.stride = out.columns.empty() ? model.variables : 1;
  for (unsigned i = 1; i < model.variables; ++i) {
    job.column_bytes[i] =
        out.columns.empty()
            ? static_cast<std::ptrdiff_t>(i * job.sample_bytes())
            : static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(out.columns[i].first) -
                                          reinterpret_cast<std::uintptr_t>(job.out));
  }
  return job;
}

/// Calls `use` with each run of bytes that a job writes.
template <class Use>
void for_each_run(const Job& job, unsigned variables, Use use) {
  for (unsigned i = 0; i < variables / job.stride; ++i)
    use(i, job.count * job.stride * job.sample_bytes());
}

char* column_of(const Job& job, unsigned i) {
  return static_cast<char*>(job.out) + job.column_bytes[i];
}

void require_device_output(const Model& model, const Job& job) {
  for_each_run(job, model.variables, [&](unsigned i, std::size_t bytes) {
    cuda::require_device_memory(column_of(job, i), bytes);
  });
}

/// Calls `use` with each factor's plan and its share of `whole`.
template <class Use>
void for_each_factor(const Model& model, const Draw& draw, const Job& whole, Use use) {
  const Plan& top = model.plan(whole.finish.floats);
  Job job = whole;
  if (model.factors.empty()) {
    job.key = make_key(top.fingerprint, draw.seed, draw.stream);
    job.finish = top.finish;
    return use(top, job);
  }
  // Each has a key of its own, even if two are the same law.
  Block fingerprint = top.fingerprint;
  for (const Model::Part& part : model.factors) {
    const Plan& plan = part.model->plan(whole.finish.floats);
    ++fingerprint.low;
    job.key = make_key(fingerprint, draw.seed, draw.stream);
    job.finish = plan.finish;
    job.out = column_of(whole, part.variables[0]);
    for (std::size_t i = 0; i < part.variables.size(); ++i) {
      job.column_bytes[i] =
          whole.column_bytes[part.variables[i]] - whole.column_bytes[part.variables[0]];
    }
    use(plan, job);
  }
}

/// A tally that knows the plan and key of its fault.
struct Total {
  Tally tally;
  const Plan* plan = nullptr;
  Key key;

  void add(const Total& other) {
    if (other.tally.is_faulty() &&
        (!tally.is_faulty() || other.tally.fault.slot < tally.fault.slot)) {
      plan = other.plan;
      key = other.key;
    }
    tally.add(other.tally);
  }
};

/// `whole` is in the memory that the backend writes.
Total run_in_place(const Model& model, const Draw& draw, const Job& whole, Backend backend,
                   CudaStream stream) {
  const auto fill = [&](const Job& rows, unsigned threads) {
    Total total{{rows.count}};
    for_each_factor(model, draw, rows, [&](const Plan& plan, const Job& job) {
      Tally tally = is_cuda(backend) ? cuda::fill(plan, job, backend, stream)
                                     : cpu::fill(plan, job, backend, threads);
      // A sample counts as one proposal, and one more for each rejection in any factor.
      tally.proposals -= job.count;
      total.add({tally, &plan, job.key});
    });
    return total;
  };
  if (model.factors.empty() || backend != Backend::kCpu) return fill(whole, draw.threads);
  std::mutex mutex;
  Total total;
  cpu::in_parallel((whole.count + kRowsInCache - 1) / kRowsInCache, draw.threads,
                   [&](std::uint64_t part) {
                     const Total own = fill(whole.part(part * kRowsInCache, kRowsInCache), 1);
                     const std::scoped_lock lock(mutex);
                     total.add(own);
                     return !own.tally.is_faulty();
                   });
  return total;
}

/// Makes the samples on the other side, a part at a time, and copies them across.
Total run_staged(const Model& model, const Draw& draw, const Job& whole, Backend backend,
                 CudaStream stream) {
  const std::uint64_t rows =
      std::clamp<std::uint64_t>(whole.count, 1, kStagedNumbers / model.variables);
  const auto staging =
      cuda::allocate(rows * model.variables * whole.sample_bytes(), is_cuda(backend), stream);
  Total total;
  for (std::uint64_t done = 0; done < whole.count && !total.tally.is_faulty(); done += rows) {
    const Job part = whole.part(done, rows);
    Job staged = part;
    staged.out = staging.get();
    for (unsigned i = 1; part.stride == 1 && i < model.variables; ++i)
      staged.column_bytes[i] = static_cast<std::ptrdiff_t>(i * rows * part.sample_bytes());
    total.add(run_in_place(model, draw, staged, backend, stream));
    if (total.tally.is_faulty()) break;
    for_each_run(part, model.variables, [&](unsigned i, std::size_t bytes) {
      cuda::copy(column_of(part, i), column_of(staged, i), bytes, stream);
    });
  }
  return total;
}

}  // namespace

std::uint64_t count_of(const Model& model, const Output& out) {
  if (out.columns.empty()) {
    if (out.count % model.variables == 0) return out.count / model.variables;
    throw Refusal(fmt::format("the output's {} numbers are not whole rows of {}", out.count,
                              model.variables));
  }
  if (out.columns.size() != model.variables) {
    throw Refusal(fmt::format("the output has {} columns, but the sampler has {} variables",
                              out.columns.size(), model.variables));
  }
  const std::uint64_t count = out.columns[0].second;
  for (std::size_t i = 1; i < out.columns.size(); ++i) {
    if (out.columns[i].second != count) throw Refusal("the output's columns differ in length");
    for (std::size_t j = 0; j < i; ++j) {
      const auto [low, high] =
          std::minmax({reinterpret_cast<std::uintptr_t>(out.columns[i].first),
                       reinterpret_cast<std::uintptr_t>(out.columns[j].first)});
      if (high - low < count * (out.floats ? 4 : 8)) throw Refusal("the output's columns overlap");
    }
  }
  return count;
}

Report run(const Model& model, const Output& out, bool on_device, const Draw& draw, Backend backend,
           CudaStream stream) {
  // Any refusal of the output type comes first, even for no samples.
  model.plan(out.floats);
  const LocalJob whole(layout_of(model, out, draw), draw, is_cuda(backend), stream);
  if (on_device) require_device_output(model, whole.get());
  const Total total = (on_device == is_cuda(backend) ? run_in_place : run_staged)(
      model, draw, whole.get(), backend, stream);
  if (total.plan != nullptr)
    raise_any_fault(*total.plan->model, total.tally.fault, {draw.offset, total.key});
  return {whole.get().count, total.tally.proposals, backend};
}

void enqueue_all(const Model& model, const Output& out, const Draw& draw, Status* status,
                 CudaStream stream) {
  const LocalJob whole(layout_of(model, out, draw), draw, true, stream);
  require_device_output(model, whole.get());
  for_each_factor(model, draw, whole.get(), [&](const Plan& plan, const Job& job) {
    cuda::enqueue(plan, job, status, stream);
  });
}

Tally try_out(const Plan& plan, std::uint64_t count, std::uint32_t attempts, Backend backend) {
  const unsigned variables = plan.model->variables;
  const std::size_t bytes = count * variables * sizeof(double);
  const std::shared_ptr<void> memory = is_cuda(backend)
                                           ? cuda::allocate(bytes, true, nullptr)
                                           : std::make_shared<double[]>(count * variables);
  Job job = layout_of(*plan.model, {memory.get(), count * variables}, {});
  job.key = make_key(plan.fingerprint, ~std::uint64_t{0}, ~std::uint64_t{0});
  job.finish = plan.finish;
  job.finish.max_attempts = attempts;
  const Tally tally =
      is_cuda(backend) ? cuda::fill(plan, job, backend, nullptr) : cpu::fill(plan, job, backend, 1);
  if (tally.fault.kind != Fault::Kind::kOutOfAttempts)
    raise_any_fault(*plan.model, tally.fault, {{}, job.key});
  return tally;
}

}  // namespace drape
