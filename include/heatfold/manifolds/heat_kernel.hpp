#pragma once

#include "heatfold/manifolds/manifold.hpp"

namespace heatfold {

/// H_t has unit mass for the volume measure. K_t = volume × H_t has mean 1.
enum class Measure { kVolume, kProbability };

/// log H_t at a geodesic distance on a circle or sphere. The relative accuracy of H_t holds at
/// every distance, also where it underflows a double.
double log_heat_kernel(const Manifold& manifold, double time, double distance,
                       Measure measure = Measure::kVolume);

/// The same between two points of any manifold.
double log_heat_kernel(const Manifold& manifold, double time, const RowVector& from,
                       const RowVector& to, Measure measure = Measure::kVolume);

/// H_t(x_i, y_j) at row i, column j: far quicker, with an error relative to H_t(x, x).
Matrix heat_kernel(const Manifold& manifold, double time, const MatrixView& x, const MatrixView& y,
                   Measure measure = Measure::kVolume);

}  // namespace heatfold
