#pragma once

#include "regression/evidence.hpp"
#include "regression/moments.hpp"
#include "regression/problem.hpp"

namespace heatfold {

/// How one kernel did on labels that it had not seen, and what it expected.
struct Validation {
  Matrix residuals;  ///< A row for each validated label.
  Vector latent;     ///< The variance of the function there, for a kernel of amplitude 1.
  Vector amplitude;  ///< For each target.
  Vector noise;      ///< For each target: a label's noise variance times its share.
  Vector regularization;
  ValidationCurve curve;
  double cost = 0;
  /// The mean square that generalised cross-validation over all labels expects, for each target.
  RowVector expected_error;  ///< Of the evidence, where it is known.
};

/// A path at its chosen regularization.
class Solution {
 public:
  Solution(Path path, const Totals& totals, const FitOptions& options);

  const Path& path() const { return path_; }
  const Evidence& evidence() const { return evidence_; }
  const Vector& regularization() const { return regularization_; }
  Matrix coefficients() const { return path_.coefficients(filter_, regularization_); }

  /// The one ridge λ that shapes the error bars of all targets.
  double typical_regularization() const;
  /// The effective number of functions that it fits.
  double freedom() const;
  /// R, where the posterior variance is |Rᵀe(x)|² (primal) or K(x, x) − |Rᵀk(x)|² (dual).
  Matrix error_factor() const;

  /// Leaves out each validated label in turn. The primal form needs its functions at them.
  Validation leave_one_out(const Problem& problem, const MatrixView& functions = Matrix()) const;
  /// Generalised cross-validation, which needs no label: one row of root mean squares.
  Validation cross_validate(const Totals& totals) const;

 private:
  /// The held-out residuals at one λ for each target.
  using Residuals = std::function<Matrix(const Vector& regularization)>;

  Validation validation(const Residuals& residuals, const VectorView& shares) const;
  Vector validation_filter(double regularization) const;

  Path path_;
  Filter filter_;
  Evidence evidence_;
  Vector regularization_;
};

Solution solve_dual(const MatrixView& kernel, const Problem& problem);
/// On the first modes, as many as have weights.
Solution solve_primal(const Moments& moments, const VectorView& mode_weights,
                      const FitOptions& options);

/// Of the functions whose values at the labels `functions` gives.
Moments moments_of(const RowBlocks& functions, const Problem& problem);

/// The weighted root mean square of each column.
RowVector root_mean_squares(const MatrixView& residuals, const VectorView& weights);

}  // namespace heatfold
