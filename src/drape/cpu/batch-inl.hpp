// One attempt for each of a batch of lanes. Compiled once for each Highway target.
#if defined(DRAPE_CPU_BATCH_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DRAPE_CPU_BATCH_INL_HPP
#undef DRAPE_CPU_BATCH_INL_HPP
#else
#define DRAPE_CPU_BATCH_INL_HPP
#endif

#include "drape/cpu/columns-inl.hpp"
#include "drape/cpu/philox-inl.hpp"
#include "drape/plan/model.hpp"

HWY_BEFORE_NAMESPACE();
namespace drape::cpu::HWY_NAMESPACE {

/// A lane's task is a slot's index in the job, with the attempt number in the high word.
inline constexpr std::uint64_t kNextAttempt = std::uint64_t{1} << 32U;

/// Lane numbers in rising order. Highway's own compression is slow on several CPUs.
class LaneList {
 public:
  /// Adds the chosen lanes of the vector that starts at lane `first`.
  HWY_INLINE void add(hn::Mask<Longs> chosen, std::size_t first, std::size_t& size) {
    std::array<std::uint8_t, 8> bits;
    hn::StoreMaskBits(Longs(), chosen, bits.data());
    const std::uint64_t numbers = kNumbersOfBits[bits[0]] + first * 0x0101'0101'0101'0101;
    std::memcpy(&lanes_[size], &numbers, sizeof(numbers));
    size += hn::CountTrue(Longs(), chosen);
  }
  void push(std::size_t lane, std::size_t& size) {
    lanes_[size++] = static_cast<std::uint8_t>(lane);
  }
  std::size_t operator[](std::size_t i) const { return lanes_[i]; }

 private:
  static_assert(kBatch <= 256 && kLanes <= 8 && std::endian::native == std::endian::little);
  /// For each byte, the numbers of its set bits, one to a byte.
  static constexpr auto kNumbersOfBits = [] {
    std::array<std::uint64_t, 256> table{};
    for (unsigned bits = 1; bits < table.size(); ++bits) {
      table[bits] = table[bits & (bits - 1)] << 8U | static_cast<unsigned>(std::countr_zero(bits));
    }
    return table;
  }();

  std::array<std::uint8_t, kBatch + 8> lanes_;
};

/// Block `number` of each task's attempt, where `Sharing` neighbouring slots have the same one.
/// `then(lane)` runs for each lane once its block is there, while later ones are made; it may be
/// called for lanes past `count` too.
template <unsigned Sharing, class Then = Idle>
void make_blocks(Column<std::uint64_t>& tasks, const Job& job, unsigned number, std::size_t count,
                 Column<std::uint64_t>& lows, Column<std::uint64_t>& highs, const Then then = {}) {
  const Longs longs;
  constexpr std::size_t kAtOnce = kChains * kLanes;
  std::fill(tasks.begin() + count, tasks.begin() + (count + kAtOnce - 1) / kAtOnce * kAtOnce, 0);
  const Key key = job.key;
  const auto offset = hn::Set(longs, job.offset);
  const auto make = [&](std::size_t i, const auto& meanwhile) HWY_ATTR
      __attribute__((always_inline)) {
    Halves low;
    Halves high;
    for (std::size_t c = 0; c < kChains; ++c) {
      const auto task = hn::Load(longs, &tasks[i + c * kLanes]);
      const auto slot = offset + hn::And(task, hn::Set(longs, kNextAttempt - 1));
      low.chains[c] = hn::Or(hn::ShiftRight<32>(task), hn::Set(longs, join_words(0, number)));
      high.chains[c] =
          hn::Xor(hn::ShiftRight<std::countr_zero(Sharing)>(slot), hn::Set(longs, key.mask));
    }
    philox_lanes(low, high, key.philox, meanwhile);
    for (std::size_t c = 0; c < kChains; ++c) {
      hn::Store(low.chains[c], longs, &lows[i + c * kLanes]);
      hn::Store(high.chains[c], longs, &highs[i + c * kLanes]);
    }
  };
  constexpr std::size_t kBehind = std::is_same_v<Then, Idle> ? kBatch : 2 * kAtOnce;
  constexpr std::size_t kEach = (kAtOnce + 7) / 8;
  std::size_t i = 0;
  for (; i < std::min(count, kBehind); i += kAtOnce) make(i, Idle());
  for (; kBehind < kBatch && i < count; i += kAtOnce) {
    make(
        i, [&](unsigned round) __attribute__((always_inline)) {
          for (std::size_t k = round * kEach; k < std::min((round + 1) * kEach, kAtOnce); ++k)
            then(i - kBehind + k);
        });
  }
  for (std::size_t lane = i - std::min(i, kBehind); lane < i; ++lane) then(lane);
}

class Batch {
 public:
  Column<std::uint64_t> tasks;
  /// `Verdict`s, as wide as the tasks that they sort.
  Column<std::uint64_t> verdicts;

  /// Attempts the first `count` tasks.
  template <class Proposer>
  void attempt(const Plan& plan, const Proposer& proposer, const Job& job, std::size_t count) {
    if constexpr (std::is_same_v<Proposer, LawProposer<1, true>>)
      return attempt_screened(plan, proposer, job, count);
    if constexpr (Proposer::kUsesTable) {
      make_blocks<kSlotsPerBlock<typename Proposer::TableReal>>(tasks, job, 0, count, lows_[0],
                                                                highs_[0]);
    }
    for (unsigned number = 1; number <= Proposer::kBlocks; ++number)
      make_blocks<1>(tasks, job, number, count, lows_[number], highs_[number]);

    if constexpr (IsFamily<Proposer>) prefetch_boxes(proposer, job, count);
    propose_all(proposer, job, count);
    if constexpr (Proposer::kHasShortcuts) {
      evaluate_doubtful(plan, job, count);
    } else {
      evaluate_all(plan, count);
    }
  }

  /// Writes the sample of a lane's slot, or returns its fault.
  template <class Proposer>
  HWY_INLINE Fault close(const Proposer& proposer, const Job& job, std::size_t lane) const {
    const std::uint32_t index = low_word(tasks[lane]);
    const Outcome outcome{static_cast<Verdict>(verdicts[lane]), {points_[lane], seconds_[lane]}};
    return job.close(index, placed(proposer, job.offset + index, outcome));
  }

 private:
  /// Stands in for `Bits`, with blocks that are already made.
  struct MadeBits {
    const Batch& batch;
    std::size_t lane;
    std::uint64_t slot;

    template <class Real>
    Word<Real> table_word() const {
      return word_of<Real>(block(0), slot % kSlotsPerBlock<Real>);
    }
    Block block(unsigned number) const {
      return {batch.lows_[number][lane], batch.highs_[number][lane]};
    }
  };

  template <class Proposer>
  HWY_INLINE Trial propose(const Proposer& proposer, const Job& job, std::size_t lane) const {
    const std::uint32_t index = low_word(tasks[lane]);
    if constexpr (Proposer::kBlocks == 0) {
      return proposer.propose(job.bits(index, high_word(tasks[lane])));
    } else {
      return proposer.propose(MadeBits{*this, lane, job.offset + index});
    }
  }

  /// A family's aliases and boxes far outgrow the cache. Passes with no branch fetch many at once.
  void prefetch_boxes(const FamilyProposer& proposer, const Job& job, std::size_t count) {
    const FamilyView& family = proposer.family;
    for (std::size_t lane = 0; lane < count; ++lane) {
      const unsigned slab = family.slab_of(proposer.parameters(job.offset + low_word(tasks[lane])),
                                           family.parameters);
      verdicts[lane] = slab == kNoSlab ? 0 : slab;
      __builtin_prefetch(&family.boxes_of(family.slabs[verdicts[lane]]).column(lows_[1][lane]));
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
      __builtin_prefetch(&family.boxes_of(family.slabs[verdicts[lane]]).pick_box(lows_[1][lane]));
    }
  }

  template <class Proposer>
  void propose_all(const Proposer proposer, const Job& job, std::size_t count) {
#pragma GCC ivdep
    for (std::size_t lane = 0; lane < count; ++lane) {
      const Trial trial = propose(proposer, job, lane);
      points_[lane] = trial.a;
      seconds_[lane] = trial.b;
      heights_[lane] = trial.height;
      leasts_[lane] = trial.least;
      mosts_[lane] = trial.most;
      verdicts[lane] = static_cast<std::uint64_t>(trial.shortcut);
    }
  }

  HWY_INLINE void decide_lane(std::size_t lane, double x, double ratio) {
    const Trial trial{.height = heights_[lane], .least = leasts_[lane], .most = mosts_[lane]};
    keep(lane, decide(trial, ratio), x, ratio);
  }

  HWY_INLINE void keep(std::size_t lane, Verdict verdict, double x, double ratio) {
    verdicts[lane] = static_cast<std::uint64_t>(verdict);
    points_[lane] = x;
    seconds_[lane] = ratio;
  }

  void evaluate_all(const Plan& plan, std::size_t count) {
    std::copy_n(points_.data(), count, machine_.input(0));
    std::copy_n(seconds_.data(), count, machine_.input(1));
    machine_.run(plan.view.program, plan.model->function, count, 2);
    const double* x = machine_.x(plan.view.program);
    const double* ratio = machine_.ratio(plan.view.program);
#pragma GCC ivdep
    for (std::size_t lane = 0; lane < count; ++lane) decide_lane(lane, x[lane], ratio[lane]);
  }

  /// Most trials fail the screen, so only the others are written out.
  template <class Proposer>
  void attempt_screened(const Plan& plan, const Proposer& proposer, const Job& job,
                        std::size_t count) {
    const Longs longs;
    const double* screen = proposer.screen;
    make_blocks<1>(tasks, job, 1, count, lows_[1], highs_[1], [this, screen](std::size_t lane) {
      mosts_[lane] = screen[highs_[1][lane] >> (64 - kScreenBits)];
    });
    std::size_t passed = 0;
    for (std::size_t i = 0; i < count; i += kLanes) {
      const auto ceiling = hn::Load(Doubles(), &mosts_[i]);
      const auto passes = hn::Le(uniforms_from<double>(hn::Load(longs, &lows_[1][i])), ceiling);
      hn::Store(hn::Zero(longs), longs, &verdicts[i]);
      lanes_.add(hn::RebindMask(longs, passes), i, passed);
    }
    while (passed > 0 && lanes_[passed - 1] >= count) --passed;
    if (passed == 0) return;
    const LawProposer<1> unscreened{proposer.most};
    for (std::size_t i = 0; i < passed; ++i) {
      const Trial trial = propose(unscreened, job, lanes_[i]);
      machine_.input(0)[i] = trial.a;
      heights_[i] = trial.height;
    }
    machine_.run(plan.view.program, {}, passed, 1);
    const double* x = machine_.x(plan.view.program);
    const double* ratio = machine_.ratio(plan.view.program);
    for (std::size_t i = 0; i < passed; ++i) {
      const Trial trial{.height = heights_[i], .most = proposer.most};
      keep(lanes_[i], decide(trial, ratio[i]), x[i], ratio[i]);
    }
  }

  /// Gathers the trials that have no shortcut, and evaluates only those.
  void evaluate_doubtful(const Plan& plan, const Job& job, std::size_t count) {
    const Longs longs;
    std::fill(verdicts.begin() + count, verdicts.begin() + (count + 7) / 8 * 8, 1);
    std::size_t doubtful = 0;
    for (std::size_t i = 0; i < count; i += kLanes) {
      const auto shortcut = hn::Load(longs, &verdicts[i]);
      hn::Store(hn::And(shortcut, hn::Set(longs, 3)), longs, &verdicts[i]);
      lanes_.add(hn::Eq(shortcut, hn::Zero(longs)), i, doubtful);
    }
    if (doubtful == 0) return;
    for (std::size_t i = 0; i < doubtful; ++i) {
      machine_.input(0)[i] = points_[lanes_[i]];
      machine_.input(1)[i] = seconds_[lanes_[i]];
    }
    const unsigned parameters = plan.view.family.parameters;
    for (std::size_t i = 0; parameters > 0 && i < doubtful; ++i) {
      machine_.set_parameters(i, job.given.at(job.offset + low_word(tasks[lanes_[i]]), parameters),
                              parameters);
    }
    machine_.run(plan.view.program, plan.model->function, doubtful, 2 + parameters);
    const double* x = machine_.x(plan.view.program);
    const double* ratio = machine_.ratio(plan.view.program);
    for (std::size_t i = 0; i < doubtful; ++i) decide_lane(lanes_[i], x[i], ratio[i]);
  }

  std::array<Column<std::uint64_t>, 3> lows_;
  std::array<Column<std::uint64_t>, 3> highs_;
  Column<double> heights_;
  Column<double> leasts_;
  Column<double> mosts_;
  Column<double> points_;

  /// Each trial's second input, and then its ratio.
  Column<double> seconds_;

  ColumnMachine machine_;
  LaneList lanes_;
};

}  // namespace drape::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
