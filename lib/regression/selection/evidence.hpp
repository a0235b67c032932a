#pragma once

#include <cmath>

#include "heatfold/regression/path.hpp"
#include "regression/observations.hpp"

namespace heatfold {

/// The marginal likelihood of centred labels under a Gaussian process, W^½y ~ N(0, s(G + λI)), at
/// the best amplitude s and regularization λ. The outputs share both.
struct Evidence {
  double cost = HUGE_VAL;  ///< −log likelihood for each output, less that of pure noise.
  double regularization = 0;
  double amplitude = 0;
};

/// All that the primal form needs of its labels.
struct Moments {
  Matrix products;     ///< ΦᵀWΦ
  Matrix right_sides;  ///< ΦᵀWy
  Index labels;
  double squares;                        ///< yᵀWy, summed over the outputs.
  std::optional<double> regularization;  ///< These two as in Observations.
  std::optional<double> known_noise;
};

/// From the kernel at the labels. A given regularization is kept.
Evidence dual_evidence(const MatrixView& kernel, const Observations& observations);
/// For the first modes, as many as have weights.
Evidence primal_evidence(const Moments& moments, const VectorView& mode_weights);

/// The λ at which `filter` comes nearest to the posterior mean, which is ridge at `ridge`. That
/// minimises the expected error, and scatters far less than a choice by validation.
double matching_regularization(const Path& path, const Filter& filter, double ridge);

}  // namespace heatfold
