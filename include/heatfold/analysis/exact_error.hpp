#pragma once

#include "heatfold/analysis/theory.hpp"
#include "heatfold/regression/path.hpp"

namespace heatfold {

/// The bias and variance of a fit in one norm, given where its labels lie: the exact mean over the
/// noise. The path holds noise-free values of equal weight, and must outlive this.
class ExactError {
 public:
  /// `factors` are the norm's, for each mode. For each target, `coefficients` has a column, and
  /// `beyond` its squared norm outside the modes.
  static ExactError primal(const Path& path, Index labels, Vector factors, Matrix coefficients,
                           Vector beyond);

  /// From the norm's inner products: `sections` among the K(x_i, ·), `overlaps` of those with each
  /// target, and each target's with itself.
  static ExactError dual(const Path& path, Matrix sections, Matrix overlaps, Vector squared_norms);

  /// The dual form loses digits like 1/λ², and throws InputError when about two are left.
  ErrorParts at(const Filter& filter, double regularization, double noise, Index target = 0) const;

 private:
  ExactError(const Path& path, Index labels) : path_(&path), labels_(labels) {}

  const Path* path_;
  Index labels_;
  Vector spread_;  ///< The variance is (σ²/n) Σ φ(z_i)² spread_i.
  Vector factors_;
  Matrix sections_;
  Matrix targets_;    ///< Coefficients or overlaps.
  Vector constants_;  ///< The part of the bias that no fit changes.
};

}  // namespace heatfold
