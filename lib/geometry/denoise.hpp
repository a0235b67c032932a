#pragma once

#include "heatfold/geometry/dimension.hpp"

namespace heatfold {

/// The same nodes, each moved onto a quadric fitted to its neighbours if the cloud has any noise
/// that matters. A plane would shrink the manifold by its curvature.
PointCloud denoised(const PointCloud& cloud, const LocalShape& shape);

}  // namespace heatfold
