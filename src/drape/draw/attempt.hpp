#pragma once

#include <cmath>
#include <cstdint>

#include "drape/draw/bits.hpp"

/// One attempt in three steps. A proposer's `propose` turns bits into a `Trial`, an evaluator
/// turns the trial's inputs into a `Value`, and `decide` compares them.
namespace drape {

/// What is known of a trial before the density is evaluated.
enum class Shortcut : std::uint8_t { kNone, kAccept, kReject };

struct Trial {
  /// The evaluator's inputs. With Shortcut::kAccept, `a` is the sample.
  double a = 0;
  double b = 0;
  /// The point is accepted if this is below the value's ratio.
  double height = 0;
  /// A ratio outside these limits shows that the plan's bounds are wrong.
  double least = 0;
  double most = 0;
  Shortcut shortcut = Shortcut::kNone;
};

struct Value {
  double x = 0;
  /// The density at x, in the units of the trial's height.
  double ratio = 0;
};

enum class Verdict : std::uint8_t { kRejected, kAccepted, kFaulty };

DRAPE_HOST_DEVICE Verdict decide(const Trial& trial, double ratio) {
  const bool is_sound = ratio >= trial.least && ratio <= trial.most;
  // Strict, so that a point where the density vanishes is never accepted.
  const Verdict verdict = trial.height < ratio ? Verdict::kAccepted : Verdict::kRejected;
  return is_sound ? verdict : Verdict::kFaulty;
}

struct Outcome {
  Verdict verdict = Verdict::kRejected;
  Value value;
};

/// A proposer with its evaluator: all that a scheduler knows of a plan.
template <class ProposerType, class EvaluatorType>
struct Steps {
  using Proposer = ProposerType;
  Proposer proposer;
  EvaluatorType evaluate;

  DRAPE_HOST_DEVICE Outcome attempt(const Bits& bits) const {
    return resolve(proposer.propose(bits));
  }

  DRAPE_HOST_DEVICE Outcome resolve(const Trial& trial) const {
    if (trial.shortcut == Shortcut::kAccept) return {Verdict::kAccepted, {trial.a, 0}};
    if (trial.shortcut == Shortcut::kReject) return {};
    const Value value = evaluate(trial.a, trial.b);
    return {decide(trial, value.ratio), value};
  }
};

/// Why a slot has no sample.
struct Fault {
  // As wide as the other fields, so that no padding is copied between host and device.
  enum class Kind : std::uint64_t { kNone, kOutOfBounds, kOutOfRange, kOutOfAttempts };
  Kind kind = Kind::kNone;
  std::uint64_t slot = 0;
  Value value;
};

/// What a scheduler reports.
struct Tally {
  std::uint64_t proposals = 0;
  Fault fault;

  DRAPE_HOST_DEVICE bool is_faulty() const { return fault.kind != Fault::Kind::kNone; }
  /// Keeps the fault of the lowest slot, whatever the order of the work.
  DRAPE_HOST_DEVICE void record(const Fault& other) {
    if (other.kind != Fault::Kind::kNone && (!is_faulty() || other.slot < fault.slot))
      fault = other;
  }
  DRAPE_HOST_DEVICE void add(const Tally& other) {
    proposals += other.proposals;
    record(other.fault);
  }
};

/// How an accepted point becomes a sample of the output type.
struct Finish {
  bool floats = false;
  /// The ends of the domain, moved inward to finite numbers of the output type.
  double low = 0;
  double high = 0;
  /// An accepted point larger than this is a fault.
  double widest = kInfinity;
  std::uint32_t max_attempts = 0;

  DRAPE_HOST_DEVICE double clamp(double x) const { return x < low ? low : (x > high ? high : x); }
};

/// A run of slots to fill.
struct Job {
  Key key;
  Finish finish;
  /// The slot of `out[0]`.
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
  void* out = nullptr;

  DRAPE_HOST_DEVICE Bits bits(std::uint64_t index, std::uint32_t attempt) const {
    return {key, offset + index, attempt};
  }

  /// Closes slot `index` on its last outcome: writes the sample, or returns the fault.
  DRAPE_HOST_DEVICE Fault close(std::uint64_t index, const Outcome& outcome) const {
    Fault::Kind kind = Fault::Kind::kNone;
    if (outcome.verdict == Verdict::kRejected) {
      kind = Fault::Kind::kOutOfAttempts;
    } else if (outcome.verdict == Verdict::kFaulty) {
      kind = Fault::Kind::kOutOfBounds;
    } else if (!(std::fabs(outcome.value.x) <= finish.widest)) {
      kind = Fault::Kind::kOutOfRange;
    } else if (finish.floats) {
      static_cast<float*>(out)[index] = static_cast<float>(finish.clamp(outcome.value.x));
    } else {
      static_cast<double*>(out)[index] = finish.clamp(outcome.value.x);
    }
    return {kind, offset + index, outcome.value};
  }

  DRAPE_HOST_DEVICE std::uint64_t sample_bytes() const { return finish.floats ? 4 : 8; }

  /// The slots from `first` on, at most `most` of them.
  DRAPE_HOST_DEVICE Job part(std::uint64_t first, std::uint64_t most) const {
    return {key, finish, offset + first, count - first < most ? count - first : most,
            static_cast<char*>(out) + first * sample_bytes()};
  }
};

/// Attempts slot `index` until it closes.
template <class AnySteps>
DRAPE_HOST_DEVICE Tally fill_slot(const AnySteps& steps, const Job& job, std::uint64_t index) {
  Outcome outcome;
  std::uint32_t attempts = 0;
  while (outcome.verdict == Verdict::kRejected && attempts < job.finish.max_attempts) {
    outcome = steps.attempt(job.bits(index, attempts++));
  }
  return {attempts, job.close(index, outcome)};
}

}  // namespace drape
