#pragma once

#include <optional>

#include "regression/prior/covariance.hpp"
#include "regression/selection/minimize.hpp"
#include "regression/selection/stretches.hpp"

namespace heatfold {

/// Ambient kernels as vectors of free numbers, with a prior on them.
///
/// The numbers are the nugget's logarithm, then for each term the log odds of its share, the log of
/// its inverse length, and its stretches. The prior is the same for every direction.
struct Parametrization {
  Stretches stretches;
  std::vector<double> smoothness;  ///< Of each term.
  std::optional<double> nugget;    ///< If it is given.
  bool fixed_length = false;       ///< The reference is the metric itself.

  static constexpr Index kNugget = 0;
  Index share(Index term) const { return 1 + term * (2 + stretches.size()); }
  Index scale(Index term) const { return share(term) + 1; }
  auto stretch(Index term) const { return Eigen::seqN(scale(term) + 1, stretches.size()); }
  Index size() const { return share(std::ssize(smoothness)); }

  Covariance covariance_at(const Vector& numbers) const;
  double nugget_at(const Vector& numbers) const;
  /// −log of the prior, less a constant.
  Quadratic penalty(const Vector& numbers) const;
};

}  // namespace heatfold
