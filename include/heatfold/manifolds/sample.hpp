#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "heatfold/core/types.hpp"

namespace heatfold {

struct SampleOptions {
  Index points = 1000;
  /// 2 unless given, or fixed by the shape.
  std::optional<int> dimension;
  /// The radius of a sphere, torus or ball; a scale factor for the other shapes.
  double radius = 1;
  /// The highest density over the lowest. It grows exponentially along the first coordinate.
  double uneven = 1;
  /// ρ of the isometry that takes each coordinate x to ρ(cos(x/ρ), sin(x/ρ)).
  std::optional<double> curved;
  /// Turns the cloud, after any curving, by a random rotation of this many coordinates.
  std::optional<Index> ambient;
  /// The standard deviation of Gaussian noise on every coordinate, added last.
  double noise = 0;
  std::uint64_t seed = 0;
};

struct Sample {
  Matrix points;
  /// The same points before curving, lift and noise: where exact spectra and targets take them.
  Matrix standard;
  int dimension;
  /// The rotation into more coordinates, as orthonormal rows. Empty if there was none.
  Matrix lift;
};

/// Independent points of "circle", "sphere", "torus" (flat), "ball", "hemisphere", "swiss-roll",
/// "embedded-torus" or "spiral", uniform in volume (on the ball, in its weight) by default.
/// More points with the same seed extend the cloud; curving, lift and noise leave `standard` alone.
Sample sample(std::string_view shape, const SampleOptions& options = {});

/// Tangent vectors at `cloud.standard`, such as gradients, in the coordinates of `cloud.points`.
Matrix carry_vectors(const Sample& cloud, const SampleOptions& options, Matrix vectors);

}  // namespace heatfold
