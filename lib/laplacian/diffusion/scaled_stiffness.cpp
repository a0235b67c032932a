#include "laplacian/diffusion/scaled_stiffness.hpp"

#include <algorithm>
#include <numeric>

#include "core/fixed_size.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {

ScaledStiffness::ScaledStiffness(const Laplacian& laplacian, const Vector& scales) {
  constexpr Index kRun = 1024;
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

template <int W, class Width>
void ScaledStiffness::apply_run(const Run& run, Width width, const double* x, double* image) {
  using Lanes = Eigen::Array<double, W, 1>;
  for (Index r = 0; r < run.edges.size(); ++r) {
    for (Index done = 0; done < width; done += W) {
      const Index first = std::min(done, width - W);
      const auto row = [&](Index i) { return Lanes::Map(x + i * width + first); };
      const Lanes own = row(run.nodes[r]);
      const auto flux = [&](Index e) { return run.weights[e] * (own - row(run.edges.targets[e])); };
      Lanes sum = Lanes::Zero();
      // Two edges at a time halve the chain of additions.
      Index e = run.edges.offsets[r];
      for (; e + 1 < run.edges.offsets[r + 1]; e += 2) sum += flux(e) + flux(e + 1);
      if (e < run.edges.offsets[r + 1]) sum += flux(e);
      Lanes::Map(image + Index(run.nodes[r]) * width + first) = sum;
    }
  }
}

void ScaledStiffness::apply(const Matrix& x, Matrix& image) const {
  parallel_for(std::ssize(runs_), 8, [&](Index begin, Index end) {
    for (const Run& run : std::span(runs_).subspan(begin, end - begin)) {
      x.cols() == 1  ? apply_run<1>(run, FixedSize<1>(), x.data(), image.data())
      : x.cols() < 4 ? apply_run<2>(run, x.cols(), x.data(), image.data())
                     : apply_run<4>(run, x.cols(), x.data(), image.data());
    }
  });
}

}  // namespace heatfold
