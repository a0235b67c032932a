#pragma once

#include "heatfold/geometry/point_cloud.hpp"

namespace heatfold {

/// Higher estimates are cut to this.
inline constexpr int kMaxDimension = 10;

/// What local principal components say of a cloud, from the finest scale up.
struct LocalShape {
  int dimension;
  /// The fewest neighbours whose spread along `dimension` axes stands clear of the rest.
  /// Zero if no number does: the cloud is no manifold, and `dimension` is only an effective one.
  Index neighbors;
  /// Whether the points scatter off the manifold by a fair part of their spacing. Then `neighbors`
  /// are enough to average the scatter away.
  bool noisy;
};

/// The intrinsic dimension that the pipeline uses.
LocalShape local_shape(const PointCloud& cloud);

}  // namespace heatfold
