#pragma once

#include <memory>
#include <span>

#include "heatfold/kernel/weights.hpp"
#include "heatfold/manifolds/manifold.hpp"

namespace heatfold {

inline constexpr Index kMaxLevels = 1'000'000;
/// The most eigenfunctions that are ever listed. Kernels on a sphere need none.
inline constexpr Index kMaxExactModes = 1'000'000;

/// The lowest levels of a sphere, flat torus or ball. A point off the manifold counts as the
/// nearest point on it. Immutable; copies share the data.
///
/// Derivatives on the ball are Euclidean, while its eigenvalues are those of the weighted operator.
class ExactSpectrum final : public Eigenbasis {
 public:
  static constexpr const char* kType = "exact spectrum";
  /// The "type" of the fields that it makes.
  static constexpr const char* kFieldType = "exact field";

  /// Levels 0 to levels − 1. On a torus, a level is a value that |w|² takes.
  ExactSpectrum(Manifold manifold, Index levels);

  const Manifold& manifold() const { return manifold_; }

  int dimension() const override { return manifold_.dimension; }
  Index ambient_dimension() const override { return manifold_.ambient_dimension(); }
  double volume() const override { return manifold_.volume(); }
  const Vector& eigenvalues() const override { return eigenvalues_; }
  const Vector& multiplicities() const override { return multiplicities_; }

  /// By the addition theorem: on a sphere or ball the cost is per level, not per mode.
  Matrix kernel(const VectorView& weights, const MatrixView& x, const MatrixView& y) const override;
  Vector kernel_diagonal(const VectorView& weights, const MatrixView& x) const override;
  std::shared_ptr<const Field> kernel_sum(const VectorView& weights, const MatrixView& centres,
                                          const MatrixView& coefficients) const override;

  Matrix functions(const MatrixView& x, Index count) const override;
  std::shared_ptr<const Field> combination(const MatrixView& coefficients) const override;

  /// (−ℓ_k)^power for each level. Weights, or coefficients by per_mode(), that are multiplied by
  /// it give (div grad)^power of their kernel or function.
  Vector laplacian_power(int power) const;

  /// Circle and torus: the coefficients of a combination's derivative, taken orders[a] times
  /// along the arc length of circle a.
  Matrix derivative(const MatrixView& coefficients, std::span<const int> orders) const;

  /// Circle and torus: mode j is 1, or √2 cos⟨w, θ⟩ (j odd), or √2 sin⟨w, θ⟩ (j even), with w in
  /// row j and θ the angles.
  Matrix frequencies(Index count) const;

  /// Circle and torus: the same modes, with each pair ±w a level of its own. Weights on those make
  /// any shift-invariant kernel, Σ μ(w) cos⟨w, θ − θ′⟩. Level k's w is row 2k of frequencies().
  ExactSpectrum by_frequency() const;

  Archive save() const override;
  static ExactSpectrum load(const Archive& archive);
  static std::shared_ptr<const Field> load_field(const Archive& archive);

 private:
  Manifold manifold_;
  Vector eigenvalues_;
  Vector multiplicities_;
};

/// The fewest levels that hold `modes` functions.
Index levels_for_modes(const Manifold& manifold, Index modes);

/// The fewest levels for which a bound on the rest, Σ d_k μ_k, is below `tolerance` × K(x, x).
/// Stops at `most` if that is given; otherwise throws InputError if so many cannot be listed.
Index levels_for_kernel(const Manifold& manifold, const SpectralKernel& kernel,
                        double tolerance = 1e-15, std::optional<Index> most = {});

}  // namespace heatfold
