#pragma once

#include <variant>

#include "heatfold/kernel/spectrum.hpp"

namespace heatfold {

/// μ = exp(−tℓ)
struct Heat {
  double time;
};

/// μ = (1 + ρ²ℓ / 2ν)^(−ν − m/2), for smoothness ν, length ρ and dimension m.
struct Matern {
  double smoothness;
  double length;
};

/// μ = (1 + ℓ)^(−γ)
struct PowerLaw {
  double exponent;
};

/// A kernel that is a function of the Laplacian. Each has μ = 1 on constants.
using SpectralKernel = std::variant<Heat, Matern, PowerLaw>;

/// log μ at a Laplacian eigenvalue. Throws InputError for a parameter out of range.
double log_weight(const SpectralKernel& kernel, double eigenvalue, int dimension);

/// The b for which the j-th largest μ, counting multiplicity, falls like j^(−b). Infinite for heat.
double decay_exponent(const SpectralKernel& kernel, int dimension);

/// μ_k for every level.
Vector level_weights(const SpectralKernel& kernel, const Spectrum& spectrum);

}  // namespace heatfold
