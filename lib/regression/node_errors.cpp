#include "regression/node_errors.hpp"

#include "geometry/halo.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// Σ_j w_ij |row i − row j|² at a node i, whose row is number place(i).
template <class Place>
double edge_energy(const SparseMatrix& stiffness, const Matrix& rows, Node node,
                   const Place& place) {
  double energy = 0;
  for (SparseMatrix::InnerIterator edge(stiffness, node); edge; ++edge) {
    energy += std::abs(edge.value()) *
              (rows.row(place(node)) - rows.row(place(edge.index()))).squaredNorm();
  }
  return energy;
}

Vector edge_energies(const SparseMatrix& stiffness, const Matrix& rows) {
  Vector energies(rows.rows());
  parallel_for(rows.rows(), 4096, [&](Index begin, Index end) {
    for (auto node = Node(begin); node < end; ++node)
      energies[node] = edge_energy(stiffness, rows, node, std::identity());
  });
  return energies;
}

}  // namespace

NodeErrors::NodeErrors(const SparseMatrix& stiffness, const PointCloud& cloud, int dimension)
    : stiffness_(stiffness), dimension_(dimension), variances_(Matrix::Zero(cloud.size(), 2)) {
  const Eigen::ArrayXd lengths =
      edge_energies(stiffness, cloud.nodes()) * std::pow(cloud.frame().scale, 2);
  gradient_scale_ = (lengths > 0).select(dimension / lengths, 0);
}

void NodeErrors::add(const Matrix& errors) {
  variances_.col(0) += errors.rowwise().squaredNorm();
  variances_.col(1) += gradient_scale_.cwiseProduct(edge_energies(stiffness_, errors));
}

void NodeErrors::add(const Rows& errors) {
  // In more dimensions a run must be longer to outweigh its halo.
  const Index grain = dimension_ <= 2 ? 2048 : dimension_ == 3 ? 8192 : 32'768;
  parallel_for(stiffness_.rows(), grain, [&](Index begin, Index end) {
    const int* starts = stiffness_.outerIndexPtr();
    const Halo halo(
        Node(begin), Node(end),
        {stiffness_.innerIndexPtr() + starts[begin], stiffness_.innerIndexPtr() + starts[end]});
    const Matrix rows = errors(halo.nodes());
    const auto place = [&](Node node) { return halo.place(node); };
    for (auto node = Node(begin); node < end; ++node) {
      variances_(node, 0) += rows.row(node - begin).squaredNorm();
      variances_(node, 1) += gradient_scale_[node] * edge_energy(stiffness_, rows, node, place);
    }
  });
}

void NodeErrors::raise_to(const Vector& least) {
  const Vector slopes = gradient_scale_.cwiseProduct(stiffness_.diagonal()).cwiseProduct(least);
  variances_.col(0) = variances_.col(0).cwiseMax(least);
  variances_.col(1) = variances_.col(1).cwiseMax(slopes);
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
