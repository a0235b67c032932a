#include "heatfold/laplacian/landmarks.hpp"

#include <cmath>
#include <limits>

#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

/// Nodes whose edges pull to one side: those on a boundary or a crease.
std::vector<Node> rim_nodes(const Laplacian& laplacian) {
  constexpr Index kGrain = 8192;
  const Graph& graph = laplacian.graph();
  const Matrix& nodes = laplacian.cloud().nodes();
  const Vector& weights = laplacian.weights();
  const Vector& mass = laplacian.mass();
  const int m = laplacian.dimension();
  const double scale = laplacian.cloud().frame().scale;
  std::vector<std::vector<Node>> found(chunk_count(graph.size(), kGrain));
  parallel_for(graph.size(), kGrain, [&](Index begin, Index end) {
    RowVector sum(nodes.cols());
    for (Index i = begin; i < end; ++i) {
      sum.setZero();
      double total = 0;
      for (Index e = graph.offsets[i]; e < graph.offsets[i + 1]; ++e) {
        sum += weights[e] * nodes.row(graph.targets[e]);
        total += weights[e];
      }
      const double pull = (sum - total * nodes.row(i)).squaredNorm();
      // |Σ w e|² is at most Σ w × Σ w |e|², and the last is 2m times the mass.
      if (pull * scale * scale > 0.06 / m * total * 2 * m * mass[i])
        found[begin / kGrain].push_back(Node(i));
    }
  });
  std::vector<Node> rim;
  for (const auto& some : found) rim.insert(rim.end(), some.begin(), some.end());
  return rim;
}

/// Makes a landmark of each node that no earlier one reaches within `radius`, along the graph.
Landmarks cover(const Laplacian& laplacian, const std::vector<Node>& first, double radius) {
  const Graph& graph = laplacian.graph();
  const Matrix& nodes = laplacian.cloud().nodes();
  Landmarks result{.owner = std::vector<Node>(graph.size(), kStray)};
  std::vector<float> nearest(graph.size(), float(radius * radius));
  std::vector<Node> reached;
  const auto claim_around = [&](Node seed) {
    if (result.owner[seed] != kStray || graph.neighbors(seed).empty()) return;
    const auto number = Node(result.nodes.size());
    result.nodes.push_back(seed);
    result.owner[seed] = number;
    nearest[seed] = 0;
    reached.assign(1, seed);
    for (size_t next = 0; next < reached.size(); ++next) {
      for (const Node node : graph.neighbors(reached[next])) {
        if (result.owner[node] == number) continue;
        const auto squared = float((nodes.row(node) - nodes.row(seed)).squaredNorm());
        if (squared >= nearest[node]) continue;
        nearest[node] = squared;
        result.owner[node] = number;
        reached.push_back(node);
      }
    }
  };
  for (const Node node : first) claim_around(node);
  for (Node node = 0; node < graph.size(); ++node) claim_around(node);
  return result;
}

}  // namespace

Landmarks spread_landmarks(const Laplacian& laplacian, Index count) {
  const double root = 1.0 / laplacian.dimension();
  // Starting on the rim makes the landmarks span the same shape as the cloud.
  const std::vector<Node> rim =
      laplacian.weighting() == Weighting::kGaussian ? std::vector<Node>() : rim_nodes(laplacian);
  const auto wanted = double(std::max(count, laplacian.components()));
  double radius =
      std::pow(laplacian.volume() / (1.35 * wanted), root) / laplacian.cloud().frame().scale;
  for (int attempt = 0;; ++attempt) {
    Landmarks landmarks = cover(laplacian, rim, radius);
    const double excess = double(landmarks.nodes.size()) / wanted;
    if ((excess > 0.6 && excess < 1.5) || attempt == 6) return landmarks;
    radius *= std::pow(excess, root);
  }
}

}  // namespace heatfold
