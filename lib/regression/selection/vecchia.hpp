#pragma once

#include "regression/layout.hpp"
#include "regression/observations.hpp"
#include "regression/policy.hpp"
#include "regression/selection/block.hpp"

namespace heatfold {

/// An ambient kernel's likelihood as a product of small conditional densities (Vecchia 1988), so
/// that its cost does not grow with the labels.
class Vecchia {
 public:
  explicit Vecchia(std::vector<ScoredBlock> blocks) : blocks_(std::move(blocks)) {}
  /// The coarsest labels exactly, and runs of later ones given their nearest predecessors. Those
  /// are drawn from every scale, in numbers that grow as the root of the labels there.
  Vecchia(const Observations& observations, const Layout& layout,
          Index terms = policy::kVecchiaTerms);

  Index terms() const;

  /// −log likelihood at the best amplitude, for each output and less a constant, with derivatives.
  struct Value {
    double cost = 0;
    double amplitude = 0;
    Vector slopes;  ///< By the numbers that flatten() lists.
    Matrix information;
  };
  /// Infinite cost where rounding breaks the kernel matrix.
  Value evaluate(const Covariance& covariance, double nugget, bool slopes) const;
  /// YᵀK⁻¹Y, for the columns Y of the values.
  Matrix products(const Covariance& covariance, double nugget) const;
  /// The nugget, then each term's share and the entries of its metric.
  static Vector flatten(const Covariance& covariance, double nugget);

 private:
  std::vector<ScoredBlock> blocks_;
  std::optional<double> known_noise_;  ///< The nugget times the amplitude.
};

}  // namespace heatfold
