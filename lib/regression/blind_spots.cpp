#include "regression/blind_spots.hpp"

#include <cmath>

namespace heatfold {
namespace {

/// Where the graph's variance is over twice the ambient kernel's, such as in a bay with no label,
/// the values move towards the ambient kernel's by the excess.
void defer_where_unsure(CloudTerm& cloud, const AmbientTerm& term, const Validation& validation,
                        const RowVector& graph_weights, double typical_share) {
  const Index outputs = cloud.values.cols();
  const RowVector usual = validation.residuals.cwiseAbs2().colwise().mean();
  const RowVector least = 2 * usual.cwiseProduct(graph_weights);
  std::vector<Node> nodes;
  for (Node node = 0; node < cloud.values.rows(); ++node) {
    if ((cloud.variances.row(node).head(outputs).array() > least.array()).any())
      nodes.push_back(node);
  }
  if (nodes.empty()) return;
  const PointCloud& all = cloud.laplacian.cloud();
  const Matrix points = all.frame().to_file(Matrix(all.nodes()(nodes, Eigen::all)));
  TermSum ambient{Evaluation::zero(points.rows(), outputs, points.cols(), {})};
  ambient.std = (validation.noise.transpose() / typical_share).replicate(points.rows(), 1);
  term.add(points, cloud, Matrix(), ambient);
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index t = 0; t < outputs; ++t) {
      const double own = cloud.variances(nodes[i], t);
      const double rival = std::max(least[t], 2 * graph_weights[t] * ambient.std(i, t));
      double& value = cloud.values(nodes[i], t);
      if (own > rival)
        value += (1 - rival / own) * (graph_weights[t] * ambient.values(i, t) - value);
    }
  }
}

/// A piece with no label takes the value at the nearest point of a
/// labelled piece, times the ambient kernel's correlation across the gap.
void fill_unlabelled_pieces(CloudTerm& cloud, const AmbientKernel& kernel) {
  const std::vector<Node>& piece = cloud.laplacian.piece_of_node();
  std::vector<Node> known;
  std::vector<Node> unknown;
  for (Node node = 0; node < cloud.values.rows(); ++node) {
    if (piece[node] != kStray) (cloud.is_unlabelled(piece[node]) ? unknown : known).push_back(node);
  }
  if (known.empty() || unknown.empty()) return;
  const PointCloud& points = cloud.laplacian.cloud();
  const Matrix shore = points.nodes()(known, Eigen::all);
  const NeighborTable nearest =
      NeighborIndex(shore).nearest(Matrix(points.nodes()(unknown, Eigen::all)), 1);
  Matrix gaps =
      Matrix::Constant(1, cloud.laplacian.components(), std::numeric_limits<double>::infinity());
  std::vector<Node> sources(gaps.size());
  for (Index i = 0; i < nearest.nodes.rows(); ++i) {
    if (nearest.squared_distances(i, 0) >= gaps(0, piece[unknown[i]])) continue;
    gaps(0, piece[unknown[i]]) = nearest.squared_distances(i, 0);
    sources[piece[unknown[i]]] = known[nearest.nodes(i, 0)];
  }
  const Matrix correlations = kernel(gaps * std::pow(points.frame().scale, 2));
  for (const Node node : unknown) {
    cloud.values.row(node) = correlations(0, piece[node]) * cloud.values.row(sources[piece[node]]);
  }
}

}  // namespace

void fill_blind_spots(CloudTerm& cloud, const Candidate& ambient, const RowVector& weights,
                      double typical_share) {
  if (cloud.values.size() == 0) return;
  Model::Parts alone;
  ambient.add_to(alone, Vector::Ones(weights.size()));
  const AmbientTerm& term = alone.ambient.front();
  if (is_manifold(cloud.laplacian)) {
    defer_where_unsure(cloud, term, ambient.validation, 1 - weights.array(), typical_share);
  }
  fill_unlabelled_pieces(cloud, term.kernel);
}

}  // namespace heatfold
