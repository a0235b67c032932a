#pragma once

#include <optional>

#include "heatfold/geometry/dimension.hpp"

namespace heatfold {

/// Separate curves or sheets that run side by side, as scan lines and depth levels do.
struct Layers {
  /// Of the manifold that they would sample together.
  int dimension;
  /// How many neighbours it takes to reach the next layer.
  Index neighbors;
  /// Whether each encloses the next, as concentric circles do.
  bool nested;
  /// Whether each ends well short of the distance to the next.
  bool remote;
};

/// For a cloud that falls into separate curves or sheets of this shape, with each node's in
/// `piece_of_node`. Nothing, unless most nodes have two more pieces parallel to their own.
std::optional<Layers> find_layers(const PointCloud& cloud, const LocalShape& shape,
                                  const std::vector<Node>& piece_of_node);

}  // namespace heatfold
