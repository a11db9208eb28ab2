#include "drape/joint/tiling.hpp"

#include <fmt/format.h>

#include <atomic>
#include <queue>

#include "drape/cpu/parallel.hpp"
#include "drape/envelope/cell.hpp"
#include "drape/error.hpp"
#include "drape/formula/maths.hpp"

namespace drape {
namespace {

/// With their packed form, these take under 400 MB.
constexpr std::size_t kMostTiles = 500'000;
/// The work that bounding a tile takes besides evaluating its formula, for each variable.
constexpr double kTileWork = 25;
constexpr double kMostUnproved = 1e-6;
constexpr double kMostNoise = 1e-4;

class Tiler {
 public:
  Tiler(const std::vector<std::unique_ptr<Bounder>>& terms, const std::vector<std::string>& names,
        double effort)
      : terms_(terms),
        names_(names),
        budget_(effort * (names.size() <= 3 ? 4e7 : 2.5e8)),
        overtime_(names.size() <= 3 ? 6 : 1),
        target_(std::min(0.02 * static_cast<double>(names.size()) / std::sqrt(effort), 0.5)) {}

  Tiling run() && {
    std::vector<std::pair<unsigned, unsigned>> numbers;
    for (unsigned term = 0; term < terms_.size(); ++term) {
      for (unsigned i = 0; i < terms_[term]->first_count(); ++i) numbers.emplace_back(term, i);
    }
    tiles_.resize(numbers.size());
    in_parallel(numbers.size(), 8, [&](std::size_t i, BoxEncloser& encloser) {
      const auto [term, number] = numbers[i];
      tiles_[i] = terms_[term]->first_tile(number, encloser);
      tiles_[i].term = term;
    });
    for (std::size_t i = 0; i < tiles_.size(); ++i) add(tiles_[i], i);
    while (!is_done()) {
      // Adding up the gaps takes a pass over the tiles, so it is done once in a while.
      for (const std::size_t next = tiles_.size() + tiles_.size() / 16 + 1;
           tiles_.size() < next && !queue_.empty();) {
        split_wave();
      }
    }
    return judged();
  }

 private:
  struct Entry {
    double log_gap;
    std::size_t index;
    bool operator<(const Entry& other) const {
      return log_gap != other.log_gap ? log_gap < other.log_gap : index < other.index;
    }
  };

  template <class Work>
  void in_parallel(std::size_t count, std::size_t at_a_time, Work work) {
    cpu::in_parallel((count + at_a_time - 1) / at_a_time, 0, [&](std::uint64_t part) {
      BoxEncloser encloser;
      for (std::size_t i = part * at_a_time; i < std::min(count, (part + 1) * at_a_time); ++i)
        work(i, encloser);
      work_ += encloser.work();
      return true;
    });
  }

  /// A tile at an infinite end or a pole must come down much further, as its mass is unproved.
  static double log_gap_of(const Tile& tile) {
    return tile.log_mass + ((tile.is_left_out() || tile.reaches_far()) && tile.gap > 0.5
                                ? 16
                                : maths::log(tile.gap));
  }

  void add(const Tile& tile, std::size_t index) {
    if (tile.is_undefined) refuse_undefined(names_, tile);
    if (tile.diverges) refuse_pole(tile);
    if (index == tiles_.size()) tiles_.emplace_back();
    tiles_[index] = tile;
    if (tile.log_mass > -kInfinity && tile.gap > 0) queue_.push({log_gap_of(tile), index});
  }

  void split_wave() {
    std::vector<std::size_t> chosen;
    const double least = queue_.top().log_gap - 2;
    for (;
         !queue_.empty() && queue_.top().log_gap >= least && chosen.size() < 4 + tiles_.size() / 16;
         queue_.pop()) {
      chosen.push_back(queue_.top().index);
    }
    std::vector<std::optional<std::array<Tile, 2>>> halves(chosen.size());
    in_parallel(chosen.size(), work_ > 2000 * tiles_.size() ? 1 : 32,
                [&](std::size_t i, BoxEncloser& encloser) {
                  const Tile& tile = tiles_[chosen[i]];
                  halves[i] = terms_[tile.term]->split(tile, encloser);
                });
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      Tile& tile = tiles_[chosen[i]];
      if (halves[i]) {
        add((*halves[i])[0], chosen[i]);
        add((*halves[i])[1], tiles_.size());
      } else {
        tile.noise = tile.is_sliver ? 0 : tile.gap;
        tile.gap = 0;
      }
    }
  }

  template <class Weight>
  double sum(Weight weight) const {
    LogSum total;
    for (const Tile& tile : tiles_) total.add(tile.log_mass, weight(tile));
    return total.log();
  }

  /// The mass is bounded, but hardly a sample would be accepted, as after the few tiles that a long
  /// sum over data affords.
  bool is_only_loose() const {
    const double log_mass = sum([](const Tile& /*tile*/) { return 1; });
    const double log_far = sum([](const Tile& tile) { return tile.reaches_far() ? 1 : 0; });
    const double log_filled = sum([](const Tile& tile) { return 1 - tile.gap; });
    return log_mass < kInfinity && log_far - log_mass < maths::log(kMostUnproved) &&
           log_filled - log_mass < maths::log(0.1);
  }

  bool is_done() const {
    const double spent = (static_cast<double>(work_) +
                          2 * kTileWork * static_cast<double>(tiles_.size() * names_.size())) /
                         budget_;
    if (queue_.empty() || tiles_.size() >= kMostTiles) return true;
    if (spent > 1) return spent > overtime_ || !is_only_loose();
    if (queue_.top().log_gap == kInfinity) return false;
    const double log_mass = sum([](const Tile& /*tile*/) { return 1; });
    const double log_far =
        sum([](const Tile& tile) { return tile.reaches_far() ? tile.floor : 0; });
    if (log_far - log_mass > maths::log(kMostUnproved)) return true;
    // What has cost much already must promise more to go on.
    const double allowed = maths::log(std::min(target_ * (1 + 4 * spent), 0.7));
    return sum([](const Tile& tile) { return tile.gap; }) - log_mass < allowed &&
           queue_.top().log_gap - log_mass < allowed;
  }

  std::string place(const Tile& tile) const {
    const Vector z = tile.middle();
    Vector x = z;
    if (const auto& frame = terms_[tile.term]->frame)
      to_frame(*frame, tile.variables, z.data(), x.data());
    return format_point(names_, x.data());
  }

  template <class Weight>
  const Tile& heaviest(Weight weight) const {
    const auto key = [&](const Tile& tile) {
      return weight(tile) > 0 ? tile.log_mass + maths::log(weight(tile)) : -kInfinity;
    };
    return *std::max_element(tiles_.begin(), tiles_.end(),
                             [&](auto& a, auto& b) { return key(a) < key(b); });
  }

  [[noreturn]] void refuse_pole(const Tile& tile) const {
    throw Refusal(
        fmt::format("the pole at {} holds infinite mass, or too much within rounding distance for "
                    "doubles to resolve.\nKeep the domain away from it.",
                    place(tile)));
  }

  Tiling judged() {
    const auto whole = [](const Tile& /*tile*/) { return 1.0; };
    const auto far = [](const Tile& tile) { return tile.reaches_far() ? 1.0 : 0.0; };
    const auto left_out = [](const Tile& tile) { return tile.is_left_out() ? 1.0 : 0.0; };
    const auto noise = [](const Tile& tile) {
      return tile.noise * (tile.gap > 0 ? 1 - tile.gap : 1);
    };
    const double log_mass = sum(whole);
    const auto share = [&](double log_part) { return maths::exp(log_part - log_mass); };
    if (log_mass == -kInfinity)
      throw Refusal("the density is zero on the whole domain, so there is no mass to sample");
    if (log_mass == kInfinity && !heaviest(whole).reaches_far()) {
      throw Refusal(fmt::format(
          "no ceiling could be proved near {}: the density may be infinite there.\nKeep the domain "
          "away from poles, or change variables so that they lie along its faces.",
          place(heaviest(whole))));
    }
    if (!(share(sum(far)) < kMostUnproved)) {
      throw Refusal(
          fmt::format("the mass is infinite, or could not be proved finite, toward {}.\nGive the "
                      "domain finite ends, or check the formula's signs.",
                      place(heaviest(far))));
    }
    if (share(sum(left_out)) > kMostUnproved) {
      const Tile& worst = heaviest(left_out);
      if (worst.is_sliver) refuse_pole(worst);
      throw Refusal(fmt::format(
          "the formula overflows, underflows or cancels near {}, where there may be mass.\nRescale "
          "the variables and the data to be nearer 1, or narrow the domain.",
          place(worst)));
    }
    if (share(sum(noise)) > kMostNoise) refuse_noise(place(heaviest(noise)));
    const double slack = 1e-9 + 8 * kEpsilon * std::abs(log_mass);
    Tiling result{{},
                  sum([](const Tile& tile) { return tile.floor; }) - slack,
                  log_mass + slack,
                  share(sum(far)) + share(sum(left_out))};
    std::erase_if(
        tiles_, [](const Tile& tile) { return tile.log_mass == -kInfinity || tile.is_left_out(); });
    result.tiles = std::move(tiles_);
    return result;
  }

  const std::vector<std::unique_ptr<Bounder>>& terms_;
  const std::vector<std::string>& names_;
  double budget_;
  /// How many budgets it may spend to become usable at all.
  double overtime_;
  double target_;
  std::deque<Tile> tiles_;
  std::priority_queue<Entry> queue_;
  std::atomic<std::uint64_t> work_ = 0;
};

}  // namespace

void refuse_undefined(const std::vector<std::string>& names, const Tile& tile) {
  throw Refusal(
      fmt::format("the density is negative or undefined around {}.\nNarrow the domain, or write "
                  "where(condition, ..., 0).",
                  format_point(names, tile.middle().data())));
}

void refuse_noise(const std::string& place) {
  throw Refusal(fmt::format(
      "rounding noise in the formula would distort the samples, most of all near {}.\nRewrite "
      "it so that less cancels, and shift the variables so that the mass lies near 0.",
      place));
}

std::string format_point(const std::vector<std::string>& names, const double* x) {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (const std::string& name : names) parts.push_back(fmt::format("{} = {:.7g}", name, *x++ + 0));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Tiling tile_mixture(const std::vector<std::unique_ptr<Bounder>>& terms,
                    const std::vector<std::string>& names, double effort) {
  return Tiler(terms, names, effort).run();
}

}  // namespace drape
