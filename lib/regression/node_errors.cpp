#include "regression/node_errors.hpp"

#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// Σ_j w_ij |row i − row j|² at each node i.
Vector edge_energies(const SparseMatrix& stiffness, const Matrix& rows) {
  Vector energies = Vector::Zero(rows.rows());
  parallel_for(rows.rows(), 4096, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      for (SparseMatrix::InnerIterator edge(stiffness, node); edge; ++edge) {
        energies[node] +=
            std::abs(edge.value()) * (rows.row(node) - rows.row(edge.index())).squaredNorm();
      }
    }
  });
  return energies;
}

}  // namespace

NodeErrors::NodeErrors(const SparseMatrix& stiffness, const PointCloud& cloud, int dimension)
    : stiffness_(stiffness), variances_(Matrix::Zero(cloud.size(), 2)) {
  const Eigen::ArrayXd lengths =
      edge_energies(stiffness, cloud.nodes()) * std::pow(cloud.frame().scale, 2);
  gradient_scale_ = (lengths > 0).select(dimension / lengths, 0);
}

void NodeErrors::add(const Matrix& errors) {
  variances_.col(0) += errors.rowwise().squaredNorm();
  variances_.col(1) += gradient_scale_.cwiseProduct(edge_energies(stiffness_, errors));
}

void add_node_fit(Model::Parts& parts, const NodeFit& fitted, const Vector& weights) {
  const auto& [values, variances, amplitude] = fitted;
  CloudTerm& cloud = *parts.cloud;
  const Index outputs = values.cols();
  if (cloud.values.size() == 0) {
    cloud.values.setZero(values.rows(), outputs);
    cloud.variances.setZero(values.rows(), 2 * outputs);
  }
  const RowVector scale = amplitude.cwiseProduct(weights);
  cloud.values += values * weights.asDiagonal();
  cloud.variances.leftCols(outputs) += variances.col(0).lazyProduct(scale);
  cloud.variances.rightCols(outputs) += variances.col(1).lazyProduct(scale);
}

}  // namespace heatfold
