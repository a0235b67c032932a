#pragma once

#include <array>
#include <vector>

#include "heatfold/geometry/evaluation.hpp"
#include "heatfold/manifolds/manifold.hpp"

namespace heatfold {

/// The first eigenfunctions of a unit sphere, torus or ball, as polynomials in its coordinates.
///
/// Each is a sum of two earlier ones, each times a coordinate or a partial squared radius: the
/// three-term recurrence on spheres and balls, and the addition of angles on tori.
class PolynomialBasis {
 public:
  PolynomialBasis(const Manifold& manifold, Index count);

  Matrix values(const MatrixView& unit_points) const;

  /// Combinations of the polynomials, with their plain partial derivatives up to `order`.
  Evaluation combine(const MatrixView& unit_points, const MatrixView& coefficients,
                     int order) const;

  /// On a torus, the frequency of each function.
  Matrix frequencies() const;

 private:
  /// Factor a < D is coordinate a. Factor D + a is 1 − Σ x_b² over b > a.
  struct Term {
    double weight = 0;
    Index factor = 0;
    Index source = 0;
  };

  void list_harmonics(const Manifold& manifold, Index count);
  void list_waves(Index count);
  /// Row j is function j: each of its derivatives in turn, at each of a few points.
  void run(const MatrixView& few_points, int order, Matrix& jets) const;

  Index coordinates_;
  std::vector<std::array<Term, 2>> steps_;
};

}  // namespace heatfold
