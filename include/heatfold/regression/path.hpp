#pragma once

#include <memory>

#include "heatfold/core/dense.hpp"
#include "heatfold/kernel/spectrum.hpp"
#include "heatfold/regression/filter.hpp"
#include "heatfold/regression/labels.hpp"

namespace heatfold {

/// One decomposition that serves every filter, regularization and target.
///
/// With W the labels' shares (1/n each, unless weighted) and Λ the kernel's eigenvalues, it
/// diagonalises the smaller of
///   primal  C = Λ^½ ΦᵀWΦ Λ^½,   ĉ = Λ^½ φ(C) Λ^½ ΦᵀWy,   f = Σ ĉ_j e_j
///   dual    G = W^½ K W^½,       a = W^½ φ(G) W^½ y,      f = Σ a_i K(x_i, ·).
/// The targets are taken as they are: fit() centres them first.
class Path {
 public:
  /// For the kernel Σ_k level_weights_k Z_k. Only an Eigenbasis can take the primal form.
  Path(std::shared_ptr<const Spectrum> spectrum, Vector level_weights, const Labels& labels);

  /// From any kernel's matrix K at the labels.
  static Path from_gram(const MatrixView& kernel, const MatrixView& targets,
                        const VectorView& shares);
  /// From Λ, ΦᵀWΦ and ΦᵀWy. `bound` is κ².
  static Path from_moments(const VectorView& mode_weights, const MatrixView& products,
                           const MatrixView& moments, double bound);

  bool primal() const { return primal_; }
  /// Of C or G: ascending, and clamped at zero.
  const Eigenpairs& eigenpairs() const { return eigenpairs_; }
  /// Λ^½ or W^½.
  const Vector& scaling() const { return scaling_; }
  /// Λ^½ΦᵀWy or W^½y in the eigenvectors' basis.
  const Matrix& projections() const { return projections_; }
  /// κ²: the largest K(x, x) at the labels. It sets the default step of gradient descent.
  double bound() const { return bound_; }

  /// φ at each eigenvalue.
  Vector filtered(const Filter& filter, double regularization) const;

  /// ĉ or a, with a column for each target.
  Matrix coefficients(const Filter& filter, double regularization) const;
  /// The same, with a regularization for each target.
  Matrix coefficients(const Filter& filter, const VectorView& regularizations) const;

  /// The fitted functions. Needs a path that was made from a spectrum.
  std::shared_ptr<const Field> field(const Filter& filter, double regularization) const;

 private:
  Path() = default;
  void decompose(const MatrixView& matrix, const MatrixView& right_sides);

  bool primal_ = false;
  Eigenpairs eigenpairs_;
  Vector scaling_;
  Matrix projections_;
  double bound_ = 0;
  std::shared_ptr<const Spectrum> spectrum_;
  Vector level_weights_;
  Matrix centres_;
};

}  // namespace heatfold
