#include "drape/cpu/schedule.hpp"

namespace drape::cpu {

Tally fill_by_reference(const Plan& plan, const Job& job) {
  const auto function = [&](double x) {
    double value = kNaN;
    plan.model->function(&x, &value, 1);
    return value;
  };
  const Interpreter<decltype(function)> evaluator{plan.view.program, function};
  return with_host_proposer(plan, job, [&]<class Proposer>(const Proposer& proposer) {
    const Steps<Proposer, decltype(evaluator)> steps{proposer, evaluator};
    Tally tally;
    for (std::uint64_t i = 0; i < job.count && !tally.is_faulty(); ++i) {
      tally.add(fill_slot(steps, job, i));
    }
    return tally;
  });
}

}  // namespace drape::cpu
