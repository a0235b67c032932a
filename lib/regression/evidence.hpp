#pragma once

#include <functional>
#include <limits>

#include "heatfold/regression/fit.hpp"
#include "heatfold/regression/path.hpp"

namespace heatfold {

/// The marginal likelihood of centred labels under a Gaussian process, W^½y ~ N(0, s(G + λI)), at
/// the best amplitude s and regularization λ of each target.
struct Evidence {
  double cost = std::numeric_limits<double>::infinity();  ///< −log likelihood, less a constant.
  Vector regularization;
  Vector amplitude;
};

/// What the primal form leaves out: the number of labels, and yᵀWy of each target.
struct Totals {
  Index labels;
  RowVector squares;
};

/// ΦᵀWΦ and ΦᵀWy.
struct Moments {
  Matrix products;
  Matrix right_sides;
  Totals totals;
};

/// A given regularization is kept, and a classifier's classes share one.
Evidence dual_evidence(const MatrixView& kernel, const MatrixView& targets,
                       const VectorView& shares, const FitOptions& options);
Evidence primal_evidence(const Moments& moments, const VectorView& mode_weights,
                         const FitOptions& options);
Evidence path_evidence(const Path& path, const Totals& totals, const FitOptions& options);

/// Whether `cost` is lower by more than rounding could make it.
inline bool improves(double cost, double best) { return cost < best - 1e-4; }

struct Minimum {
  int place;
  double cost;
};

/// A local minimum of `cost` over the integers from `low` to `high`, by steps that halve from
/// `stride`. Choices on a lattice stay the same when the input changes by rounding.
Minimum descend(const std::function<double(int)>& cost, int start, int low, int high, int stride);

}  // namespace heatfold
