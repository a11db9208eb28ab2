#pragma once

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform_reduce.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "drape/cuda/device_kernels.hpp"

// `cuda-rounds`: attempt in bulk, compact the accepted points, write each slot's first, and repeat
// with the slots still open. It runs on any Thrust system.
namespace drape::cuda {

/// The arrays of a round, cut from one allocation.
struct RoundMemory {
  static constexpr std::size_t kBytesPerItem = 2 * sizeof(double) + 3 * sizeof(std::uint32_t) + 1;

  RoundMemory(void* memory, std::uint32_t items)
      : capacity(items),
        points(static_cast<double*>(memory)),
        ratios(points + items),
        settled(reinterpret_cast<std::uint32_t*>(ratios + items)),
        open(settled + items),
        still_open(open + items),
        verdicts(reinterpret_cast<Verdict*>(still_open + items)) {}

  std::uint32_t capacity;
  double* points;
  double* ratios;
  /// The items that were not rejected, in order.
  std::uint32_t* settled;
  std::uint32_t* open;
  std::uint32_t* still_open;
  Verdict* verdicts;
};

struct IsSettled {
  DRAPE_HOST_DEVICE bool operator()(Verdict verdict) const { return verdict != Verdict::kRejected; }
};

/// Closes a slot on the first of its settled items, and marks it at its first item.
struct CloseSlot {
  Round round;
  const std::uint32_t* settled;

  DRAPE_HOST_DEVICE Tally operator()(std::uint32_t place) const {
    const std::uint32_t item = settled[place];
    if (place > 0 && settled[place - 1] >> round.shift == item >> round.shift) return {};
    const Verdict verdict = round.verdicts[item];
    const double ratio = verdict > Verdict::kAccepted ? round.ratios[item] : 0;
    if (round.step_of(item) != 0) round.verdicts[item - round.step_of(item)] = verdict;
    return {std::uint64_t{round.first_attempt} + round.step_of(item) + 1,
            round.job.close(round.index_of(item), {verdict, {round.points[item], ratio}})};
  }
};

struct AddTallies {
  DRAPE_HOST_DEVICE Tally operator()(Tally sum, const Tally& other) const {
    sum.add(other);
    return sum;
  }
};

struct IndexAt {
  Round round;
  DRAPE_HOST_DEVICE std::uint32_t operator()(std::uint32_t place) const {
    return round.index_of(place << round.shift);
  }
};

/// After a fault only the slots below it stay open.
struct StaysOpen {
  Round round;
  std::uint64_t limit;
  DRAPE_HOST_DEVICE bool operator()(std::uint32_t place) const {
    const std::uint32_t item = place << round.shift;
    return round.verdicts[item] == Verdict::kRejected && round.index_of(item) < limit;
  }
};

struct GiveUp {
  Job job;
  DRAPE_HOST_DEVICE Tally operator()(std::uint32_t index) const {
    return {0, job.close(index, {})};
  }
};

/// A round's launches and waits take as long as this many attempts.
inline constexpr double kRoundOverhead = 6e6;

/// How many slots to take on together, so that their first round fills `capacity`.
inline std::uint32_t slots_at_once(std::uint32_t capacity, double acceptance) {
  const double attempts = std::max(2 * kRoundOverhead / (capacity * acceptance), 1.0);
  return static_cast<std::uint32_t>(std::ceil(capacity / std::min(attempts, 4 / acceptance)));
}

/// The log of the attempts that each of `open` slots gets in one round. It balances the round's
/// overhead against the attempts wasted after a slot's first acceptance.
inline unsigned attempt_shift(std::uint32_t open, std::uint32_t capacity, double acceptance,
                              std::uint32_t attempts_left) {
  const double wanted = 1.4 * std::sqrt(2 * kRoundOverhead / (open * acceptance));
  const std::uint32_t most = std::min(capacity / open, attempts_left);
  return std::bit_width(static_cast<std::uint32_t>(std::clamp<double>(wanted, 1, most))) - 1;
}

/// `job.count` is at most `memory.capacity`.
template <class Policy, class Attempt>
Tally close_all_slots(const Policy& policy, const Job& job, double acceptance, RoundMemory memory,
                      Attempt attempt) {
  const thrust::counting_iterator<std::uint32_t> numbers(0);
  Tally tally;
  Round round{
      .job = job, .verdicts = memory.verdicts, .points = memory.points, .ratios = memory.ratios};
  for (auto open = static_cast<std::uint32_t>(job.count); open > 0;) {
    const std::uint32_t attempts_left = job.finish.max_attempts - round.first_attempt;
    if (attempts_left == 0) {
      return thrust::transform_reduce(policy, round.open, round.open + 1, GiveUp{job}, tally,
                                      AddTallies{});
    }
    round.shift = attempt_shift(open, memory.capacity, acceptance, attempts_left);
    round.items = open << round.shift;
    attempt(round);

    const auto settled = thrust::copy_if(policy, numbers, numbers + round.items, round.verdicts,
                                         memory.settled, IsSettled{}) -
                         memory.settled;
    tally = thrust::transform_reduce(policy, numbers, numbers + settled,
                                     CloseSlot{round, memory.settled}, tally, AddTallies{});
    const std::uint64_t limit = tally.is_faulty() ? tally.fault.slot - job.offset : job.count;
    const auto indexes = thrust::make_transform_iterator(numbers, IndexAt{round});
    open = static_cast<std::uint32_t>(thrust::copy_if(policy, indexes, indexes + open, numbers,
                                                      memory.still_open, StaysOpen{round, limit}) -
                                      memory.still_open);
    std::swap(memory.open, memory.still_open);
    round.open = memory.open;
    round.first_attempt += 1U << round.shift;
  }
  return tally;
}

/// `attempt(round)` runs `round_kernel` in the order of `policy`.
template <class Policy, class Attempt>
Tally fill_in_rounds(const Policy& policy, const Job& job, double acceptance,
                     const RoundMemory& memory, Attempt attempt) {
  const std::uint32_t slots = slots_at_once(memory.capacity, acceptance);
  Tally tally;
  for (std::uint64_t done = 0; done < job.count && !tally.is_faulty(); done += slots) {
    tally.add(close_all_slots(policy, job.part(done, slots), acceptance, memory, attempt));
  }
  return tally;
}

}  // namespace drape::cuda
