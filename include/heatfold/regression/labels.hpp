#pragma once

#include "heatfold/core/types.hpp"

namespace heatfold {

/// Observed values, one row a label.
struct Labels {
  Matrix points;
  Matrix targets;  ///< A column for each target.
  Vector weights;  ///< Positive, at any scale. Empty means equal.

  Index size() const { return points.rows(); }

  /// The weights, scaled to sum to 1.
  Vector shares() const {
    if (weights.size() == 0) return Vector::Constant(size(), 1.0 / double(size()));
    return weights / weights.sum();
  }
};

}  // namespace heatfold
