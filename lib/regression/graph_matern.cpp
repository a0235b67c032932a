#include "regression/graph_matern.hpp"

#include <algorithm>
#include <cmath>

#include "regression/node_errors.hpp"

namespace heatfold {
namespace {

constexpr int kHighestOrder = 12;

/// About the prior variance of a node given all the others: one over the diagonal of the kernel's
/// inverse, M (M⁻¹B)^p. It is averaged over each neighbourhood, since it vanishes at a close pair.
Vector variances_between_nodes(const WorkGraph& graph, const MaternShape& shape) {
  const Eigen::ArrayXd mass = graph.mass;
  const Eigen::ArrayXd stiffness = Vector(graph.stiffness.diagonal());
  const Vector own = (1 + stiffness / (shape.shift * mass)).pow(-shape.order) / mass;
  SparseMatrix around = graph.stiffness;
  around.coeffs().setOnes();
  return (around * own).cwiseQuotient((around * Vector::Ones(own.size())).cwiseMax(1));
}

Candidate graph_candidate(const std::shared_ptr<const WorkGraph>& graph, const GraphFit& fitted) {
  Candidate candidate{.validation = fitted.validation, .freedom = fitted.freedom};
  candidate.add_to = [graph, fitted](Model::Parts& parts, const Vector& weights) {
    auto [values, draws] = fitted.posterior();
    draws /= std::sqrt(double(draws.cols()));
    NodeErrors errors(graph->stiffness, graph->cloud, graph->dimension);
    errors.add(draws);
    // A label without noise pins its own node, but not the points beside it that share its
    // variance.
    errors.raise_to(variances_between_nodes(*graph, fitted.shape));
    add_node_fit(parts,
                 {graph->lift(values), errors.variances()(graph->owner, Eigen::all),
                  fitted.validation.amplitude},
                 weights);
  };
  return candidate;
}

}  // namespace

SparseMatrix shifted_stiffness(const WorkGraph& graph, double shift) {
  return graph.stiffness / shift + SparseMatrix(graph.mass.asDiagonal());
}

// Uniform, since only the variance matters, and that is far quicker to draw.
Matrix white_noise(Index rows, Index columns, Random& random) {
  Matrix noise(rows, columns);
  for (double& entry : noise.reshaped<Eigen::RowMajor>()) {
    entry = std::sqrt(12.0) * (random.uniform() - 0.5);
  }
  return noise;
}

double MaternRange::shift(const WorkGraph& graph, int order, int step) const {
  if (length) return (2 * order - graph.dimension) / (*length * *length);
  return std::pow(std::exp2(step) / graph.extent, 2);
}

Index solving_nodes(const Problem& problem, bool planar) {
  if (problem.many_labels()) return std::max<Index>(20'000, 4 * problem.size());
  return planar ? std::min<Index>(10'000'000 / problem.size(), 50'000) : 2 * kTuningNodes;
}

bool can_be_untruncated(const Problem& problem, int dimension) {
  const FitOptions& options = problem.options;
  if (options.modes) return false;
  const double order = options.smoothness ? *options.smoothness + dimension / 2.0 : 2;
  if (order != std::floor(order) || order > kHighestOrder) return false;
  if (!problem.many_labels()) return true;
  const double iterations = qualification(options.filter);
  return order == 2 && iterations == std::floor(iterations) && iterations <= 100;
}

Candidate matern_candidate(const Thinned& coarse, const Problem& problem) {
  const Laplacian& laplacian = coarse.whole;
  const int dimension = laplacian.dimension();
  MaternRange range{dimension / 2 + 1, dimension / 2 + 3, problem.options.length};
  if (problem.options.smoothness) {
    range.lowest_order = range.highest_order = int(*problem.options.smoothness + dimension / 2.0);
  }
  const Thinned thinned(laplacian, problem.nodes, solving_nodes(problem, dimension <= 2));
  const auto graph = std::make_shared<const WorkGraph>(thinned.work_graph());
  const GraphFit fitted = problem.many_labels()
                              ? fit_by_sparse_solve(*graph, range, problem)
                              : fit_by_gram(*graph, coarse.work_graph(), range, problem);
  const double smoothness = fitted.shape.order - dimension / 2.0;
  const double length = std::sqrt(2 * smoothness / fitted.shape.shift);
  Candidate candidate = graph_candidate(graph, fitted);
  candidate.name = "matern";
  candidate.parameters = {{"smoothness", smoothness}, {"length", length}};
  candidate.record = {Matern{smoothness, length}, {}, fitted.validation.regularization};
  return candidate;
}

Candidate neighbor_candidate(const NeighborSample& sample, const Problem& problem,
                             Index neighbors) {
  const auto graph = std::make_shared<const WorkGraph>(sample.work_graph(neighbors));
  const MaternRange range{1, 3};
  const GraphFit fitted = problem.many_labels() ? fit_by_sparse_solve(*graph, range, problem)
                                                : fit_by_gram(*graph, *graph, range, problem);
  Candidate candidate = graph_candidate(graph, fitted);
  candidate.name = "neighbor-matern";
  candidate.parameters = {{"neighbors", double(neighbors)},
                          {"order", fitted.shape.order},
                          {"steps", 1 / std::sqrt(fitted.shape.shift)}};
  return candidate;
}

}  // namespace heatfold
