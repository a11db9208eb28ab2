// A family's fast path. Compiled once for each Highway target.
#if defined(DRAPE_CPU_FAMILY_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DRAPE_CPU_FAMILY_INL_HPP
#undef DRAPE_CPU_FAMILY_INL_HPP
#else
#define DRAPE_CPU_FAMILY_INL_HPP
#endif

#include <memory>

#include "drape/cpu/columns-inl.hpp"
#include "drape/cpu/table-inl.hpp"
#include "drape/draw/family_view.hpp"
#include "drape/draw/job.hpp"

HWY_BEFORE_NAMESPACE();
namespace drape::cpu::HWY_NAMESPACE {

/// Sweeps a job's slots through their slabs' tables, and hands out those that miss.
class FamilySweep {
 public:
  FamilySweep(const FamilyProposer& proposer, const Job& job) : proposer_(proposer), job_(job) {
    if (proposer.family.mapping != Mapping::kFixed)
      machine_ = std::make_unique_for_overwrite<ColumnMachine>();
  }

  /// Appends indexes of slots to `open` until it has `wanted` or none are left. Returns how many.
  std::size_t take(std::uint64_t* open, std::size_t wanted) {
    std::size_t count = 0;
    while (count < wanted && (at_ < pending_ || next_ < job_.count)) {
      if (at_ == pending_) sweep();
      for (; count < wanted && at_ < pending_; ++at_) open[count++] = misses_[at_];
    }
    return count;
  }

 private:
  HWY_NOINLINE void sweep() {
    const std::uint64_t slot = job_.offset + next_;
    const std::size_t lead = slot % 2;
    const std::size_t count = std::min<std::uint64_t>(kBatch - lead, job_.count - next_);
    store_words(job_.key, slot / 2, (lead + count + 1) / 2, words_.data());
    if (proposer_.family.parameters == 1) {
      look_up_all<1>(slot, count, &words_[lead]);
    } else {
      look_up_all<0>(slot, count, &words_[lead]);
    }
    if (machine_) place_all(slot, count);
    const Job job = job_.part(next_, count);
    std::size_t pending = 0;
    for (std::size_t i = 0; i < count; ++i) {
      misses_[pending] = static_cast<std::uint32_t>(next_ + i);
      pending += job.finish.holds(points_[i]) ? 0 : 1;
    }
    for (std::size_t i = 0; i < count; ++i) job.store(i, points_[i]);
    at_ = 0;
    pending_ = pending;
    next_ += count;
  }

  /// Leaves NaN for a miss. `Count` is the number of parameters, or 0 to look that up.
  template <unsigned Count>
  HWY_INLINE void look_up_all(std::uint64_t slot, std::size_t count, const std::uint64_t* words) {
    const FamilyView family = proposer_.family;
    const GivenColumns given = proposer_.given;
    const unsigned parameters = Count != 0 ? Count : family.parameters;
    for (std::size_t i = 0; i < count; ++i) {
      slabs_[i] = family.slab_of(given.at(slot + i, parameters), parameters);
    }
#pragma GCC ivdep
    for (std::size_t i = 0; i < count; ++i) {
      const LookUp<double> quick = family.look_up_slab(slabs_[i], words[i]);
      points_[i] = quick.hit ? quick.x : kNaN;
    }
  }

  void place_all(std::uint64_t slot, std::size_t count) {
    const FamilyView& family = proposer_.family;
    for (std::size_t i = 0; i < count; ++i) {
      machine_->set_parameters(i, proposer_.parameters(slot + i), family.parameters);
    }
    machine_->run(family.ends, {}, count, 2 + family.parameters);
    const double* lows = machine_->x(family.ends);
    const double* highs = machine_->ratio(family.ends);
    const Mapping mapping = family.mapping;
    const bool floats = proposer_.floats;
#pragma GCC ivdep
    for (std::size_t i = 0; i < count; ++i) {
      points_[i] = place_within(mapping, points_[i], {lows[i], highs[i]}, floats);
    }
  }

  const FamilyProposer& proposer_;
  const Job& job_;
  std::unique_ptr<ColumnMachine> machine_;
  std::uint64_t next_ = 0;
  /// The misses from `at_` to `pending_` are not yet handed out.
  std::size_t at_ = 0;
  std::size_t pending_ = 0;
  Column<std::uint32_t> misses_;
  Column<std::uint32_t> slabs_;
  Column<std::uint64_t> words_;
  Column<double> points_;
};

}  // namespace drape::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
