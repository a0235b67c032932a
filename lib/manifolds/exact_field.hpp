#pragma once

#include "heatfold/manifolds/exact_spectrum.hpp"

namespace heatfold {

/// Σ_j coefficients(j, t) e_j
std::shared_ptr<const Field> mode_field(const Manifold& manifold, Matrix coefficients);

/// On a sphere, Σ_i coefficients(i, t) Σ_k series_k P_k(⟨unit_centres_i, ·⟩).
std::shared_ptr<const Field> zonal_field(const Manifold& manifold, Vector series,
                                         Matrix unit_centres, Matrix coefficients);

}  // namespace heatfold
