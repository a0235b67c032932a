#pragma once

#include "heatfold/kernel/weights.hpp"

namespace heatfold {

/// A spectrum's levels, continued for ever by Weyl's law: the j-th eigenvalue grows like j^(2/m).
/// The added levels are the nodes of a quadrature in j, so their multiplicities are not whole.
struct WeylLevels {
  Vector eigenvalues;
  Vector multiplicities;
  int dimension;

  /// The last known level must have an eigenvalue above zero.
  WeylLevels(const VectorView& known_eigenvalues, const VectorView& known_multiplicities,
             int dimension);

  /// μ on each level, of the kernel with its lengths multiplied by `stretch`.
  Vector weights(const SpectralKernel& kernel, double stretch = 1) const;
};

}  // namespace heatfold
