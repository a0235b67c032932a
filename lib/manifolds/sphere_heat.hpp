#pragma once

namespace heatfold {

/// An angle r in [0, π] as sin(r/2) and cos(r/2), which resolve both of its ends.
struct HalfAngle {
  double sine;
  double cosine;
};

/// log K_t on the unit sphere, where K_t has mean 1. No step cancels, at any argument.
double log_sphere_heat(int dimension, double time, HalfAngle angle);

}  // namespace heatfold
