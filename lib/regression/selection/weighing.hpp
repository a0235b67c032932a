#pragma once

#include "regression/gaps.hpp"
#include "regression/prior/prior.hpp"

namespace heatfold {

/// The trials of one fit, and what every prior did in them.
class Trials {
 public:
  Trials(const Observations& observations, const Holes& holes,
         const std::vector<Inference>& inferences, const Gaps& gaps);

  /// The one rule that weighs priors. At each gap size, the weights are those of least held-out
  /// error (stacking), drawn towards the weights of the last size. The first are drawn towards
  /// `first`, and a prior whose entry there is negative is left out.
  Matrix weights(const Vector& first) const;

  /// Scales the variances at each gap size so that the held-out residuals fit them.
  GapTable calibrated(Matrix weights) const;

  /// A mixture's residuals, and the variances that it expects of them before calibration.
  HeldOut mixed(const Matrix& weights) const;

  Index sizes() const { return sizes_; }
  /// How much each trial says about the errors at a gap size. They sum to 1.
  Vector relevance(Index size) const;
  /// The share of each trial's expected error that is not noise.
  Vector leverages(const Inference& inference) const;
  const Vector& steps() const { return steps_; }

 private:
  /// The same, by each trial's gap alone.
  Vector closeness(Index size) const;
  /// The number of independent trials that would give as steady a mean as these terms' sum.
  double effective_count(const Vector& terms) const;

  const Observations& observations_;
  const Holes& holes_;
  const std::vector<Inference>& inferences_;
  const Gaps& gaps_;
  Vector steps_;
  Index sizes_;
};

}  // namespace heatfold
