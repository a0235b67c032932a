#include "laplacian/diffusion/scaled_stiffness.hpp"

#include <algorithm>
#include <numeric>

#include "heatfold/core/parallel.hpp"

namespace heatfold {

ScaledStiffness::ScaledStiffness(const Laplacian& laplacian, const Vector& scales) {
  constexpr Index kRun = 4096;
  const Graph& graph = laplacian.graph();
  runs_.resize(chunk_count(graph.size(), kRun));
  parallel_for(graph.size(), kRun, [&](Index begin, Index end) {
    Run& run = runs_[begin / kRun];
    run.nodes.resize(end - begin);
    std::iota(run.nodes.begin(), run.nodes.end(), Node(begin));
    std::ranges::stable_sort(run.nodes, {}, [&](Node i) { return graph.neighbors(i).size(); });
    run.weights.reserve(graph.offsets[end] - graph.offsets[begin]);
    run.edges.targets.reserve(run.weights.capacity());
    for (const Node i : run.nodes) {
      for (Index e = graph.offsets[i]; e < graph.offsets[i + 1]; ++e) {
        run.edges.targets.push_back(graph.targets[e]);
        run.weights.push_back(scales[i] * laplacian.weights()[e]);
      }
      run.edges.offsets.push_back(Node(run.weights.size()));
    }
  });
}

template <int W>
void ScaledStiffness::apply_run(const Run& run, const Matrix& x, Matrix& image) {
  using Row = Eigen::Matrix<double, 1, W>;
  const Index width = W == 1 ? 1 : x.cols();
  const auto row = [&](Index i) { return Eigen::Map<const Row>(x.data() + i * width, width); };
  Row sum(width);
  for (Index r = 0; r < run.edges.size(); ++r) {
    const Index i = run.nodes[r];
    const auto flux = [&](Index e) {
      return run.weights[e] * (row(i) - row(run.edges.targets[e]));
    };
    sum.setZero();
    // Two edges at a time halve the chain of additions.
    Index e = run.edges.offsets[r];
    for (; e + 1 < run.edges.offsets[r + 1]; e += 2) sum += flux(e) + flux(e + 1);
    if (e < run.edges.offsets[r + 1]) sum += flux(e);
    Eigen::Map<Row>(image.data() + i * width, width) = sum;
  }
}

void ScaledStiffness::apply(const Matrix& x, Matrix& image) const {
  const auto product = x.cols() == 1 ? apply_run<1> : apply_run<Eigen::Dynamic>;
  parallel_for(Index(runs_.size()), 1,
               [&](Index r, Index /*end*/) { product(runs_[r], x, image); });
}

}  // namespace heatfold
