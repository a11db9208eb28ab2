#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "drape/formula/op.hpp"

namespace drape {

using NodeId = std::uint32_t;

struct Node {
  Op op = Op::kConstant;
  /// Earlier nodes; those past the op's arity are 0.
  std::array<NodeId, 3> operands{};
  /// A constant's value, or a variable's number.
  double value = 0;
};

/// A formula as a list of nodes, each after its operands. The last node is the result.
using Tape = std::vector<Node>;

/// Collects nodes, keeping one of each.
class Recorder {
 public:
  NodeId add(const Node& node);
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  const std::vector<Node>& nodes() const { return nodes_; }

  /// The nodes that `root` needs, in an order that depends on the formula's shape alone.
  Tape tape(NodeId root) const;

 private:
  struct Identity {
    std::size_t operator()(const Node& node) const;
    bool operator()(const Node& left, const Node& right) const;
  };

  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, Identity, Identity> known_;
};

}  // namespace drape
