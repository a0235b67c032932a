#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// A run of consecutive nodes, and then the other nodes that its edges lead to.
class Halo {
 public:
  Halo(Node begin, Node end, std::span<const Node> targets)
      : begin_(begin), end_(end), nodes_(end - begin) {
    std::iota(nodes_.begin(), nodes_.end(), begin);
    std::copy_if(targets.begin(), targets.end(), std::back_inserter(nodes_),
                 [&](Node node) { return !inside(node); });
    std::sort(nodes_.begin() + (end - begin), nodes_.end());
    nodes_.erase(std::unique(nodes_.begin() + (end - begin), nodes_.end()), nodes_.end());
  }

  const std::vector<Node>& nodes() const { return nodes_; }

  /// Where one of them stands in nodes().
  Index place(Node node) const {
    if (inside(node)) return node - begin_;
    return std::lower_bound(nodes_.begin() + (end_ - begin_), nodes_.end(), node) - nodes_.begin();
  }

 private:
  bool inside(Node node) const { return node >= begin_ && node < end_; }

  Node begin_;
  Node end_;
  std::vector<Node> nodes_;
};

}  // namespace heatfold
