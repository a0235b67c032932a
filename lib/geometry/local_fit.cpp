#include "geometry/local_fit.hpp"

#include <algorithm>

#include "geometry/tangent.hpp"
#include "heatfold/geometry/dimension.hpp"

namespace heatfold {
namespace {

/// Penalties on the terms of each degree, relative to the total weight. They act only where a
/// patch does not determine a term, and then favour the lower degrees.
constexpr double kRidge[] = {0, 1e-12, 1e-7, 1e-5};

/// Overwrites the lower triangle of A with its Cholesky factor, diagonal inverted, and B with L⁻¹B.
void forward_solve(double* a, Index size, double* b, Index columns) {
  for (Index i = 0; i < size; ++i) {
    double* row = a + i * size;
    const double floor = 1e-14 * row[i] + 1e-200;
    for (Index j = 0; j <= i; ++j) {
      double sum = row[j];
      for (Index k = 0; k < j; ++k) sum -= row[k] * a[j * size + k];
      row[j] = j < i ? sum * a[j * size + j] : 1 / std::sqrt(std::max(sum, floor));
    }
    double* __restrict target = b + i * columns;
    for (Index j = 0; j < i; ++j) {
      for (Index c = 0; c < columns; ++c) target[c] -= row[j] * b[j * columns + c];
    }
    for (Index c = 0; c < columns; ++c) target[c] *= row[i];
  }
}

}  // namespace

void solve_small(double* a, Index size, double* b, Index columns) {
  forward_solve(a, size, b, columns);
  for (Index i = size; i-- > 0;) {
    double* __restrict target = b + i * columns;
    for (Index j = i + 1; j < size; ++j) {
      for (Index c = 0; c < columns; ++c) target[c] -= a[j * size + i] * b[j * columns + c];
    }
    for (Index c = 0; c < columns; ++c) target[c] *= a[i * size + i];
  }
}

void LocalFit::fit(const Matrix& nodes, const Graph& graph, Node centre,
                   const Monomials& monomials) {
  choose_patch(nodes, graph, centre, monomials);
  fit_patch(nodes, monomials, 0.4);
}

void LocalFit::choose_patch(const Matrix& nodes, const Graph& graph, Node centre,
                            const Monomials& monomials) {
  const Index enough = std::max<Index>(8 * monomials.size() / 5 + 2, 6 * monomials.variables());
  graph.rings(centre, enough, patch);
  if (const Index most = 5 * enough / 2; Index(patch.size()) > most) {
    // The first ring stays whole if it can: on scan lines it holds the only far nodes.
    const Index ring = Index(graph.neighbors(centre).size()) + 1;
    thread_local std::vector<std::pair<double, Node>> outer;
    outer.clear();
    const Index kept = ring < most ? ring : 1;
    for (size_t j = kept; j < patch.size(); ++j) {
      outer.emplace_back((nodes.row(patch[j]) - nodes.row(centre)).squaredNorm(), patch[j]);
    }
    std::nth_element(outer.begin(), outer.begin() + most - kept, outer.end());
    patch.resize(most);
    for (Index j = kept; j < most; ++j) patch[j] = outer[j - kept].second;
  }
}

void LocalFit::measure_patch(const Matrix& nodes) {
  offsets.resize(Index(patch.size()), nodes.cols());
  for (Index j = 0; j < offsets.rows(); ++j)
    offsets.row(j) = nodes.row(patch[j]) - nodes.row(patch[0]);
  radius = std::sqrt(offsets.rowwise().squaredNorm().maxCoeff()) + 1e-30;
}

void LocalFit::fit_patch(const Matrix& nodes, const Monomials& monomials, double flatness) {
  const auto count = Index(patch.size());
  const Index m = monomials.variables();
  const Index terms = monomials.size();
  thread_local Vector weights;
  thread_local Matrix places;
  thread_local Matrix basis;
  thread_local Matrix normal;

  measure_patch(nodes);
  // Near directions count as much as far ones, but for the very nearest, which noise turns.
  weights = (offsets.rowwise().squaredNorm().array() + 0.05 * flatness * radius * radius).inverse();
  tangent.resize(m, nodes.cols());
  if (nodes.cols() == 3) {
    Tangent<Eigen::Dynamic, 3> fixed(m, 3);
    fit_tangent(Eigen::Map<Tangent<Eigen::Dynamic, 3>>(offsets.data(), count, 3), weights, 3,
                fixed);
    tangent = fixed;
  } else {
    fit_tangent(offsets, weights, 3, tangent);
  }

  places.noalias() = tangent.lazyProduct(offsets.transpose());
  normal.noalias() = places.lazyProduct(places.transpose()) * (double(m) / double(count));
  normal.diagonal().array() += 1e-6 * radius * radius;
  chart = tangent;
  forward_solve(normal.data(), m, chart.data(), chart.cols());
  places.noalias() = offsets.lazyProduct(chart.transpose());
  weights = places.rowwise().squaredNorm();
  reach = std::sqrt(weights.maxCoeff());
  weights = (1 + weights.array() / flatness).square().inverse();

  basis.resize(count, terms);
  for (Index j = 0; j < count; ++j) monomials.evaluate(&places(j, 0), &basis(j, 0));
  solver.noalias() = basis.transpose() * weights.asDiagonal();
  normal.noalias() = solver.lazyProduct(basis);
  for (Index t = terms; t-- > 0;) normal(t, t) += normal(0, 0) * kRidge[monomials.degree_of(t)];
  solve_small(normal.data(), terms, solver.data(), count);
}

void LocalFit::coefficients(const MatrixView& node_values, Matrix& result) const {
  result.setZero(solver.rows(), node_values.cols());
  // Fitting differences keeps a large constant out of the derivatives.
  for (Index j = 1; j < solver.cols(); ++j) {
    const double* value = node_values.row(patch[j]).data();
    const double* centre = node_values.row(patch[0]).data();
    for (Index t = 0; t < solver.rows(); ++t) {
      const double share = solver(t, j);
      double* __restrict sum = &result(t, 0);
      for (Index c = 0; c < result.cols(); ++c) sum[c] += share * (value[c] - centre[c]);
    }
  }
  result.row(0) += node_values.row(patch[0]);
}

void LocalFit::locate(const double* offset, double* place) const {
  double squared = 0;
  for (Index a = 0; a < chart.rows(); ++a) {
    place[a] = 0;
    for (Index c = 0; c < chart.cols(); ++c) place[a] += chart(a, c) * offset[c];
    squared += place[a] * place[a];
  }
  if (squared <= reach * reach) return;
  for (Index a = 0; a < chart.rows(); ++a) place[a] *= reach / std::sqrt(squared);
}

}  // namespace heatfold
