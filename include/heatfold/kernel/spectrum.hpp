#pragma once

#include <memory>

#include "heatfold/kernel/field.hpp"

namespace heatfold {

/// The lowest levels (eigenspaces) of a manifold's Laplacian, learnt or exact.
///
/// Eigenvalues and volume are in the units of the points. Functions e_j are orthonormal for the
/// uniform probability measure, and level k has the kernel Z_k(x, y) = Σ e_j(x) e_j(y). So
/// Σ exp(−tℓ_k) Z_k is volume × H_t. `weights` hold one number for each of the first levels.
/// A spectrum is immutable, so threads may share it.
class Spectrum {
 public:
  virtual ~Spectrum() = default;

  virtual int dimension() const = 0;
  virtual Index ambient_dimension() const = 0;
  virtual double volume() const = 0;

  /// ℓ_k, ascending. In a learnt spectrum every mode is a level of its own.
  virtual const Vector& eigenvalues() const = 0;
  /// d_k, as reals: they outgrow every integer type.
  virtual const Vector& multiplicities() const = 0;
  Index levels() const { return eigenvalues().size(); }

  /// Σ_k weights_k Z_k(x_i, y_j) at row i, column j.
  virtual Matrix kernel(const VectorView& weights, const MatrixView& x,
                        const MatrixView& y) const = 0;
  /// Σ_k weights_k Z_k(x_i, x_i).
  virtual Vector kernel_diagonal(const VectorView& weights, const MatrixView& x) const = 0;
  /// The functions Σ_i coefficients(i, t) Σ_k weights_k Z_k(centres_i, ·), one for each t.
  virtual std::shared_ptr<const Field> kernel_sum(const VectorView& weights,
                                                  const MatrixView& centres,
                                                  const MatrixView& coefficients) const = 0;

  /// The archive's "type" names the class that can load it.
  virtual Archive save() const = 0;
};

/// A spectrum that also gives the functions e_j, level after level. The kernels default to
/// products of them.
class Eigenbasis : public Spectrum {
 public:
  Index modes() const { return Index(multiplicities().sum()); }

  /// e_j(x_i) at row i, for j < count. Call it on blocks of rows when they are many.
  virtual Matrix functions(const MatrixView& x, Index count) const = 0;
  /// The functions Σ_j coefficients(j, t) e_j, over as many modes as there are rows.
  virtual std::shared_ptr<const Field> combination(const MatrixView& coefficients) const = 0;

  /// Repeats each level's number once for each of its modes.
  Vector per_mode(const VectorView& per_level) const;

  Matrix kernel(const VectorView& weights, const MatrixView& x, const MatrixView& y) const override;
  Vector kernel_diagonal(const VectorView& weights, const MatrixView& x) const override;
  std::shared_ptr<const Field> kernel_sum(const VectorView& weights, const MatrixView& centres,
                                          const MatrixView& coefficients) const override;
};

}  // namespace heatfold
