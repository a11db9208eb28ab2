#include "cli/slice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drape/plan/choice.hpp"

namespace drape::cli {
namespace {

void require_same(Team& team, const std::string& own, std::string_view what) {
  if (team.share(own) == own) return;
  throw Refusal(fmt::format(
      "ranks 0 and {} differ in {}.\nGive every rank the same program, options and files, or set "
      "DRAPE_ALONE=1 if each has a job of its own.",
      team.rank(), what));
}

/// The CPU and a GPU may round differently, so GPUs are used only if every rank would use one.
Backend common_backend(Team& team, Backend own) {
  const std::vector<Backend> all = team.gather(own);
  const auto on_cpu = std::find_if_not(all.begin(), all.end(), is_cuda);
  return on_cpu == all.end() ? all.front() : *on_cpu;
}

}  // namespace

Slice agree_on_slice(Team& team, const Sampler& sampler, const SampleOptions& options,
                     std::uint64_t count, std::uint64_t given_hash) {
  Draw draw = options.draw;
  const std::uint64_t first_seed = team.gather(draw.seed).front();
  if (options.is_seed_drawn) draw.seed = first_seed;
  require_same(team,
               fmt::format("{} {} {} {} {} {} {} {}", count, draw.seed, draw.stream, draw.offset,
                           name_of(draw.backend), options.floats, static_cast<int>(options.format),
                           options.output),
               "their options");
  require_same(team, std::to_string(given_hash), "the values of --given");
  const NumberType type = options.type_for(sampler);
  const Block fingerprint = sampler.plan_fingerprint(type == NumberType::kFloat);
  require_same(team, {reinterpret_cast<const char*>(&fingerprint), sizeof(fingerprint)},
               "their samplers");

  const std::uint64_t share = count / team.size();
  const std::uint64_t extra = count % team.size();
  Slice slice{.first = share * team.rank() + std::min<std::uint64_t>(team.rank(), extra),
              .count = share + (team.rank() < extra ? 1 : 0)};
  if (draw.threads == 0) draw.threads = team.cores();
  // The whole job must be feasible, though it is a slice's size that decides on a GPU.
  sampler.backend_for(count, {.offset = draw.offset, .backend = Backend::kCpu});
  draw.backend = common_backend(team, sampler.backend_for(slice.count, draw));
  draw.offset += slice.first;
  slice.draw = draw;
  slice.type = type;
  if (team.size() > 1 && is_cuda(draw.backend)) {
    slice.device = static_cast<int>(team.local_rank()) % cuda_device_count();
  }
  return slice;
}

}  // namespace drape::cli
