#pragma once

#include <cmath>

#include "heatfold/laplacian/sparse_cholesky.hpp"
#include "regression/prior/matern_operator.hpp"
#include "regression/prior/series.hpp"

namespace heatfold {

/// g(ℓ) = (1 + ℓ/shift)^(−order), or exp(−ℓ/shift) if the order is infinite.
struct KernelShape {
  double order = 0;
  double shift = 0;

  Eigen::ArrayXd weights(const Eigen::ArrayXd& eigenvalues) const {
    if (std::isinf(order)) return (-eigenvalues / shift).exp();
    return (-order * (eigenvalues / shift).log1p()).exp();
  }
};

/// Whether the graph's Cholesky factor stays sparse at any size.
bool is_planar(const Laplacian& laplacian);

/// The kernel g(L)M⁻¹ of a graph, with no eigenpairs and so no truncation. It is a polynomial in
/// (I + L/s)⁻¹, which takes one factor and few terms at any scale (van den Eshof and Hochbruck
/// 2006), or in L where that is cheaper. M sums to 1.
class GraphKernel {
 public:
  /// Exact, for a whole order.
  GraphKernel(const Laplacian& laplacian, KernelShape shape);
  /// Any shape, to within policy::kKernelTolerance of g + floor, and positive definite.
  GraphKernel(const Laplacian& laplacian, KernelShape shape, double floor);

  /// The kernel at the given nodes. An exact one also gives those of the next `more` orders.
  std::vector<Matrix> grams(const std::vector<Node>& nodes, int more = 0) const;
  /// Σ_i coefficients_i K(nodes_i, ·) at every node.
  Matrix sum(const std::vector<Node>& nodes, const Matrix& coefficients) const;
  /// Random functions whose covariance is the kernel.
  Matrix draws(Index count, Random& random) const;

  /// g as a polynomial in (1 + ℓ/shift)⁻¹, or if there are no `solves`, in 1 + ℓ/shift.
  struct Expansion {
    double shift;
    bool solves;
    OperatorSeries kernel;
    OperatorSeries root;  ///< √g
    bool odd = false;  ///< Whether the root has half an order too much, which the noise makes up.
  };

 private:
  GraphKernel(const Laplacian& laplacian, Expansion expansion);

  /// The polynomials' variable, applied to some functions.
  Matrix step(const Matrix& functions) const;
  /// p(L)M⁻¹ times `count` sources, of which each thread makes a range of columns at a time.
  Matrix smoothed(const OperatorSeries& series, Index count,
                  const std::function<Matrix(Index begin, Index end)>& sources) const;

  Expansion expansion_;
  MaternOperator operator_;
  std::unique_ptr<const SparseCholesky> factor_;
};

}  // namespace heatfold
