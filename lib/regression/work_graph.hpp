#pragma once

#include <functional>
#include <vector>

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// The graph on which a Matérn kernel is solved: some of a cloud's nodes, the labelled among them.
struct WorkGraph {
  PointCloud cloud;
  int dimension;
  SparseMatrix stiffness;  ///< Divided by the volume.
  Vector mass;             ///< Positive, and summing to 1.
  double extent;           ///< Its size, in the unit of its eigenvalues.
  bool planar;             ///< Whether its Cholesky factor stays sparse at any size.
  std::vector<Node> labelled;
  /// For each node of the whole cloud, the nearest of these.
  std::vector<Node> owner;
  /// Extends values to the whole cloud.
  std::function<Matrix(const Matrix&)> lift;

  Index size() const { return mass.size(); }
};

/// Unlabelled nodes that are enough to choose a kernel's shape.
inline constexpr Index kTuningNodes = 2000;

/// A Laplacian on the labelled nodes and evenly spread others. It joins two nodes only where the
/// whole graph does, so that coasts, gaps and folds survive.
struct Thinned {
  /// To about `spread` unlabelled nodes; a cloud that is hardly larger stays as it is.
  Thinned(const Laplacian& whole, const std::vector<Node>& labelled_nodes, Index spread);

  WorkGraph work_graph() const;
  /// Extends values to the whole cloud, by a polynomial around each owner.
  Matrix lift(const Matrix& values) const;

  Laplacian whole;
  Laplacian laplacian;
  std::vector<Node> labelled;
  std::vector<Node> owner;
};

/// The labelled nodes and about `sampled` random others, and every node's nearest among them.
class NeighborSample {
 public:
  static constexpr Index kMostNeighbors = 12;

  NeighborSample(const Laplacian& whole, const std::vector<Node>& labelled, Index sampled);

  /// Joins each to its nearest `neighbors`. Weights go by distance relative to the furthest of
  /// those, and all nodes have the same mass.
  WorkGraph work_graph(Index neighbors) const;

 private:
  int dimension_;
  std::vector<Node> kept_;
  std::vector<Node> labelled_;
  PointCloud cloud_;
  std::shared_ptr<const NeighborTable> near_;
};

}  // namespace heatfold
