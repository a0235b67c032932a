#pragma once

#include <functional>

#include "heatfold/core/types.hpp"

namespace heatfold {

/// A dot-product kernel on the unit sphere, as a function of the angle between two points.
using AngleProfile = std::function<double(double angle)>;

/// The tangent kernel of a two-layer ReLU network without biases: (sin r + 2(π − r) cos r) / π.
AngleProfile relu_tangent_profile();

/// exp(−chord / length).
AngleProfile laplace_profile(double length);

/// The kernel's weight μ_k on each of the first levels of S^dimension, by Funk and Hecke's
/// integral. The profile should be smooth on [0, π]. A weight within rounding of zero is zero.
Vector funk_hecke(const AngleProfile& profile, int dimension, Index levels);

}  // namespace heatfold
