#pragma once

#include "regression/posterior.hpp"
#include "regression/prior/covariance.hpp"

namespace heatfold {

/// Exact kriging from a few hundred points, or from all if they are few, at amplitude 1.
class Patch {
 public:
  /// `noise` holds variances.
  Patch(const Covariance& covariance, const MatrixView& points, const VectorView& noise);
  /// Without a factor, so it only evaluates, and gives no variances.
  Patch(const Covariance& covariance, const MatrixView& points);

  Index size() const { return offsets_.rows(); }
  /// The lower triangle of the kernel at the points, without their noise.
  Matrix gram() const;
  /// (K + noise)⁻¹ values
  Matrix solve(const MatrixView& values) const;

  /// The functions Σ_j coefficients_j k(x_j, ·), with kriging's variances. A kernel that is too
  /// rough to have a gradient gives the variance of its slope over a distance `resolution`, in the
  /// first term's metric.
  Answer evaluate(const Matrix& coefficients, const Queries& queries, const Wanted& wanted,
                  double resolution = 0) const;

  /// A patch of a few `points` that gives this one's variances among them, and no values. It takes
  /// the function there to hold all that the labels say of the places between.
  Patch summary(const MatrixView& points) const;

 private:
  struct Sources;
  class Block;

  /// The variance that the labels explain of quantities with these rows of covariances, which
  /// are overwritten: with their product with L⁻ᵀ, unless this is a summary.
  Vector explained(Matrix& covariances) const;

  const Covariance& covariance_;
  RowVector origin_;
  Matrix offsets_;
  Matrix lower_;
  Matrix explaining_;  ///< In a summary, what takes the place of L⁻ᵀ.
};

/// The lower Cholesky factor of a kernel matrix plus noise.
Matrix noisy_cholesky(Matrix gram, const VectorView& noise);

/// Columns of a triangle are worked on in bands of this width, each down to its own diagonal.
inline constexpr Index kTriangleBand = 64;

/// L⁻ᵀ, whose product with its transpose is the inverse of LLᵀ, from column `first` on.
Matrix inverse_factor(const Matrix& lower, Index first = 0);

}  // namespace heatfold
