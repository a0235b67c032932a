#pragma once

#include <vector>

#include "regression/terms.hpp"

namespace heatfold {

/// The variance of a function on a graph, and of its gradient, from functions whose outer products
/// sum to its covariance: a factor's columns, or scaled random draws.
class NodeErrors {
 public:
  /// The `stiffness` may have any scale, and must outlive this. `dimension` is the manifold's.
  NodeErrors(const SparseMatrix& stiffness, const PointCloud& cloud, int dimension);

  /// Gives the functions' rows at some nodes. Threads call it at once.
  using Rows = std::function<Matrix(const std::vector<Node>&)>;

  void add(const Matrix& errors);
  /// The same for functions that are too large to hold at all nodes.
  void add(const Rows& errors);
  /// Raises the variances to those of independent errors at the nodes, where these are larger.
  void raise_to(const Vector& least);

  /// A row for each node: the value's variance, and the gradient's summed over directions.
  const Matrix& variances() const { return variances_; }

 private:
  const SparseMatrix& stiffness_;
  int dimension_;
  /// |∇e|² ≈ this × Σ_j w_ij (e_i − e_j)², which is exact for a linear e and even neighbours.
  Vector gradient_scale_;
  Matrix variances_;
};

/// One kernel's functions at every node.
struct NodeFit {
  Matrix values;
  Matrix variances;  ///< As NodeErrors gives them, for an amplitude of 1.
  Vector amplitude;
};

void add_node_fit(Model::Parts& parts, const NodeFit& fitted, const Vector& weights);

}  // namespace heatfold
