#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// h(u) = Σ a_k P_k(u), with P_k the Gegenbauer polynomials of S^m scaled to P_k(1) = 1.
class ZonalSeries {
 public:
  /// Drops last terms that together are below the rounding of the sum. A long series that will have
  /// many `uses` is tabulated, to the same accuracy.
  ZonalSeries(int dimension, const Vector& coefficients, Index uses = 0);

  /// Replaces each cosine u by h(u).
  void apply(double* cosines, Index count) const;
  Matrix operator()(Matrix cosines) const;

  /// dh/du, a series on the sphere two dimensions up.
  ZonalSeries derivative() const;

 private:
  void sum_terms(double* cosines, Index count) const;
  void tabulate();
  double look_up(double cosine) const;

  int dimension_;
  Index uses_;
  Vector coefficients_;
  Vector rise_;  ///< P_k+1 = rise_k u P_k − (rise_k − 1) P_k−1
  /// Chebyshev coefficients on equal panels of √(1 − |u|), a row each: first for u ≥ 0, then u < 0.
  Matrix table_;
};

/// The factor of u P_k in P_k+1.
inline double gegenbauer_rise(int dimension, Index k) {
  return k == 0 ? 1 : double(2 * k + dimension - 1) / double(k + dimension - 1);
}

}  // namespace heatfold
