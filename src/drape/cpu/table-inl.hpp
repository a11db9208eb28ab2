// The envelope's fast path in SIMD lanes. Compiled once for each Highway target.
#if defined(DRAPE_CPU_TABLE_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DRAPE_CPU_TABLE_INL_HPP
#undef DRAPE_CPU_TABLE_INL_HPP
#else
#define DRAPE_CPU_TABLE_INL_HPP
#endif

#include <bit>
#include <cstring>

#include "drape/cpu/philox-inl.hpp"
#include "drape/draw/envelope_view.hpp"
#include "drape/draw/job.hpp"

HWY_BEFORE_NAMESPACE();
namespace drape::cpu::HWY_NAMESPACE {

/// Slots are looked up in groups, so that one 64-bit mask holds a group's misses.
inline constexpr std::size_t kGroup = 64;

// Without a fused multiply-add, vector code would round differently from every other backend.
#if HWY_NATIVE_FMA && HWY_TARGET != HWY_SCALAR

/// Stores the table words of `kChains * kLanes` blocks in order, from block `first` on.
HWY_INLINE void store_blocks(const Key& key, std::uint64_t first, std::uint64_t* words) {
  const Longs longs;
  // Interleaving works within 128 bits; this order of the counters makes up for that.
  const auto lane = hn::Iota(longs, 0);
  const auto is_odd = hn::TestBit(lane, hn::Set(longs, 1));
  const auto order =
      hn::ShiftRight<1>(lane) + hn::IfThenElseZero(is_odd, hn::Set(longs, kLanes / 2));
  Halves low;
  Halves high;
  for (std::size_t c = 0; c < kChains; ++c) {
    low.chains[c] = hn::Zero(longs);
    high.chains[c] = hn::Xor(order + hn::Set(longs, first + c * kLanes), hn::Set(longs, key.mask));
  }
  philox_lanes(low, high, key.philox);
  for (std::size_t c = 0; c < kChains; ++c) {
    hn::Store(hn::InterleaveLower(longs, low.chains[c], high.chains[c]), longs,
              words + 2 * c * kLanes);
    hn::Store(hn::InterleaveUpper(longs, low.chains[c], high.chains[c]), longs,
              words + (2 * c + 1) * kLanes);
  }
}

/// The same for at least `count` blocks. `words` has room for a multiple of kChains * kLanes.
HWY_INLINE void store_words(const Key& key, std::uint64_t first, std::size_t count,
                            std::uint64_t* words) {
  for (std::size_t i = 0; i < count; i += kChains * kLanes)
    store_blocks(key, first + i, words + 2 * i);
}

/// Both knots of every second entry from `first` on. Plain loads beat gather instructions here.
template <class Tag, class Real, class Entries>
HWY_INLINE hn::Vec<Tag> load_strips(Tag tag, const Real* knots, const Entries& entries,
                                    std::size_t first) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::LoadU(tag, knots + entries[first]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_strips(half, knots, entries, first + hn::MaxLanes(half)),
                       load_strips(half, knots, entries, first));
  }
}

/// The entries that words pick in a table of kTableSize.
template <class Real>
struct LowBits {
  const unsigned char* words;

  HWY_INLINE unsigned operator[](std::size_t i) const {
    std::uint16_t bits = 0;
    std::memcpy(&bits, words + i * sizeof(Real), sizeof(bits));
    return bits % kTableSize;
  }
};

/// `look_up_entry` for one vector of words. Returns a bit for each miss.
template <class Real, class Entries>
HWY_INLINE std::uint64_t look_up_lanes(const Real* knots, const Entries& entries,
                                       const unsigned char* words, Real* out) {
  using Layout = UniformLayout<Real>;
  const hn::ScalableTag<Real> reals;
  const hn::RebindToUnsigned<decltype(reals)> wholes;
  const auto even = load_strips(reals, knots, entries, 0);
  const auto odd = load_strips(reals, knots, entries, 1);
  const auto start = hn::OddEven(hn::DupEven(odd), even);
  const auto width = hn::OddEven(odd, hn::DupOdd(even)) - start;
  const auto word = hn::BitCast(wholes, hn::LoadU(hn::ScalableTag<unsigned char>(), words));
  const auto pattern = hn::Or(hn::ShiftLeft<Layout::kPadding>(hn::ShiftRight<kTableBits>(word)),
                              hn::Set(wholes, Layout::kOne));
  const auto uniform = hn::BitCast(reals, pattern) - hn::Set(reals, Layout::kOneLessHalfStep);
  hn::StoreU(hn::MulAdd(uniform, width, start), reals, out);
  std::uint64_t misses = 0;
  hn::StoreMaskBits(reals, hn::Le(width, hn::Zero(reals)),
                    reinterpret_cast<std::uint8_t*>(&misses));
  return misses;
}

/// See `GroupLookUp`.
template <class Real>
HWY_NOINLINE void look_up_groups(const Real* knots, const Key key, std::uint64_t first,
                                 std::size_t groups, Real* out, std::uint64_t* misses) {
  constexpr std::size_t kRealLanes = hn::MaxLanes(hn::ScalableTag<Real>());
  constexpr std::size_t kSpan = 8;
  HWY_ALIGN std::array<std::uint64_t, kSpan * kGroup> words;
  for (std::size_t done = 0; done < groups; done += kSpan) {
    const std::size_t now = std::min(kSpan, groups - done);
    const std::uint64_t block = (first + done * kGroup) / kSlotsPerBlock<Real>;
    store_words(key, block, now * kGroup / kSlotsPerBlock<Real>, words.data());
    const auto* bytes = reinterpret_cast<const unsigned char*>(words.data());
    for (std::size_t group = done; group < done + now; ++group, bytes += kGroup * sizeof(Real)) {
      std::uint64_t mask = 0;
#pragma GCC unroll 16
      for (std::size_t i = 0; i < kGroup; i += kRealLanes) {
        const unsigned char* own = bytes + i * sizeof(Real);
        mask |= look_up_lanes(knots, LowBits<Real>{own}, own, out + group * kGroup + i) << i;
      }
      misses[group] = mask;
    }
  }
}

/// Looks up one group of words at the given entries, and returns its misses.
HWY_INLINE std::uint64_t look_up_entries(const double* knots, const std::uint32_t* entries,
                                         const std::uint64_t* words, double* out) {
  std::uint64_t mask = 0;
  for (std::size_t i = 0; i < kGroup; i += kLanes) {
    mask |= look_up_lanes(knots, entries + i, reinterpret_cast<const unsigned char*>(words + i),
                          out + i)
            << i;
  }
  return mask;
}

#else

inline std::uint64_t look_up_entries(const double* knots, const std::uint32_t* entries,
                                     const std::uint64_t* words, double* out) {
  std::uint64_t mask = 0;
  for (std::size_t i = 0; i < kGroup; ++i) {
    const LookUp<double> quick = look_up_entry(knots + entries[i], words[i]);
    out[i] = quick.x;
    mask |= std::uint64_t{!quick.hit} << i;
  }
  return mask;
}

inline void store_words(const Key& key, std::uint64_t first, std::size_t count,
                        std::uint64_t* words) {
  for (std::size_t i = 0; i < count; ++i) {
    const Block block = block_at(key, first + i, 0, 0);
    words[2 * i] = block.low;
    words[2 * i + 1] = block.high;
  }
}

template <class Real>
void look_up_groups(const Real* knots, const Key key, std::uint64_t first, std::size_t groups,
                    Real* out, std::uint64_t* misses) {
  std::fill_n(misses, groups, 0);
  for (std::size_t i = 0; i < groups * kGroup; i += kSlotsPerBlock<Real>) {
    const Block block = block_at(key, (first + i) / kSlotsPerBlock<Real>, 0, 0);
    for (unsigned place = 0; place < kSlotsPerBlock<Real>; ++place) {
      const LookUp<Real> quick = look_up(knots, word_of<Real>(block, place));
      out[i + place] = quick.x;
      misses[i / kGroup] |= std::uint64_t{!quick.hit} << (i % kGroup + place);
    }
  }
}

#endif

/// Writes the first attempts of `groups` whole groups from slot `first` on, and each one's misses.
using GroupLookUp = void (*)(const void* table, const Job& job, std::uint64_t first,
                             std::size_t groups, void* out, std::uint64_t* misses);

template <class Real>
void look_up_knots(const void* knots, const Job& job, std::uint64_t first, std::size_t groups,
                   void* out, std::uint64_t* misses) {
  look_up_groups(static_cast<const Real*>(knots), job.key, first, groups, static_cast<Real*>(out),
                 misses);
}

/// Sweeps a job's slots through a table, and hands out those that miss.
class TableSweep {
 public:
  /// `sharing` neighbouring slots have one block.
  TableSweep(GroupLookUp look_up, const void* table, unsigned sharing, const Job& job)
      : look_up_(look_up), table_(table), sharing_(sharing), job_(job) {}

  /// Appends indexes of slots to `open` until it has `wanted` or none are left. Returns how many.
  std::size_t take(std::uint64_t* open, std::size_t wanted) {
    std::size_t count = 0;
    while (count < wanted && (at_ < pending_ || sweep())) {
      if (at_ == pending_) continue;
      std::uint64_t& mask = misses_[at_];
      open[count++] = starts_[at_] + static_cast<unsigned>(std::countr_zero(mask));
      mask &= mask - 1;
      at_ += mask == 0 ? 1 : 0;
    }
    return count;
  }

 private:
  static constexpr std::size_t kGroups = 64;

  template <std::size_t Bytes>
  void spread(std::size_t first, std::size_t count, std::byte* out) const {
    const std::size_t step = job_.stride * Bytes;
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(out + i * step, &spare_[(first + i) * Bytes], Bytes);
  }

  bool sweep() {
    if (next_ == job_.count) return false;
    auto* out = static_cast<std::byte*>(job_.out) + next_ * job_.stride * job_.sample_bytes();
    const std::uint64_t slot = job_.offset + next_;
    const std::uint64_t lead = slot & (sharing_ - 1);
    const std::size_t whole =
        lead == 0 ? std::min<std::uint64_t>((job_.count - next_) / kGroup, kGroups) : 0;
    const std::size_t groups = std::max<std::size_t>(whole, 1);
    const std::uint64_t swept =
        whole > 0 ? whole * kGroup : std::min(kGroup - lead, job_.count - next_);
    // A ragged end, or a column of rows, goes through whole groups on the side.
    const bool is_direct = whole > 0 && job_.stride == 1;
    look_up_(table_, job_, slot - lead, groups, is_direct ? out : spare_.data(), misses_.data());
    if (!is_direct) job_.finish.floats ? spread<4>(lead, swept, out) : spread<8>(lead, swept, out);
    if (whole == 0) misses_[0] = misses_[0] >> lead & ((std::uint64_t{1} << swept) - 1);
    std::size_t pending = 0;
    for (std::size_t group = 0; group < groups; ++group) {
      const std::uint64_t mask = misses_[group];
      misses_[pending] = mask;
      starts_[pending] = next_ + group * kGroup;
      pending += mask != 0 ? 1 : 0;
    }
    at_ = 0;
    pending_ = pending;
    next_ += swept;
    return true;
  }

  GroupLookUp look_up_;
  const void* table_;
  unsigned sharing_;
  const Job& job_;
  std::uint64_t next_ = 0;
  /// The groups from `at_` to `pending_` have misses that are not yet handed out.
  std::size_t at_ = 0;
  std::size_t pending_ = 0;
  std::array<std::uint64_t, kGroups> misses_;
  std::array<std::uint64_t, kGroups> starts_;
  alignas(64) std::array<std::byte, kGroups * kGroup * sizeof(double)> spare_;
};

}  // namespace drape::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
