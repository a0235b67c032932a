#include "regression/prior/work_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "geometry/sparse_pattern.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/laplacian/landmarks.hpp"
#include "regression/observations.hpp"

namespace heatfold {
namespace {

using Entries = std::vector<Eigen::Triplet<double>>;

SparseMatrix summed(Index size, const Entries& entries) {
  SparseMatrix matrix(size, size);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

/// Each node's nearest kept node along the graph. Threads run Dijkstra's method within parts of
/// the cloud, and a last run corrects it from the edges between them.
std::vector<Node> owners_along(const Laplacian& whole, const std::vector<Node>& kept) {
  using Arrival = std::pair<double, Node>;
  using Queue = std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>>;
  const Matrix& nodes = whole.cloud().nodes();
  std::vector<Node> owner(nodes.rows());
  std::vector<double> distance(nodes.rows(), std::numeric_limits<double>::infinity());
  // Returns the nodes that have an edge out of the range.
  const auto spread = [&](Queue& queue, Index begin, Index end) {
    std::vector<Node> border;
    while (!queue.empty()) {
      const auto [reached, node] = queue.top();
      queue.pop();
      if (reached > distance[node]) continue;
      for (const Node next : whole.graph().neighbors(node)) {
        if (next < begin || next >= end) {
          if (border.empty() || border.back() != node) border.push_back(node);
        } else if (distance[next] > reached) {
          const double through = reached + (nodes.row(node) - nodes.row(next)).norm();
          if (through >= distance[next]) continue;
          distance[next] = through;
          owner[next] = owner[node];
          queue.emplace(through, next);
        }
      }
    }
    return border;
  };

  const Index grain = chunk_count(nodes.rows(), 8);
  std::vector<Queue> queues(8);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    owner[kept[i]] = Node(i);
    distance[kept[i]] = 0;
    queues[kept[i] / grain].emplace(0, kept[i]);
  }
  std::vector<std::vector<Node>> borders(queues.size());
  parallel_for(nodes.rows(), grain, [&](Index begin, Index end) {
    borders[begin / grain] = spread(queues[begin / grain], begin, end);
  });
  Queue across;
  for (const auto& border : borders) {
    for (const Node node : border) across.emplace(distance[node], node);
  }
  spread(across, 0, nodes.rows());
  return owner;
}

/// An edge between two cells carries the flux that the whole graph's edges carry between them, for
/// a function that rises linearly from one centre to the other.
Laplacian merged_cells(const Laplacian& whole, const std::vector<Node>& kept,
                       const std::vector<Node>& owner) {
  const Matrix& nodes = whole.cloud().nodes();
  const Graph& fine = whole.graph();
  Entries fluxes;
  Vector mass = Vector::Zero(Index(kept.size()));
  for (Index node = 0; node < nodes.rows(); ++node) {
    mass[owner[node]] += whole.mass()[node];
    for (Node edge = fine.offsets[node]; edge < fine.offsets[node + 1]; ++edge) {
      const Node other = fine.targets[edge];
      if (owner[other] >= owner[node]) continue;
      const auto across = nodes.row(kept[owner[node]]) - nodes.row(kept[owner[other]]);
      const double rise = (nodes.row(node) - nodes.row(other)).dot(across) / across.squaredNorm();
      fluxes.emplace_back(owner[node], owner[other], whole.weights()[edge] * std::max(rise, 1e-3));
    }
  }
  const SparseMatrix lower = summed(mass.size(), fluxes);
  const SparseMatrix edges = lower + SparseMatrix(lower.transpose());
  return {PointCloud(nodes(kept, Eigen::all), whole.cloud().frame()),
          whole.dimension(),
          whole.weighting(),
          pattern_of(edges),
          edges.coeffs(),
          std::move(mass)};
}

/// The edges stay, so every barrier does. Only their weights change.
Laplacian reweighted(const Laplacian& laplacian, const Metric& metric) {
  const PointCloud& cloud = laplacian.cloud();
  const Graph& graph = laplacian.graph();
  const Matrix points = cloud.frame().to_file(cloud.nodes()).rowwise() - cloud.frame().origin;
  const Matrix places = metric.apply(points);
  Eigen::ArrayXd logs(laplacian.weights().size());
  parallel_for(graph.size(), 4096, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      for (Node edge = graph.offsets[node]; edge < graph.offsets[node + 1]; ++edge) {
        const Node other = graph.targets[edge];
        logs[edge] = std::log((points.row(node) - points.row(other)).squaredNorm() /
                              ((places.row(node) - places.row(other)).squaredNorm() + 1e-300));
      }
    }
  });
  Vector weights = (logs - logs.mean()).min(10).max(-10).exp() * laplacian.weights().array();
  return {cloud, laplacian.dimension(), laplacian.weighting(),
          graph, std::move(weights),    laplacian.mass()};
}

/// exp(−4 d²/d_k²), which has all but vanished at the last neighbour.
Matrix relative_weights(const MatrixView& squared_distances) {
  const Eigen::ArrayXd last = squared_distances.rightCols<1>().array() + 1e-300;
  return (-4 * (squared_distances.array().colwise() / last)).exp();
}

}  // namespace

std::vector<Node> sorted_union(std::vector<Node> nodes, const std::vector<Node>& more) {
  nodes.insert(nodes.end(), more.begin(), more.end());
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

WorkGraph thinned_graph(const Laplacian& whole, const std::vector<Node>& labelled, Index spread) {
  WorkGraph graph{whole, whole, std::vector<Node>(whole.cloud().size())};
  std::iota(graph.kept.begin(), graph.kept.end(), 0);
  graph.owner = graph.kept;
  if (2 * whole.cloud().size() <= 3 * (spread + Index(labelled.size()))) return graph;
  std::vector<Node> kept = spread_landmarks(whole, std::max(spread, 10 * whole.components())).nodes;
  for (const Node node : graph.kept) {
    if (whole.piece_of_node()[node] == kStray) kept.push_back(node);
  }
  graph.kept = sorted_union(kept, labelled);
  graph.owner = owners_along(whole, graph.kept);
  graph.laplacian = merged_cells(whole, graph.kept, graph.owner);
  return graph;
}

WorkGraph stretched(WorkGraph graph, const Metric& metric) {
  graph.whole = reweighted(graph.whole, metric);
  graph.laplacian = graph.size() == graph.whole.cloud().size()
                        ? graph.whole
                        : merged_cells(graph.whole, graph.kept, graph.owner);
  return graph;
}

WorkGraph neighbor_graph(const Laplacian& whole, const std::vector<Node>& labelled, Index sampled,
                         Index neighbors) {
  const PointCloud& all = whole.cloud();
  std::vector<Node> kept = sorted_union(random_subset(all.size(), sampled), labelled);
  const auto size = Index(kept.size());
  const PointCloud cloud =
      size == all.size() ? all : PointCloud(all.nodes()(kept, Eigen::all), all.frame());
  const NeighborTable near = cloud.index().nearest(cloud.nodes(), neighbors + 1, Recall::kMost);
  const Matrix weights = relative_weights(near.squared_distances);
  Entries entries;
  for (Node i = 0; i < size; ++i) {
    for (Index rank = 0; rank < weights.cols(); ++rank) {
      const Node j = near.nodes(i, rank);
      if (j != i)
        entries.insert(entries.end(), {{i, j, weights(i, rank)}, {j, i, weights(i, rank)}});
    }
  }
  const SparseMatrix edges = summed(size, entries);
  // These masses make an edge about one unit long.
  const Laplacian laplacian(cloud, whole.dimension(), Weighting::kGaussian, pattern_of(edges),
                            edges.coeffs() * (double(size) / edges.sum()), Vector::Ones(size));
  return {whole, laplacian, std::move(kept)};
}

std::vector<Node> WorkGraph::places_of(std::vector<Node> nodes) const {
  for (Node& node : nodes) {
    node = Node(std::lower_bound(kept.begin(), kept.end(), node) - kept.begin());
  }
  return nodes;
}

std::vector<Node> WorkGraph::owners() const {
  if (!owner.empty()) return owner;
  const auto nearest = laplacian.cloud().index().nearest(whole.cloud().nodes(), 1).nodes;
  return {nearest.data(), nearest.data() + nearest.size()};
}

}  // namespace heatfold
