#pragma once

#include <numeric>
#include <vector>

#include "heatfold/core/parallel.hpp"

namespace heatfold {

/// Union-find. A set is named by its lowest member, so threads can join within separate ranges.
class DisjointSets {
 public:
  /// join_all gives each run of this many nodes to one thread.
  static constexpr Index kGrain = 8192;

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

  /// Joins the ends of symmetric edges, on all threads, while no sets are joined yet.
  /// edges_of(node, join) calls join(other) for each edge.
  template <class Edges>
  void join_all(const Edges& edges_of) {
    const auto size = Index(parent_.size());
    std::vector<std::vector<std::pair<Node, Node>>> leaving(chunk_count(size, kGrain));
    parallel_for(size, kGrain, [&](Index begin, Index end) {
      for (auto node = Node(begin); node < end; ++node) {
        edges_of(node, [&](Node other) {
          if (other < begin) {
            leaving[begin / kGrain].emplace_back(node, other);
          } else if (other < node) {
            join(node, other);
          }
        });
      }
    });
    for (const auto& some : leaving) {
      for (const auto& [node, other] : some) join(node, other);
    }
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
