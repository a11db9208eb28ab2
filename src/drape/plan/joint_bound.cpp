#include "drape/plan/joint_bound.hpp"

#include <fmt/format.h>

#include <queue>

#include "drape/envelope/diagnosis.hpp"
#include "drape/error.hpp"
#include "drape/formula/log_form.hpp"
#include "drape/plan/faults.hpp"

namespace drape {
namespace {

constexpr double kSearchWork = 2e7;

struct Summit {
  double lower = -kInfinity;
  double upper = -kInfinity;
  Vector x{};
};

/// Branch and bound, highest ceiling first. Nothing below `level` matters.
Summit find_summit(const Model& model, const Tape& tape, const std::vector<Interval>& box,
                   double level) {
  const std::unique_ptr<Bounder> bounder = interval_bounder(tape, box, true);
  const SlicePointer slice = slice_of(tape);
  BoxEncloser encloser;
  Summit summit;
  // Of two tiles that are equally high, the older goes first.
  std::deque<Tile> tiles;
  std::priority_queue<std::pair<double, std::ptrdiff_t>> queue;
  const auto add = [&](const Tile& tile) {
    std::vector<Interval> middle;
    for (const double x : tile.middle()) middle.push_back(Interval::point(x));
    const Interval value = encloser.at_middle(*slice, middle).back();
    if (tile.is_undefined) refuse_undefined(model.joint.names, tile);
    if (!value.partial && value.low > summit.lower) {
      summit.lower = value.low;
      summit.x = tile.middle();
    }
    queue.emplace(tile.log_top, -static_cast<std::ptrdiff_t>(tiles.size()));
    tiles.push_back(tile);
  };
  add(bounder->first_tile(0, encloser));
  while (!queue.empty() &&
         static_cast<double>(encloser.work() + 200 * tiles.size()) < kSearchWork) {
    const auto [top, place] = queue.top();
    if (top <= (summit.lower > level ? summit.lower + 0.01 : level)) break;
    queue.pop();
    if (const auto halves = bounder->split(tiles[-place], encloser)) {
      for (const Tile& half : *halves) add(half);
    } else {
      summit.upper = std::max(summit.upper, top);
    }
  }
  if (!queue.empty()) summit.upper = std::max(summit.upper, queue.top().first);
  return summit;
}

std::vector<Interval> domain_of(const Model& model) {
  std::vector<Interval> box;
  for (const Domain& side : std::span(model.view.joint.domains, model.variables)) {
    box.push_back({std::max(side.low, -kFar), std::min(side.high, kFar)});
  }
  return box;
}

/// Refuses unless the density is proved zero beyond each face of the box. Returns the rest.
std::vector<Interval> require_within(const Model& model, const Tape& log_density,
                                     const std::vector<Domain>& sides) {
  std::vector<Interval> box = domain_of(model);
  for (unsigned i = 0; i < model.variables; ++i) {
    const Interval whole = box[i];
    for (const Interval beyond :
         {Interval{whole.low, std::min(round_down(sides[i].low, 4) - 1e-300, whole.high)},
          Interval{std::max(round_up(sides[i].high, 4) + 1e-300, whole.low), whole.high}}) {
      box[i] = beyond;
      if (beyond.low >= beyond.high ||
          (!log_density.empty() &&
           find_summit(model, log_density, box, -kInfinity).upper == -kInfinity))
        continue;
      throw Refusal(
          fmt::format("the proposal may miss part of the density's support: it lands only where {} "
                      "is from {:.9g} to {:.9g}.\nWiden the proposal, or narrow the domain.",
                      model.joint.names[i], sides[i].low, sides[i].high));
    }
    box[i] = intersect(whole, {sides[i].low, sides[i].high});
    if (!(box[i].low < box[i].high))
      throw Refusal("the density has no mass where the proposal lands");
  }
  return box;
}

/// log f - log g.
Tape log_ratio_of(const Model& model, const Tape& log_density, const JointProposal& proposal) {
  Recorder recorder;
  const std::vector<Expr> x = variables_in(recorder, model.variables);
  Expr log_g = 0;
  for (const Domain& side : proposal.sides) log_g -= log(Expr(side.high - side.low));
  if (proposal.law) {
    // The frame is triangular, so each z follows from those before it.
    const EllipticalLaw& law = *proposal.law;
    std::vector<Expr> z;
    Expr squares = 0;
    for (unsigned i = 0; i < law.variables; ++i) {
      Expr rest = x[i] - law.frame.centre[i];
      for (unsigned j = 0; j < i; ++j)
        rest -= law.frame.matrix[i][j] != 0 ? law.frame.matrix[i][j] * z[j] : 0;
      squares += pow(z.emplace_back(rest / law.frame.matrix[i][i]), 2);
    }
    log_g = law.log_peak + (law.df == kInfinity
                                ? -squares / 2
                                : -(law.df + law.variables) / 2 * log1p(squares / law.df));
  }
  return recorder.tape((replay(log_density, recorder, x) - log_g).id_in(recorder));
}

/// The part of `box` that the law's draws can reach.
std::vector<Interval> within_reach(const EllipticalLaw& law, std::vector<Interval> box) {
  const double radius = law.df == kInfinity
                            ? 9 * std::sqrt(law.variables)
                            : std::min(9 + std::sqrt(law.df) * maths::exp(37 / law.df), 1e100);
  for (unsigned i = 0; i < law.variables; ++i) {
    double reach = 0;
    for (const double entry : law.frame.matrix[i]) reach += radius * std::abs(entry);
    box[i] = intersect(box[i], {law.frame.centre[i] - reach, law.frame.centre[i] + reach});
    if (!(box[i].low < box[i].high)) throw Refusal("the proposal never lands in the domain");
  }
  return box;
}

}  // namespace

double settle_joint_bound(const Model& model, const Tape& log_density,
                          const JointProposal& proposal, std::optional<double> given) {
  const std::size_t size = proposal.law ? proposal.law->variables : proposal.sides.size();
  if (!proposal.propose && size != model.variables) {
    throw Refusal(fmt::format("the proposal has {} variables, but the density has {}", size,
                              model.variables));
  }
  std::vector<Interval> box = proposal.sides.empty()
                                  ? domain_of(model)
                                  : require_within(model, log_density, proposal.sides);
  if (proposal.propose || log_density.empty()) {
    if (!given) throw Refusal("a bound is needed: it can be found only for a built-in proposal");
    return *given;
  }
  const Tape log_ratio = log_ratio_of(model, log_density, proposal);
  const double level = given.value_or(-kInfinity) + 1e-9;
  const Summit summit =
      find_summit(model, log_ratio, proposal.law ? within_reach(*proposal.law, box) : box, level);
  const bool is_exceeded = given && summit.lower > level;
  if (!given && !(summit.upper < summit.lower + 1)) {
    throw Refusal(fmt::format(
        "no close bound could be proved: f / g reaches {} at {}, and may go far higher.\nGive "
        "--bound, use a proposal with heavier tails, or leave --proposal out.",
        format_exp(summit.lower), format_point(model.joint.names, summit.x.data())));
  }
  const double log_bound = given && !is_exceeded ? *given : summit.upper;
  if (proposal.law) {
    const Summit beyond = find_summit(model, log_ratio, box, log_bound + 1e-3);
    if (beyond.lower > log_bound + 1e-3) {
      throw Refusal(fmt::format(
          "the proposal's tails are too light: the density rises above any usable bound times the "
          "proposal, at {} for one.\nUse a wider proposal or a Student t, or leave --proposal out.",
          format_point(model.joint.names, beyond.x.data())));
    }
  }
  if (is_exceeded) {
    refuse_joint_bound(model, summit.x.data(), summit.lower - *given,
                       summit.upper < summit.lower + 1 ? summit.upper : summit.lower);
  }
  return log_bound;
}

}  // namespace drape
