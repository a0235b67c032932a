#pragma once

#include "heatfold/kernel/weights.hpp"

namespace heatfold {

/// ‖f‖²_α = Σ μ_k^(−α) E_k, where E_k is the energy of f on level k. Order 0 is the L² norm, and
/// order 1 the kernel's own.
struct Norm {
  double order = 0;
  /// Weighs each level by ℓ_k as well: at order 0, the mean of |∇f|².
  bool gradient = false;

  bool operator==(const Norm&) const = default;
};

/// The norm's factor on each level or mode. Throws InputError unless the order is finite and ≥ 0.
Vector norm_factors(Norm norm, const VectorView& weights, const VectorView& eigenvalues);

/// Σ factors_k energies_k. Infinite if there is energy where the kernel has no weight.
double squared_norm(const VectorView& factors, const VectorView& energies);

/// The order from which the norm of a kernel section K(x, ·), and so of a fit, is infinite.
double section_order(const SpectralKernel& kernel, int dimension);

/// The constants with sup |f| ≤ value ‖f‖_α and sup |∇f| ≤ gradient ‖f‖_α, for functions on the
/// first levels of a sphere or torus.
struct SupBounds {
  double value;
  double gradient;
};
SupBounds sup_bounds(const Spectrum& spectrum, const VectorView& weights, double order);

/// The C^k norm of Σ coefficients_j e_j: the largest size, at the points, of its derivatives of
/// order up to k. Every basis gives two derivatives, and the circle and torus any number.
double ck_norm(const Eigenbasis& basis, const VectorView& coefficients, const MatrixView& points,
               int derivatives);

}  // namespace heatfold
