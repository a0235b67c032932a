#pragma once

#include <vector>

#include "heatfold/laplacian/laplacian.hpp"
#include "regression/metric.hpp"

namespace heatfold {

/// The graph on which a prior is solved: some of a cloud's nodes, the labelled among them.
struct WorkGraph {
  Laplacian whole;
  Laplacian laplacian;
  std::vector<Node> kept;   ///< Its nodes among the whole cloud's, ascending.
  std::vector<Node> owner;  ///< Empty if owners() are simply the nearest.

  Index size() const { return Index(kept.size()); }
  /// Where some of the kept nodes stand in this graph.
  std::vector<Node> places_of(std::vector<Node> nodes) const;
  /// For each node of the whole cloud, the node of this graph that stands for it.
  std::vector<Node> owners() const;
};

/// Ascending, and each once.
std::vector<Node> sorted_union(std::vector<Node> nodes, const std::vector<Node>& more = {});

/// The labelled nodes and about `spread` evenly spread others; a cloud that is hardly larger stays
/// as it is. Two nodes are joined only where the whole graph joins their cells, so that coasts,
/// gaps and folds survive.
WorkGraph thinned_graph(const Laplacian& whole, const std::vector<Node>& labelled, Index spread);

/// A thinned graph again, with heat flowing more freely in the directions that a metric finds
/// short.
WorkGraph stretched(WorkGraph graph, const Metric& metric);

/// The labelled nodes and about `sampled` random others, each joined to its nearest `neighbors`.
/// Weights go by distance relative to the furthest of those, and all nodes have the same mass. So
/// lengths count steps, and shrink where points crowd.
WorkGraph neighbor_graph(const Laplacian& whole, const std::vector<Node>& labelled, Index sampled,
                         Index neighbors);

}  // namespace heatfold
