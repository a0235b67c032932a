#pragma once

#include <array>

#include "regression/fields/dipoles.hpp"

namespace heatfold {

/// Points about their centre.
struct Cluster {
  explicit Cluster(const MatrixView& points);

  Matrix offsets;
  Matrix squared_distances;  ///< One row: for each point, those to the points before it.
};

/// A factor of Vecchia's likelihood: points of which the last are scored, given the others.
struct ScoredBlock : Cluster {
  ScoredBlock(const MatrixView& its_points, Matrix its_values, Vector its_noise, Index its_scored,
              Dipoles its_dipoles = {});

  /// Where a term of the kernel is evaluated.
  const Cluster& places(Index term) const {
    return poles.empty() ? *this : poles[term % std::ssize(poles)];
  }

  Matrix values;
  Vector noise;  ///< As multiples of the nugget.
  Index scored;
  Dipoles dipoles;
  std::vector<Cluster> poles;  ///< For each potential.
};

/// A block under one kernel, of amplitude 1. Throws NumericalError where rounding breaks its
/// matrix.
class FactoredBlock {
 public:
  FactoredBlock(const ScoredBlock& block, const Covariance& covariance, double nugget,
                bool with_slopes);

  /// Of the scored points' conditional covariance.
  double log_determinant() const;
  /// Their residuals, with that covariance taken out.
  auto innovations() const { return whitened_.bottomRows(block_.scored); }

  /// By the nugget, and then by each term's share and the entries of its metric.
  struct Derivatives {
    Vector slopes;  ///< Of log_determinant() + weight × |innovations()|².
    /// A row for each scored point. For labels of amplitude 1, the products of two columns estimate
    /// Fisher's information (average information, Gilmour et al. 1995). Only output 0 is used.
    Matrix sensitivities;
  };
  Derivatives derivatives(double weight) const;

 private:
  Vector slopes(Matrix by_entry) const;
  /// The derivatives of Kv, a column for each.
  Matrix changes_of_product(const Vector& v) const;

  const ScoredBlock& block_;
  const Covariance& covariance_;
  /// For each term, its value and its derivative at each squared distance.
  std::vector<std::array<Matrix, 3>> correlations_;
  Matrix lower_;
  Matrix whitened_;
};

}  // namespace heatfold
