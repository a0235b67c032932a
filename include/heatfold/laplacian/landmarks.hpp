#pragma once

#include <vector>

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// Nodes spread evenly over a manifold, however unevenly it was sampled.
struct Landmarks {
  std::vector<Node> nodes;
  /// For each node of the cloud, the number of the nearest landmark along the graph, or kStray.
  std::vector<Node> owner;
};

/// About `count` landmarks, with at least one on each piece.
Landmarks spread_landmarks(const Laplacian& laplacian, Index count);

}  // namespace heatfold
