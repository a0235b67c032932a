#pragma once

#include <optional>
#include <string_view>

#include "heatfold/io/archive.hpp"

namespace heatfold {

inline constexpr int kMaxManifoldDimension = 4096;

enum class Space {
  kSphere,  ///< S^m in m + 1 coordinates. The circle is S¹.
  kTorus,   ///< The flat T^m, as m circles in 2m coordinates: cos, sin, cos, sin, ...
  kBall,  ///< S^m without its last coordinate: the density is ∝ (1 − |x|²/radius²)^(−1/2).
};

/// A manifold whose spectrum is known, and how its points are written.
struct Manifold {
  Space space = Space::kSphere;
  int dimension = 2;
  double radius = 1;
  /// Circle and torus: points are m arc lengths, of period 2π radius, in place of 2m coordinates.
  bool arcs = false;
  /// Empty for the origin.
  RowVector centre;
  /// Orthonormal columns that span the manifold in a larger space. Empty for the standard axes.
  Matrix axes;

  /// "circle", "sphere", "torus" or "ball". The dimension is 2 unless given, or the circle's 1.
  static Manifold named(std::string_view name, std::optional<int> dimension = {},
                        double radius = 1);
  /// The named manifold on which the points lie: a sphere of any centre and position, or a torus
  /// or ball about the origin. The radius is measured, except that a ball's and that of arc lengths
  /// is 1, unless given. Throws InputError, naming a row, if a point is a tenth of it away.
  static Manifold through(std::string_view name, const MatrixView& points,
                          std::optional<int> dimension = {}, std::optional<double> radius = {});

  /// Throws InputError for a field out of range. Every function that takes a manifold calls it.
  void validate() const;

  std::string_view name() const;
  /// The circle is both a sphere and a torus.
  bool is_sphere() const { return space == Space::kSphere || (is_torus() && dimension == 1); }
  bool is_torus() const {
    return space == Space::kTorus || (space == Space::kSphere && dimension == 1);
  }
  Index ambient_dimension() const;
  /// The columns of to_unit(), and how many of them lie on each sphere, circle or ball.
  Index unit_dimension() const;
  Index factor_width() const;
  /// The ball's is that of its weight: half the sphere's.
  double volume() const;
  double log_volume() const;

  /// The nearest points of the manifold, moved to radius 1, the origin and the standard axes.
  Matrix to_unit(const MatrixView& points) const;
  /// How far each point lies from the manifold.
  Vector distance_from(const MatrixView& points) const;

  Archive save() const;
  static Manifold load(const Archive& archive);
};

}  // namespace heatfold
