#include "geometry/dimension/layers.hpp"

#include <algorithm>

#include "geometry/local_fit/tangent.hpp"
#include "geometry/sampling.hpp"
#include "heatfold/core/dense.hpp"

namespace heatfold {
namespace {

constexpr Index kFarthestLayer = 4096;
constexpr Index kLayerProbes = 48;
/// So many layers tell a stack from a bundle.
constexpr size_t kLayersMet = 4;
/// Squared sines: at most this between parallel planes, at least that for a step across a layer.
constexpr double kParallel = 0.19;
constexpr double kAcross = 0.75;

Matrix plane_at(const PointCloud& cloud, Node node, const LocalShape& shape) {
  const Matrix& nodes = cloud.nodes();
  // So few neighbours keep clear of the next layer, and give the tangent plane.
  const Index count = shape.anisotropic ? shape.neighbors : 4 * shape.dimension + 1;
  const NeighborTable near = cloud.index().nearest(nodes.row(node), count);
  const Matrix offsets = nodes(near.nodes.row(0), Eigen::all).rowwise() - nodes.row(node);
  Matrix tangent(shape.dimension, nodes.cols());
  fit_tangent(offsets, Vector::Ones(offsets.rows()), 2, tangent);
  return tangent;
}

/// What lies across the layer at one node: the nearest node of each of the next few layers.
struct CrossSection {
  std::vector<Node> nodes;
  /// The steps to them, less their parts along the layer.
  std::vector<RowVector> steps;
  Index first_rank = 0;
  bool remote = false;
};

/// Looks outwards until enough layers are met, or as many nodes whose planes are not parallel.
CrossSection cross_section(const PointCloud& cloud, Node node, const LocalShape& shape) {
  const Matrix& nodes = cloud.nodes();
  const Matrix plane = plane_at(cloud, node, shape);
  CrossSection section;
  std::vector<Neighbor> found;
  RowVector step;
  size_t oblique = 0;
  for (Index count = kFarthestLayer / 16, rank = 1; count <= kFarthestLayer; count *= 4) {
    cloud.index().nearest(nodes.row(node).data(), count, found);
    for (; rank < Index(found.size()); ++rank) {
      const Node other = found[rank].node;
      const double squared = found[rank].squared_distance;
      step = nodes.row(other) - nodes.row(node);
      for (const auto& axis : plane.rowwise()) step -= step.dot(axis) * axis;
      const auto same_layer = [&](const RowVector& met) {
        return (step - met).squaredNorm() < 0.1 * squared;
      };
      if (step.squaredNorm() < kAcross * squared ||
          std::ranges::any_of(section.steps, same_layer)) {
        continue;
      }
      const Matrix cosines = plane.lazyProduct(plane_at(cloud, other, shape).transpose());
      if (shape.dimension - cosines.squaredNorm() > kParallel) {
        if (++oblique > kLayersMet) return section;
        continue;
      }
      if (section.nodes.empty()) {
        section.first_rank = rank;
        section.remote = squared > 4 * found[rank - 1].squared_distance;
      }
      section.nodes.push_back(other);
      section.steps.push_back(step);
      if (section.nodes.size() == kLayersMet) return section;
    }
  }
  return section;
}

/// The second principal variance of a cross-section over its first: near 0 if the layers are
/// stacked in one direction, and near 1 for a bundle of lines.
double roundness(const CrossSection& section) {
  Matrix points = Matrix::Zero(Index(section.steps.size()) + 1, section.steps[0].size());
  for (Index j = 1; j < points.rows(); ++j) points.row(j) = section.steps[j - 1];
  points.rowwise() -= RowVector(points.colwise().mean());
  const Vector variances = symmetric_eigen(cross_product(points.transpose())).values.reverse();
  return variances[1] / variances[0];
}

/// Whether the steps from one layer to another point every way, as between nested ones.
bool encloses(const Matrix& nodes, const std::vector<Node>& layer_of, Node from, Node to) {
  std::vector<Node> own;
  std::vector<Node> other;
  for (Node node = 0; node < nodes.rows(); ++node) {
    if (layer_of[node] == from) own.push_back(node);
    if (layer_of[node] == to) other.push_back(node);
  }
  const Matrix targets = nodes(other, Eigen::all);
  const std::vector<Node> probes = probes_among(own, kLayerProbes);
  RowVector sum = RowVector::Zero(nodes.cols());
  for (const Node probe : probes) {
    Index nearest = 0;
    (targets.rowwise() - nodes.row(probe)).rowwise().squaredNorm().minCoeff(&nearest);
    sum += (targets.row(nearest) - nodes.row(probe)).normalized();
  }
  // The mean is 0.64 long between half circles, and 0 between whole ones.
  return sum.norm() < 0.4 * double(probes.size());
}

}  // namespace

std::optional<Layers> find_layers(const PointCloud& cloud, const LocalShape& shape,
                                  const std::vector<Node>& piece_of_node) {
  const Matrix& nodes = cloud.nodes();
  if (nodes.cols() <= shape.dimension) return {};
  const std::vector<Node> probes = probe_nodes(nodes.rows(), kLayerProbes);
  std::vector<double> ranks;
  std::vector<double> roundnesses;
  int nested = 0;
  int remote = 0;
  for (const Node probe : probes) {
    const CrossSection section = cross_section(cloud, probe, shape);
    const Node own = piece_of_node[probe];
    const auto elsewhere = [&](Node node) { return piece_of_node[node] != own; };
    if (section.nodes.size() < 2 || std::ranges::none_of(section.nodes, elsewhere)) continue;
    ranks.push_back(double(section.first_rank));
    remote += section.remote ? 1 : -1;
    roundnesses.push_back(roundness(section));
    if (ranks.size() % 8 == 1) {
      const Node next = piece_of_node[*std::ranges::find_if(section.nodes, elsewhere)];
      nested += encloses(nodes, piece_of_node, own, next) ? 1 : -1;
    }
  }
  if (2 * ranks.size() <= probes.size()) return {};
  const bool bundle = shape.dimension == 1 && median(roundnesses) > 0.15;
  return Layers{shape.dimension + (bundle ? 2 : 1), Index(quantile(ranks, 0.7)), nested > 0,
                remote > 0};
}

}  // namespace heatfold
