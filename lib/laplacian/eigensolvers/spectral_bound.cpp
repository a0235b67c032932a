#include "laplacian/eigensolvers/spectral_bound.hpp"

#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "laplacian/weights/weights_at.hpp"

namespace heatfold {

Vector inverse_mass(const Laplacian& laplacian) {
  return (laplacian.mass().array() > 0).select(laplacian.mass().cwiseInverse(), 0);
}

double spectral_bound(const Laplacian& laplacian) {
  constexpr Index kGrain = 8192;
  const Graph& graph = laplacian.graph();
  Vector degrees = inverse_mass(laplacian);
  parallel_for(graph.size(), kGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) degrees[i] *= weights_at(laplacian, i).lpNorm<1>();
  });
  Vector bounds(graph.size());
  parallel_for(graph.size(), kGrain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const auto weights = weights_at(laplacian, i).cwiseAbs();
      const double around = weights.dot(degrees(graph.neighbors(i)));
      bounds[i] = degrees[i] > 0 ? degrees[i] + around / weights.sum() : 0;
    }
  });
  return bounds.maxCoeff();
}

}  // namespace heatfold
