#include "laplacian/eigensolvers/dispersion.hpp"

#include <algorithm>

#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {

Vector undispersed(const Laplacian& laplacian, const Modes& modes) {
  constexpr Index kGrain = 128;
  const Graph& graph = laplacian.graph();
  const Matrix& nodes = laplacian.cloud().nodes();
  const Index count = modes.eigenvalues.size();
  // The correction is small on a large cloud, so a sample estimates it well enough.
  const std::vector<Node> sample =
      probe_nodes(graph.size(), graph.size() <= 20'000 ? graph.size() : 4096);
  const Index chunks = chunk_count(Index(sample.size()), kGrain);
  Matrix energy = Matrix::Zero(chunks, count);
  Matrix moment = Matrix::Zero(chunks, count);
  parallel_for(Index(sample.size()), kGrain, [&](Index begin, Index end) {
    // Each edge counts once, at its lower end.
    const auto each_edge = [&](const auto& visit) {
      for (const Node node : std::span(sample).subspan(begin, end - begin)) {
        for (Index e = graph.offsets[node]; e < graph.offsets[node + 1]; ++e) {
          if (graph.targets[e] > node) visit(node, graph.targets[e], laplacian.weights()[e]);
        }
      }
    };
    std::vector<Node> ends(sample.begin() + begin, sample.begin() + end);
    each_edge([&](Node /*from*/, Node to, double /*weight*/) { ends.push_back(to); });
    std::ranges::sort(ends);
    ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
    FloatMatrix rows;
    modes.vectors->rows(ends, rows);
    const auto row_of = [&](Node node) {
      return &rows(std::ranges::lower_bound(ends, node) - ends.begin(), 0);
    };
    each_edge([&](Node from, Node to, double weight) {
      const double squared = (nodes.row(to) - nodes.row(from)).squaredNorm();
      const float* first = row_of(from);
      const float* second = row_of(to);
      double* __restrict energies = &energy(begin / kGrain, 0);
      double* __restrict moments = &moment(begin / kGrain, 0);
      for (Index k = 0; k < count; ++k) {
        const double step = second[k] - first[k];
        energies[k] += weight * step * step;
        moments[k] += weight * squared * step * step;
      }
    });
  });
  const double scale = laplacian.cloud().frame().scale;
  const Eigen::ArrayXd squared_length =
      scale * scale * moment.colwise().sum().array() / (energy.colwise().sum().array() + 1e-300);
  const Eigen::ArrayXd shortfall =
      modes.eigenvalues.array() * squared_length / (4.0 * (laplacian.dimension() + 2));
  // Near the graph's own scale the expansion no longer holds.
  return modes.eigenvalues.array() / (1 - shortfall.min(0.3));
}

}  // namespace heatfold
