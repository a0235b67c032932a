#pragma once

#include <optional>

#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// The directions of the manifold at some points, which turn derivatives in all coordinates into
/// those along it.
class TangentSpaces {
 public:
  /// Every direction counts.
  TangentSpaces() = default;
  /// Of the unit sphere in the first three coordinates, times any further axes.
  static TangentSpaces of_sphere(const MatrixView& points, bool curvature);
  /// Of a cloud's manifold. From a height `thickness` above it to twice that, the other directions
  /// return: a point that far off is not on it. Pieces, such as tracks or wells, may be samples of
  /// something larger, so there the distance from their nodes counts as the height. `curvature`
  /// says which second derivatives will be restricted.
  static TangentSpaces of_cloud(const Laplacian& laplacian, double thickness,
                                const MatrixView& points, Derivatives curvature);

  bool curved() const { return tangents_.size() != 0; }
  /// Orthonormal columns that span the tangent space at point i.
  Eigen::Map<const Matrix> basis(Index i) const {
    return {&tangents_(i, 0), coordinates_, tangents_.cols() / coordinates_};
  }
  /// A D × D matrix in each row; empty unless curved.
  Matrix projections() const;
  /// Second derivatives need the gradients and the whole Hessians, even for a Laplacian alone.
  void restrict(Evaluation& derivatives) const;

 private:
  Matrix projection(Index i) const;

  Index coordinates_ = 0;
  Matrix tangents_;  ///< As Stencil::tangents().
  Vector off_;       ///< From 0 on the manifold to 1 away from it.
  /// The Hessian of each coordinate along the manifold, as Evaluation::hessians.
  Matrix curvature_;
  /// Or only their traces, which are D numbers a point where those are D³.
  Matrix mean_curvature_;
};

/// How far a point may lie off a cloud's manifold: two spacings, or three times its noise. Zero if
/// the cloud is no manifold, or fills all its coordinates.
double thickness_of(const Laplacian& laplacian);

/// The points of the manifold that lie under the given ones.
Matrix feet_on(const Stencil& stencil, const MatrixView& points);

}  // namespace heatfold
