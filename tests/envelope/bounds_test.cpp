#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "drape/error.hpp"
#include "drape/plan/model.hpp"
#include "envelope/random_formula.hpp"

namespace drape::test {
namespace {

/// Compares bounds with the oracle, and keeps the first that fails.
class Judge {
 public:
  explicit Judge(const RandomDensity& density) : density_(density) {}

  const std::string& breach() const { return breach_; }
  std::int64_t points() const { return points_; }

  void check_cells(const Cover& cover, Dice& dice) {
    slivers_ = cover.slivers;
    for (const Cell& cell : cover.cells) {
      const double edge = dice.below(2) == 0 ? 1e-9 : 1 - 1e-9;
      for (const double share : {edge, 0.5, dice.between(0, 1)}) {
        const double x = cell.low + share * (cell.high - cell.low);
        if (x <= cell.low || x >= cell.high) continue;
        const double fraction = (x - cell.low) / cell.width();
        check("cell", x, cell.log_scale, cell.floor.at(fraction), cell.ceiling.at(fraction));
      }
    }
  }

  /// Looks at a random selection of the strips and boxes.
  void check_envelope(const Envelope& envelope, Dice& dice) {
    constexpr int kLooks = 100;
    std::vector<double> knots(envelope.float_knots.begin(), envelope.float_knots.end());
    if (knots.empty()) knots = envelope.double_knots;
    for (int look = 0; look < kLooks; ++look) {
      const int i = dice.below(kTableSize);
      const double width = knots[i + 1] - knots[i];
      const double share = dice.below(2) == 0 ? 1e-3 : 1 - 1e-3;
      const double x = knots[i] + share * width;
      if (x > knots[i] && x < knots[i + 1]) {
        check("strip", x, envelope.log_area - std::log(width), 1.0 / kTableSize, kInfinity);
      }
      const Box& box = envelope.boxes[dice.below(static_cast<int>(envelope.boxes.size()))];
      const double y = box.low + share * box.width;
      if (y > box.low && y < box.low + box.width) {
        check("box", y, box.log_scale, std::max(box.floor, box.bottom), box.bottom + box.height);
      }
    }
  }

 private:
  void check(const char* what, double x, double log_scale, double floor, double ceiling) {
    const auto holds_x = [&](const Domain& sliver) { return sliver.low <= x && x <= sliver.high; };
    if (!breach_.empty() || std::any_of(slivers_.begin(), slivers_.end(), holds_x)) return;
    // The log form rounds the logs of the formula's constants.
    const double slack = std::isinf(log_scale) ? 0 : 1e-12 + 4 * kEpsilon * std::abs(log_scale);
    double log_value = 0;
    const auto is_within = [&](int bits) {
      const Precision precision(bits);
      const Big value = density_.tree.at(x);
      if (Precision::left_range()) return true;
      // What is negative or undefined only by rounding counts as zero.
      const Big log = density_.is_log ? value : exact(Op::kLog, value);
      log_value = log.is_nan() ? -kInfinity : log.rounded();
      return (floor <= 0 || log_value >= log_scale + std::log(floor) - slack) &&
             log_value <= log_scale + std::log(ceiling) + slack;
    };
    ++points_;
    // The formula may cancel beyond the bits that usually suffice.
    if (is_within(96) || is_within(1200) || is_within(12'000)) return;
    breach_ = fmt::format("{}: {} at x = {}: log density {} is not between {} and {}",
                          density_.description(), what, x, log_value, log_scale + std::log(floor),
                          log_scale + std::log(ceiling));
  }

  const RandomDensity& density_;
  std::vector<Domain> slivers_;
  std::string breach_;
  std::int64_t points_ = 0;
};

std::optional<Sampler> sampler_of(const RandomDensity& random) {
  Density density(random.tree.text());
  density.is_log = random.is_log;
  try {
    return Sampler(density, random.domain);
  } catch (const Refusal&) {
    return {};
  }
}

TEST(RandomFormulas, LieBetweenFloorAndCeiling) {
  const int count = 200 * effort();
  int accepted = 0;
  std::int64_t points = 0;
  for (int seed = 0; seed < count; ++seed) {
    Dice dice(seed);
    const RandomDensity density = random_density(dice);
    const std::optional<Sampler> sampler = sampler_of(density);
    if (!sampler) continue;
    ++accepted;
    Judge judge(density);
    judge.check_cells(sampler->model().cover, dice);
    const Cover& cover = sampler->model().cover;
    judge.check_envelope(pack(cover.cells, seed % 2 == 0, true), dice);
    EXPECT_EQ(judge.breach(), "") << "seed " << seed;
    EXPECT_NO_THROW(sampler->sample(20'000)) << density.description();
    points += judge.points();
  }
  fmt::print("{} of {} formulas accepted, {} points checked\n", accepted, count, points);
  EXPECT_GT(accepted, count / 2);
}

TEST(RandomFormulas, CheckCatchesOneLoweredCeiling) {
  const RandomDensity density{{Op::kExp, {{Op::kSin, {Tree()}}}}, {-3, 7}};
  const Cover sound = Sampler(density.tree.text(), density.domain).model().cover;
  Dice dice(1);
  for (const std::size_t index : {std::size_t{0}, sound.cells.size() / 2, sound.cells.size() - 1}) {
    Cover cover = sound;
    cover.cells[index].ceiling = cover.cells[index].floor;
    Judge judge(density);
    judge.check_cells(sound, dice);
    EXPECT_EQ(judge.breach(), "");
    judge.check_cells(cover, dice);
    EXPECT_NE(judge.breach(), "");
  }
}

/// How many of the 2^63 choices lead to each column.
std::vector<std::uint64_t> weights_in(const AliasTable& table) {
  std::vector<std::uint64_t> weights(table.entries.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::uint64_t own = table.entries[i] >> table.column_bits;
    weights[i] += own;
    weights[table.entries[i] % weights.size()] += kTotalWeight / weights.size() - own;
  }
  return weights;
}

TEST(AliasTable, GivesEachWeightExactly) {
  Dice dice(3);
  for (const int size : {1, 2, 3, 4, 5, 64, 1000, 4097}) {
    std::vector<std::uint64_t> weights(size);
    std::uint64_t left = kTotalWeight;
    for (std::uint64_t& weight : weights) {
      weight = left / 2 >> dice.below(64) >> (size > 100 ? 6 : 0);
      left -= weight;
    }
    weights[dice.below(size)] += left;
    const AliasTable table = make_alias_table(weights);
    weights.resize(table.entries.size());
    EXPECT_EQ(weights_in(table), weights);
  }
}

TEST(PackedEnvelope, EveryAreaMatchesItsWeight) {
  for (const char* text : {"exp(-x^4)*sin(10*x)^2", "1/(1+x^2)", "exp(-abs(x))*abs(x)^-0.9",
                           "dunif(x)", "exp(-(x-1000)^2/2)"}) {
    for (const bool floats : {false, true}) {
      const Sampler sampler(text);
      const Envelope& envelope = sampler.model().plan(floats).envelope;
      std::vector<double> knots(envelope.float_knots.begin(), envelope.float_knots.end());
      if (!floats) knots = envelope.double_knots;
      std::vector<Domain> strips;
      for (unsigned i = 0; i < kTableSize; ++i) {
        if (knots[i + 1] > knots[i]) strips.push_back({knots[i], knots[i + 1]});
      }
      std::sort(strips.begin(), strips.end(), [](auto& a, auto& b) { return a.low < b.low; });
      const double box_share = 1 - static_cast<double>(strips.size()) / kTableSize;
      const std::vector<std::uint64_t> weights = weights_in(envelope.aliases);
      for (std::size_t i = 0; i < envelope.boxes.size(); ++i) {
        const Box& box = envelope.boxes[i];
        const auto share = [&](double width, double height) {
          return std::exp(std::log(width) + std::log(height) + box.log_scale - envelope.log_area);
        };
        const double chance = box_share * static_cast<double>(weights[i]) * 0x1p-63;
        ASSERT_NEAR(share(box.width > 0 ? box.width : 1, box.height) / chance, 1, 1e-11) << text;
        // A box stands on the strip below it, whose area is that of one table entry.
        const auto strip = std::partition_point(strips.begin(), strips.end(),
                                                [&](auto& s) { return s.high <= box.low; });
        const bool is_on_strip = strip != strips.end() && strip->low <= box.low && box.width > 0;
        ASSERT_EQ(box.bottom > 0, is_on_strip) << text;
        if (!is_on_strip) continue;
        ASSERT_NEAR(share(strip->high - strip->low, box.bottom) * kTableSize, 1, 1e-11) << text;
      }
    }
  }
}

}  // namespace
}  // namespace drape::test
