#pragma once

#include "heatfold/io/table.hpp"
#include "heatfold/laplacian/laplacian.hpp"

namespace heatfold {

/// The linear finite elements of a surface: cotangent weights and lumped mass. The faces list rows
/// of `points`, which have two or three coordinates.
///
/// Polygons are split into triangles, and copies of a vertex or a face count once. An edge between
/// obtuse angles keeps its negative weight; the stiffness is positive semi-definite all the same.
/// A vertex in no face is a stray.
Laplacian mesh_laplacian(const MatrixView& points, const Faces& faces);

}  // namespace heatfold
