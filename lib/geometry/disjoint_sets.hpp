#pragma once

#include <numeric>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Union-find. A set is named by its lowest member, so threads may join within separate ranges.
class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parent_(size) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  Node find(Node node) {
    for (; parent_[node] != node; node = parent_[node]) parent_[node] = parent_[parent_[node]];
    return node;
  }

  void join(Node a, Node b) {
    a = find(a);
    b = find(b);
    parent_[std::max(a, b)] = std::min(a, b);
  }

  /// For each node, the name of its set.
  const std::vector<Node>& labels() {
    for (Node& parent : parent_) parent = parent_[parent];
    return parent_;
  }

  /// For each name, the size of its set.
  std::vector<Node> sizes() {
    std::vector<Node> counts(parent_.size());
    for (const Node label : labels()) ++counts[label];
    return counts;
  }

 private:
  std::vector<Node> parent_;
};

}  // namespace heatfold
