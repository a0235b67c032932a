#include "geometry/denoise.hpp"

#include "geometry/local_fit.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"

namespace heatfold {

PointCloud denoised(const PointCloud& cloud, const LocalShape& shape) {
  const Stage stage("smoothing noise");
  const Matrix& nodes = cloud.nodes();
  const NeighborIndex& index = cloud.index();
  const Monomials quadrics(shape.dimension, 2);
  Matrix moved = nodes;
  parallel_for(cloud.size(), 256, [&](Index begin, Index end) {
    std::vector<Neighbor> found;
    LocalFit fit;
    for (Index i = begin; i < end; ++i) {
      index.nearest(nodes.row(i).data(), 3 * shape.neighbors / 2, found);
      // A stray's neighbours are all about equally far away. It stays where it is.
      if (found[found.size() / 8].squared_distance > 0.8 * found.back().squared_distance &&
          nodes.cols() <= 3) {
        continue;
      }
      fit.patch.clear();
      for (const Neighbor& near : found) fit.patch.push_back(near.node);
      fit.fit_patch(nodes, quadrics, 3);
      moved.row(i) += fit.solver.row(0).lazyProduct(fit.offsets);
    }
  });
  return {std::move(moved), cloud.frame()};
}

}  // namespace heatfold
