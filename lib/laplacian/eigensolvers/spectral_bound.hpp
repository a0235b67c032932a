#pragma once

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// 1/M, and zero at a stray.
Vector inverse_mass(const Laplacian& laplacian);

/// No eigenvalue of M⁻¹S lies above it. This is Merris's bound: the greatest sum of a node's degree
/// and the weighted mean of its neighbours' degrees.
double spectral_bound(const Laplacian& laplacian);

}  // namespace heatfold
