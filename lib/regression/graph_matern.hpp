#pragma once

#include "heatfold/core/random.hpp"
#include "heatfold/laplacian/sparse_cholesky.hpp"
#include "regression/candidate.hpp"
#include "regression/work_graph.hpp"

namespace heatfold {

/// The kernel (1 + ℓ/κ²)^(−p) of a graph, for a whole order p. With B = M + S/κ², it is
/// (B⁻¹M)^p M⁻¹: p sparse solves, and no eigenpairs.
struct MaternShape {
  int order;
  double shift;  ///< κ²
};

/// B
SparseMatrix shifted_stiffness(const WorkGraph& graph, double shift);

/// Independent entries of mean 0 and variance 1.
Matrix white_noise(Index rows, Index columns, Random& random);

/// A Matérn kernel that was fitted on a work graph.
struct GraphFit {
  MaternShape shape;
  Validation validation;
  double freedom;
  /// The values at the graph's nodes, and draws of their error for a kernel of amplitude 1.
  std::function<std::pair<Matrix, Matrix>()> posterior;
};

/// The shapes among which a fit chooses.
struct MaternRange {
  int lowest_order;
  int highest_order;
  /// If given, it fixes κ² = 2ν/length², with ν = p − m/2.
  std::optional<double> length;

  double shift(const WorkGraph& graph, int order, int step) const;
};

/// For few labels: the likeliest shape on `coarse`, then any filter through the Gram matrix on
/// `graph`. The graph and problem must outlive the result.
GraphFit fit_by_gram(const WorkGraph& graph, const WorkGraph& coarse, const MaternRange& range,
                     const Problem& problem);

/// For many labels: order 2 by one sparse solve, with ridge or iterated ridge, tuned on hold-outs.
GraphFit fit_by_sparse_solve(const WorkGraph& graph, const MaternRange& range,
                             const Problem& problem);

}  // namespace heatfold
