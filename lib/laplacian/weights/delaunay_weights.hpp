#pragma once

#include <optional>

#include "laplacian/weights/stars.hpp"

namespace heatfold {

/// Whether the nodes fill a plane, a sphere or space, in this dimension.
bool has_triangulation(const Matrix& nodes, int dimension);

/// Exact Voronoi cells, from one Delaunay triangulation of the whole cloud. They need no
/// neighbourhood, so they suit any ratio of spacings. Nothing, if there is none, or if it would
/// leave over `most_lost` nodes without a cell.
std::optional<WeightedGraph> delaunay_weights(const Matrix& nodes, int dimension, Index most_lost);

}  // namespace heatfold
