#pragma once

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// S and M over the volume, applied to many vectors at once in single precision.
class BlockOperator {
 public:
  /// The columns that are worked on together. A block's columns are a multiple of it.
  static constexpr int kLanes = 32;
  using Lanes = Eigen::Array<float, kLanes, 1>;

  static Index padded(Index columns) { return (columns + kLanes - 1) / kLanes * kLanes; }

  explicit BlockOperator(const Laplacian& laplacian);

  /// No eigenvalue of M⁻¹S lies above it.
  double ceiling() const { return ceiling_; }

  /// Applies to each column the Chebyshev polynomial in M⁻¹S that is smallest from `cut` to the
  /// ceiling, scaled to 1 at the column's eigenvalue.
  void filter(FloatMatrix& block, const Vector& eigenvalues, double cut, int degree) const;

  /// One inexact step of inverse iteration: from each column u with Rayleigh quotient θ, `steps`
  /// Jacobi-Chebyshev steps towards the solution of (S + σM)x = (θ + σ)Mu, for σ = `shift`.
  void relax(FloatMatrix& block, const Vector& eigenvalues, double shift, int steps) const;

  /// The steps that `relax` needs to shrink every error by about half or more.
  int relaxation_steps(double shift) const;

  /// For each column, the norm of M⁻¹Su − θu.
  Vector residuals(const FloatMatrix& block, const Vector& eigenvalues) const;

 private:
  /// Row i of Sx, from differences, which keep their digits when x is smooth.
  Lanes stiffness_row(Index i, const Lanes* x, Index stride = 1) const;
  Lanes lanes_of(const Vector& eigenvalues, Index first) const;

  const Graph& graph_;
  /// The graph's, and then a few more, which are only ever prefetched.
  std::vector<Node> targets_;
  /// The eigenvalue that counts as 1.
  double unit_;
  Eigen::VectorXf weights_;
  Eigen::VectorXf mass_;
  Eigen::VectorXf diagonal_;
  double ceiling_;
};

/// Weyl's estimate of the eigenvalue with `count` others below it.
double weyl_eigenvalue(const Laplacian& laplacian, Index count);

}  // namespace heatfold
