#pragma once

#include <Eigen/SparseCore>
#include <memory>

#include "heatfold/geometry/evaluation.hpp"
#include "heatfold/geometry/graph.hpp"
#include "heatfold/geometry/point_cloud.hpp"

namespace heatfold {

using SparseMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Queries in spatial order, with their nearest nodes: what every evaluation at them can share.
struct LocatedQueries {
  std::vector<Node> rows;  ///< Where each stood among those given.
  Matrix points;           ///< In the cloud's own frame.
  NeighborTable near;
};

/// Extends values at a cloud's nodes to any point, continuously and with derivatives.
///
/// Each node has a polynomial in its tangent plane, fitted to the nodes around it in the graph, so
/// that no fit crosses a gap or a fold. A query blends the polynomials of its nearest nodes. Far
/// from the cloud the values level off. Queries are in the file's coordinates.
class Stencil {
 public:
  /// `degree` is from 0 to 3. Degree 0 interpolates the nodes' own values. `denoised`, if given,
  /// holds the nodes moved onto the manifold.
  Stencil(PointCloud cloud, std::shared_ptr<const Graph> graph, int dimension, int degree,
          std::shared_ptr<const Matrix> denoised = {});

  const PointCloud& cloud() const { return cloud_; }
  const Graph& graph() const { return *graph_; }
  /// Where the polynomials take the nodes to be, in the cloud's own frame.
  const Matrix& places() const { return denoised_ ? *denoised_ : cloud_.nodes(); }
  int dimension() const { return dimension_; }
  int degree() const { return degree_; }

  /// `node_values` has a row for each node and a column for each function. `tangents`, if given, is
  /// set as by tangents(), at little extra cost.
  Evaluation evaluate(const MatrixView& node_values, const MatrixView& queries, Derivatives wanted,
                      Matrix* tangents = nullptr) const;

  /// The same in two steps. Any stencil of this cloud and dimension can take the second.
  LocatedQueries locate(const MatrixView& queries) const;
  Evaluation evaluate(const MatrixView& node_values, const LocatedQueries& queries,
                      Derivatives wanted, Matrix* tangents = nullptr) const;

  /// The matrix that takes node values to values at the queries, a row for each query. With
  /// `gradient`, to gradients: coordinate a of query i is row iD + a.
  SparseMatrix matrix(const MatrixView& queries, bool gradient = false) const;

  /// At each query, D × m orthonormal tangent vectors, stored by rows in one row.
  Matrix tangents(const MatrixView& queries) const;

  Archive save() const;
  static Stencil load(const Archive& archive);

 private:
  PointCloud cloud_;
  std::shared_ptr<const Graph> graph_;
  int dimension_;
  int degree_;
  std::shared_ptr<const Matrix> denoised_;
};

/// The denoised nodes that a stencil or a Laplacian has saved, if any.
std::shared_ptr<const Matrix> load_denoised(const Archive& archive);

}  // namespace heatfold
