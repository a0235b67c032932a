#pragma once

#include <functional>

#include "heatfold/core/types.hpp"

namespace heatfold {

// Costs are negative log-likelihoods, so their differences have a natural unit.

/// Whether `cost` is lower by more than rounding could make it.
inline bool improves(double cost, double best) { return cost < best - 1e-4; }

struct Minimum {
  int place;
  double cost;
};

/// A local minimum of `cost` over the integers from `low` to `high`, by steps that halve from
/// `stride`. It suits a cost that is dear and has no derivative.
Minimum descend(const std::function<double(int)>& cost, int start, int low, int high, int stride);

/// A cost near a place.
struct Quadratic {
  double value;
  Vector gradient;
  Matrix curvature;  ///< An estimate of the Hessian, with no negative eigenvalue.
};

/// Moves `place` to near a local minimum by Newton's steps in a trust region, and returns the cost
/// there. It stops when a step promises a `negligible` gain. The coordinates are logarithms, or
/// like them in scale.
double minimize(const std::function<Quadratic(const Vector& place)>& cost, Vector& place,
                double negligible);

}  // namespace heatfold
