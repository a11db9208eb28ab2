#include "drape/formula/program.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "drape/error.hpp"
#include "drape/formula/composite.hpp"

namespace drape {
namespace {

/// The tape with composite ops spelt out. Its last node only pairs x with the ratio.
Tape lowered(const Tape& tape) {
  Recorder recorder;
  std::vector<Expr> made;
  for (Node node : tape) {
    const auto operand = [&](int i) {
      return i < arity(node.op) ? made[node.operands[i]] : Expr();
    };
    if (is_composite(node.op)) {
      const double exponent = operand(1).constant().value_or(0);
      made.push_back(maths::composite(node.op, operand(0), operand(1), exponent));
      continue;
    }
    for (int i = 0; i < arity(node.op); ++i) node.operands[i] = operand(i).id_in(recorder);
    made.emplace_back(recorder, recorder.add(node));
  }
  return recorder.tape(made.back().id_in(recorder));
}

/// For each node, the order of its operands that holds the fewest registers (Sethi and Ullman).
std::vector<std::array<int, 3>> operand_orders(const Tape& tape) {
  std::vector<int> needs;
  std::vector<std::array<int, 3>> orders;
  for (const Node& node : tape) {
    std::array<int, 3> order{0, 1, 2};
    const auto need = [&](int i) { return i < arity(node.op) ? needs[node.operands[i]] : -1; };
    std::sort(order.begin(), order.end(),
              [&](int i, int j) { return need(i) != need(j) ? need(i) > need(j) : i < j; });
    needs.push_back(std::max({0, need(order[0]), need(order[1]) + 1, need(order[2]) + 2}));
    orders.push_back(order);
  }
  return orders;
}

/// For each node, the steps that it takes to compute with nothing kept from before.
std::vector<double> costs_afresh(const Tape& tape) {
  std::vector<double> costs;
  for (const Node& node : tape) {
    double cost = 1;
    for (int i = 0; i < arity(node.op); ++i) cost += costs[node.operands[i]];
    costs.push_back(cost);
  }
  return costs;
}

/// A node last used over `window` steps ago is computed again instead of being kept, unless that
/// takes more than `most_cost` steps.
struct Thrift {
  std::size_t window;
  double most_cost;
};

/// The nodes in running order. Empty if that makes the program far longer than the tape.
Tape schedule(const Tape& tape, Thrift thrift) {
  constexpr NodeId kNever = ~NodeId{0};
  struct Visit {
    NodeId id;
    Node node;
    int done = 0;
  };
  const auto orders = operand_orders(tape);
  const std::vector<double> costs = costs_afresh(tape);
  std::vector<NodeId> place(tape.size(), kNever);
  std::vector<std::size_t> last_use(tape.size());
  Tape order;
  std::vector<Visit> path{{static_cast<NodeId>(tape.size() - 1), tape.back()}};
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.done == arity(visit.node.op)) {
      place[visit.id] = static_cast<NodeId>(order.size());
      order.push_back(visit.node);
      last_use[visit.id] = order.size();
      path.pop_back();
      if (order.size() > 32 * tape.size()) return {};
      continue;
    }
    NodeId& operand = visit.node.operands[orders[visit.id][visit.done]];
    const bool is_stale =
        order.size() - last_use[operand] > thrift.window && costs[operand] <= thrift.most_cost;
    if (place[operand] == kNever || is_stale) {
      path.push_back({operand, tape[operand]});
      continue;
    }
    last_use[operand] = order.size();
    operand = place[operand];
    ++visit.done;
  }
  return order;
}

/// Hands out the lowest free register. The first few always hold the inputs.
class Registers {
 public:
  explicit Registers(int inputs)
      : inputs_(inputs), busy_((std::uint64_t{1} << inputs) - 1), count_(inputs) {}

  std::uint8_t take() {
    const int lowest = std::countr_one(busy_);
    count_ = std::max(count_, lowest + 1);
    if (lowest < static_cast<int>(kMaxRegisters)) busy_ |= std::uint64_t{1} << lowest;
    return static_cast<std::uint8_t>(lowest);
  }
  void release(std::uint8_t number) {
    if (number >= inputs_ && number < kMaxRegisters) busy_ &= ~(std::uint64_t{1} << number);
  }
  int count() const { return count_; }

 private:
  int inputs_;
  std::uint64_t busy_;
  int count_;
};

}  // namespace

Program::Program(Recorder& recorder, const Expr& x, const Expr& ratio) {
  const Node pair{.op = Op::kAdd, .operands = {x.id_in(recorder), ratio.id_in(recorder)}};
  const Tape tape = lowered(recorder.tape(recorder.add(pair)));
  constexpr std::array<Thrift, 7> kThrifts{
      {{0, 0}, {512, 64}, {64, 64}, {64, 1024}, {16, 1024}, {64, kInfinity}, {16, kInfinity}}};
  for (const Thrift& thrift : kThrifts) {
    const Tape order = schedule(tape, thrift);
    if (!order.empty() && assign_registers(order)) return;
  }
  throw Refusal(
      "the formula reuses too many intermediate values at once; write it with fewer named steps "
      "that depend on each other");
}

bool Program::assign_registers(const Tape& order) {
  std::vector<std::size_t> last_use(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (int k = 0; k < arity(order[i].op); ++k) last_use[order[i].operands[k]] = i;
  }
  instructions_.clear();
  int inputs = 2;
  for (const Node& node : order) {
    if (node.op == Op::kVariable) inputs = std::max(inputs, static_cast<int>(node.value) + 1);
  }
  Registers registers(inputs);
  std::vector<std::uint8_t> home(order.size(), kImmediate);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto& [op, operands, value] = order[i];
    if (op == Op::kVariable) home[i] = static_cast<std::uint8_t>(value);
    if (arity(op) == 0) continue;
    const bool is_pair = i + 1 == order.size();
    Instruction step{.op = op};
    std::array<std::uint8_t, 3> in{kImmediate, kImmediate, kImmediate};
    bool holds_constant = is_pair;
    for (int k = 0; k < arity(op); ++k) {
      in[k] = home[operands[k]];
      if (in[k] != kImmediate) continue;
      if (holds_constant) {
        in[k] = registers.take();
        instructions_.push_back({.target = in[k], .constant = order[operands[k]].value});
      } else {
        step.constant = order[operands[k]].value;
      }
      holds_constant = true;
    }
    if (is_pair) {
      x_ = in[0];
      ratio_ = in[1];
      break;
    }
    for (int k = 0; k < arity(op); ++k) {
      if (last_use[operands[k]] == i || home[operands[k]] == kImmediate) registers.release(in[k]);
    }
    step.a = in[0];
    step.b = in[1];
    step.c = in[2];
    step.target = home[i] = registers.take();
    instructions_.push_back(step);
  }
  registers_ = static_cast<std::uint8_t>(registers.count());
  return registers_ <= kMaxRegisters;
}

}  // namespace drape
