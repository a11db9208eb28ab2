#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "drape/cpu/schedule.hpp"
#include "drape/plan/choice.hpp"

namespace drape::cpu {
namespace {

/// In nanoseconds: several times what starting a thread takes.
constexpr double kPartCost = 150'000;

}  // namespace

unsigned thread_limit(unsigned threads) {
  return threads != 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
}

Tally fill(const Plan& plan, const Job& job, Backend backend, unsigned threads) {
  if (backend == Backend::kReference) return fill_by_reference(plan, job);
  const double slots = kPartCost / sample_cost(*plan.model);
  // Parts too short to fill the lanes would spend their time on the last few slots.
  const double fair_share = static_cast<double>(job.count) / 64;
  const std::uint64_t part_size = std::bit_ceil(static_cast<std::uint64_t>(
      std::clamp(std::max(slots, std::min(fair_share, 65536.0)), 1.0, 0x1p20)));
  if (job.count <= part_size) return fill_in_lanes(plan, job);
  const std::uint64_t parts = (job.count - 1) / part_size + 1;

  // Parts are taken in order, so stopping at a fault leaves no lower slot untried.
  std::atomic<std::uint64_t> next = 0;
  std::mutex mutex;
  Tally total;
  std::exception_ptr error;
  const auto work = [&] {
    Tally tally;
    try {
      for (std::uint64_t part = next++; part < parts; part = next++) {
        tally.add(fill_in_lanes(plan, job.part(part * part_size, part_size)));
        if (tally.is_faulty()) next = parts;
      }
    } catch (...) {
      next = parts;
      const std::scoped_lock lock(mutex);
      error = std::current_exception();
    }
    const std::scoped_lock lock(mutex);
    total.add(tally);
  };
  {
    std::vector<std::jthread> helpers;
    const std::uint64_t wanted = std::min<std::uint64_t>(thread_limit(threads), parts);
    try {
      while (helpers.size() + 1 < wanted) helpers.emplace_back(work);
    } catch (const std::system_error&) {
      // The threads that did start share the work, with the same result.
    }
    work();
  }
  if (error) std::rethrow_exception(error);
  return total;
}

}  // namespace drape::cpu
