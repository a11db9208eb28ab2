#include "drape/envelope/log_concave.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "drape/draw/bits.hpp"
#include "drape/envelope/cover.hpp"
#include "drape/envelope/hull.hpp"
#include "drape/error.hpp"
#include "drape/formula/maths.hpp"

namespace drape {
namespace {

constexpr double kGapTarget = 3e-3;
constexpr int kMaxEvaluations = 6000;
/// A plain density below this has lost digits to underflow, and counts as zero.
constexpr double kLeastDensity = 1e-305;

class Adapter {
 public:
  Adapter(const std::function<double(double)>& density, bool is_log, Domain domain)
      : density_(density), is_log_(is_log), domain_(domain), support_(finite_part(domain)) {}

  Cover run() && {
    find_mass();
    surround_mode();
    tighten();
    LogSum mass;
    for (const Span& span : spans_) mass.add(span.log_mass);
    probe_bulk(mass.log());
    probe_tails(mass.log());
    tighten();
    if (!is_log_ && top().log_value < maths::log(kLeastDensity) + 45) {
      throw Refusal(
          "the density is so small that it underflows where it still has mass.\n"
          "Give its log instead, with drape::log_density.");
    }
    Cover cover;
    for (const Span& span : spans_) {
      cover.cells.insert(cover.cells.end(), span.cells.begin(), span.cells.end());
    }
    cover.log_mass = cover.log_mass_lower = log_floor_mass(cover.cells);
    cover.log_mass_upper = log_ceiling_mass(cover.cells);
    return cover;
  }

 private:
  /// The log-density at x. A probe that the sampler does not need may be undefined.
  double evaluate(double x, bool is_needed) {
    if (++evaluations_ > kMaxEvaluations) give_up();
    const double value = density_(x);
    const bool is_defined = is_log_ ? value < kInfinity : value >= 0 && value < kInfinity;
    if (!is_defined && !is_needed) return kNaN;
    if (!is_defined) {
      throw Refusal(fmt::format(
          "the {} is {} at x = {:.9g}.\nNarrow the domain to where the function is defined{}.",
          is_log_ ? "log-density" : "density", value, x,
          is_log_ ? "" : ", or give its log if it overflows"));
    }
    if (is_log_) return value;
    return value < kLeastDensity ? -kInfinity : maths::log(value);
  }

  [[noreturn]] void give_up() const {
    if (knots_.empty()) {
      throw Refusal(fmt::format(
          "no mass was found: the density is zero or undefined at all {} points tried.\nNarrow the "
          "domain to where it is positive, or give its log, which does not underflow.",
          kMaxEvaluations));
    }
    throw Refusal(fmt::format(
        "the envelope did not close in {} evaluations; the mode is near x = {:.9g}.\nThe function "
        "may be too noisy, or narrower than the spacing of doubles there.",
        kMaxEvaluations, top().x));
  }

  [[noreturn]] static void not_concave(double low, double x, double high) {
    throw Refusal(fmt::format(
        "the density is not log-concave: its log at x = {:.9g} lies below the chord from {:.9g} to "
        "{:.9g}.\nGive it as a formula, or with a proposal and a bound.",
        x, low, high));
  }

  const Knot& top() const {
    return *std::max_element(knots_.begin(), knots_.end(),
                             [](auto& a, auto& b) { return a.log_value < b.log_value; });
  }

  void check_concave(std::size_t index) const {
    if (index == 0 || index + 1 >= knots_.size()) return;
    const Knot& a = knots_[index - 1];
    const Knot& b = knots_[index];
    const Knot& c = knots_[index + 1];
    const double width = c.x / 2 - a.x / 2;
    const double to_a = (c.x / 2 - b.x / 2) / width;
    const double to_c = (b.x / 2 - a.x / 2) / width;
    const double slack = 100 * (b.noise() + to_a * a.noise() + to_c * c.noise());
    if (b.log_value < to_a * a.log_value + to_c * c.log_value - slack) not_concave(a.x, b.x, c.x);
  }

  /// Evaluates at x and takes in what that shows. Returns the log-density.
  double visit(double x, bool is_needed = true) {
    const double log_value = evaluate(x, is_needed);
    const auto after = std::partition_point(knots_.begin(), knots_.end(),
                                            [&](const Knot& knot) { return knot.x < x; });
    const auto index = static_cast<std::size_t>(after - knots_.begin());
    if (log_value == -kInfinity && !knots_.empty()) {
      if (index > 0 && after != knots_.end()) not_concave(knots_[index - 1].x, x, after->x);
      (index == 0 ? support_.low : support_.high) = x;
      forget_spans(index);
    } else if (log_value > -kInfinity && (after == knots_.end() || after->x != x)) {
      knots_.insert(after, {x, log_value});
      for (const std::size_t near : {index - 1, index, index + 1}) {
        if (near < knots_.size()) check_concave(near);
      }
      spans_.insert(spans_.begin() + static_cast<std::ptrdiff_t>(index), Span{});
      forget_spans(index);
    }
    return log_value;
  }

  void forget_spans(std::size_t index) {
    for (std::size_t i = index > 0 ? index - 1 : 0; i < std::min(index + 3, spans_.size()); ++i) {
      spans_[i].cells.clear();
    }
  }

  bool is_inside(double x) const { return x > support_.low && x < support_.high; }

  /// Looks for any point with mass: on ever finer grids in x, and in the log of the distance from
  /// zero or from the domain's end.
  void find_mass() {
    const double origin = std::clamp(0.0, support_.low, support_.high);
    const bool is_finite = std::isfinite(domain_.high - domain_.low);
    const auto try_at = [&](double x) {
      if (knots_.empty() && is_inside(x)) visit(x, false);
    };
    try_at(is_finite ? domain_.low + (domain_.high - domain_.low) / 2 : origin);
    const double unit = std::max(1.0, std::abs(origin) * 1e-3);
    for (int level = 0; knots_.empty() && level < 12; ++level) {
      for (int i = 0; i < 1 << level; ++i) {
        const double t = std::ldexp(i + 0.5, -level);
        if (is_finite && level > 0) try_at(domain_.low + (domain_.high - domain_.low) * t);
        const double distance = unit * maths::pow(t / (1 - t), 5);
        try_at(origin + distance);
        try_at(origin - distance);
        if (level < 2 || level > 8) continue;
        const double any_scale = maths::exp(1440 * t - 735);
        try_at(origin + any_scale);
        try_at(origin - any_scale);
      }
    }
    if (knots_.empty()) give_up();
  }

  /// Steps outward on each side until the log-density falls or the support ends.
  void surround_mode() {
    for (const double direction : {1.0, -1.0}) {
      double step = std::max(1.0, std::abs(top().x) * 1e-3);
      for (double growth = 2; !is_closed(direction); growth *= 1.25) {
        const double from = direction > 0 ? knots_.back().x : knots_.front().x;
        const double end = direction > 0 ? support_.high : support_.low;
        const double x =
            is_inside(from + direction * step) ? from + direction * step : from / 2 + end / 2;
        if (x == from || x == end) break;
        visit(x);
        step = std::min(step * growth, kLargest / 8);
      }
    }
    if (knots_.size() == 2) visit(knots_[0].x / 2 + knots_[1].x / 2);
    if (knots_.size() < 3) give_up();
  }

  bool is_closed(double direction) const {
    if (knots_.size() < 2) return false;
    if (std::abs(direction > 0 ? support_.high : support_.low) < kLargest) return true;
    const Knot& outer = direction > 0 ? knots_.back() : knots_.front();
    if (outer.log_value + outer.noise() < top().log_value - 1) return true;
    if (std::abs(outer.x) > kLargest / 1e3) {
      throw Refusal(fmt::format(
          "the mass is infinite: the density does not fall as x goes to {}inf.\nGive the domain a "
          "finite end.",
          direction > 0 ? "+" : "-"));
    }
    return false;
  }

  /// Draws from between floor and ceiling, where a point cannot be accepted unseen, and adds each
  /// such point to the knots.
  void tighten() {
    for (int overshoots = 0;;) {
      const double log_negligible = log_chord_mass() - 16;
      LogSum gap;
      LogSum mass;
      for (std::size_t i = 0; i < spans_.size(); ++i) {
        if (spans_[i].cells.empty()) spans_[i] = bound_span(knots_, i, support_, log_negligible);
        gap.add(spans_[i].log_gap);
        mass.add(spans_[i].log_mass);
      }
      if (gap.log() - mass.log() < maths::log(kGapTarget)) return;
      const auto widest = std::max_element(spans_.begin(), spans_.end(),
                                           [](auto& a, auto& b) { return a.log_gap < b.log_gap; });
      const auto index = static_cast<std::size_t>(widest - spans_.begin());
      const std::optional<double> leap = leap_inward(index, overshoots);
      const double log_value = visit(leap ? *leap : point_in_gap(*widest));
      overshoots = is_far_out(log_value) ? overshoots + 1 : 0;
    }
  }

  bool is_far_out(double log_value) const { return log_value < top().log_value - 200; }

  /// After several points in a row that fell far outside the mass, the scale is much smaller than
  /// the span. This closes in on the span's better end by ever larger factors.
  std::optional<double> leap_inward(std::size_t index, int overshoots) const {
    if (overshoots < 3) return {};
    const bool low_is_out = index == 0 || is_far_out(knots_[index - 1].log_value);
    const bool high_is_out = index == knots_.size() || is_far_out(knots_[index].log_value);
    if (low_is_out == high_is_out) return {};
    const double low = spans_[index].cells.front().low;
    const double high = spans_[index].cells.back().high;
    const double step = std::ldexp(high / 2 - low / 2, -(1 << std::min(overshoots - 1, 9)));
    const double x = low_is_out ? high - step : low + step;
    return x > low && x < high ? std::optional(x) : std::nullopt;
  }

  /// About the mass under the chords.
  double log_chord_mass() const {
    double best = -kInfinity;
    for (std::size_t i = 1; i < knots_.size(); ++i) {
      const auto [low, high] = std::minmax(knots_[i - 1].log_value, knots_[i].log_value);
      best = std::max(
          best, high + maths::log((knots_[i].x / 2 - knots_[i - 1].x / 2) / (1 + high - low)));
    }
    return best;
  }

  double point_in_gap(const Span& span) {
    Uniforms uniforms({.slot = static_cast<std::uint64_t>(evaluations_)});
    // From the middle of the gap's mass, where a knot cuts off the most.
    double share = 0.35 + 0.3 * uniforms();
    const Cell* chosen = &span.cells.front();
    for (const Cell& cell : span.cells) {
      chosen = &cell;
      share -=
          maths::exp(cell.log_unit() - span.log_gap) * (cell.ceiling.mean() - cell.floor.mean());
      if (!(share > 0)) break;
    }
    const double x = chosen->low + uniforms() * chosen->width();
    const double low = span.cells.front().low;
    const double high = span.cells.back().high;
    if (low == -kLargest || high == kLargest) return x;
    // A loose ceiling has its mass at one end, where a knot would teach nothing.
    const double margin = high / 16 - low / 16;
    return std::clamp(x, low + margin, high - margin);
  }

  /// Looks at points spread over the mass. Knots that happen to lie on a line leave no gap between
  /// them, so nothing else would ever look there.
  void probe_bulk(double log_mass) {
    constexpr int kProbes = 16;
    Uniforms uniforms({.slot = static_cast<std::uint64_t>(evaluations_)});
    std::vector<double> points;
    double due = uniforms();
    for (const Span& span : spans_) {
      for (const Cell& cell : span.cells) {
        const double share = kProbes * maths::exp(cell.log_unit() - log_mass) * cell.ceiling.mean();
        while (due < share) {
          points.push_back(cell.low + due / share * cell.width());
          due += 1;
        }
        due -= share;
      }
    }
    for (const double x : points) {
      if (is_inside(x)) visit(x);
    }
  }

  /// Looks past an end of the support for more mass.
  void probe_beyond(double end, double mode, double scale) {
    const Domain whole = finite_part(domain_);
    const double reach = std::max(std::abs(end - mode), scale);
    for (const double factor : {0.3, 1.0, 3.0, 10.0, 30.0, 100.0}) {
      const double x = end + std::copysign(reach * factor, end - mode);
      if (x > whole.low && x < whole.high && !is_inside(x) && x != end &&
          evaluate(x, false) > -kInfinity) {
        not_concave(std::min(x, mode), end, std::max(x, mode));
      }
    }
  }

  /// Looks further out than any sample would, for a heavy tail or a second mode.
  void probe_tails(double log_mass) {
    const Knot mode = top();
    const double scale = maths::exp(log_mass - mode.log_value);
    for (const double direction : {1.0, -1.0}) {
      double drop = 0;
      for (double reach = 2 * scale; drop < 400 && is_inside(mode.x + direction * reach);
           reach *= 2) {
        drop = mode.log_value - visit(mode.x + direction * reach, false);
      }
      probe_beyond(direction > 0 ? support_.high : support_.low, mode.x, scale);
    }
  }

  const std::function<double(double)>& density_;
  bool is_log_;
  Domain domain_;
  /// The domain, less the stretches found to hold nothing.
  Domain support_;
  std::vector<Knot> knots_;
  /// One more than the knots. A span with no cells is yet to be bounded.
  std::vector<Span> spans_{1};
  int evaluations_ = 0;
};

}  // namespace

Cover cover_log_concave(const std::function<double(double)>& density, bool is_log, Domain domain) {
  return Adapter(density, is_log, domain).run();
}

}  // namespace drape
