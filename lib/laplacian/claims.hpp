#pragma once

#include <span>
#include <vector>

#include "heatfold/geometry/graph.hpp"

namespace heatfold {

/// An edge as one of its ends sees it.
struct Claim {
  Node target;
  float weight;
  float reverse_weight = 0;  ///< As the other end sees it; zero if it does not.
};

/// Every node's own view of its edges and mass, in the cloud's own units.
class Claims {
 public:
  /// Each run of this many nodes must be added in order, by one thread.
  static constexpr Index kGrain = 1024;

  explicit Claims(Index size)
      : mass(size), enclosed(size), runs_((size + kGrain - 1) / kGrain), ends_(size) {}

  Index size() const { return mass.size(); }

  void add(Index node, std::span<const Claim> claims);

  std::span<Claim> of(Index node) {
    Claim* run = runs_[node / kGrain].data();
    return {run + (node % kGrain == 0 ? 0 : ends_[node - 1]), run + ends_[node]};
  }

  /// One node's claim to another, if it has one.
  Claim* find(Node from, Node to) {
    Claim* found = nullptr;
    for (Claim& claim : of(from)) found = claim.target == to ? &claim : found;
    return found;
  }

  /// Fills in the reverse weights, once all claims are added.
  void pair_up();

  Vector mass;
  /// Whether the node's neighbours surround it. Only then can its claim alone join two pieces.
  std::vector<std::uint8_t> enclosed;
  /// Which one-sided claims join two pieces: those of enclosed nodes in a large piece, those of all
  /// enclosed nodes, or all.
  enum class Trust { kLargePieces, kEnclosed, kAll };
  Trust trust = Trust::kLargePieces;

 private:
  std::vector<std::vector<Claim>> runs_;
  std::vector<Node> ends_;
};

/// Symmetric edge weights and masses, in the cloud's own units.
struct WeightedGraph {
  Graph graph;
  Vector weights;
  Vector mass;
  /// The part of the nodes' claims, by weight, that the other end shares.
  double agreement = 0;
};

/// Averages the two views of each paired-up edge, keeps pieces apart that only one side would join,
/// and strips strays of their edges and mass.
WeightedGraph reconcile(Claims claims);

}  // namespace heatfold
