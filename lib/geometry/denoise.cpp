#include "geometry/denoise.hpp"

#include "geometry/local_fit.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"

namespace heatfold {

namespace {

/// Whether some of the patch lies far off the tangent plane, and far more so than noise would put
/// it.
bool meets_another_sheet(const LocalFit& fit) {
  const Matrix centred = fit.offsets.rowwise() - fit.offsets.colwise().mean();
  const Vector heights = centred.rowwise().squaredNorm() -
                         centred.lazyProduct(fit.tangent.transpose()).rowwise().squaredNorm();
  const double highest = heights.maxCoeff();
  return highest > 0.4 * fit.radius * fit.radius && highest > 3 * heights.mean();
}

}  // namespace

PointCloud denoised(const PointCloud& cloud, const LocalShape& shape) {
  const Stage stage("smoothing noise");
  const Matrix& nodes = cloud.nodes();
  const NeighborIndex& index = cloud.index();
  const Monomials quadrics(shape.dimension, 2);
  Matrix moved = nodes;
  constexpr Index kBatch = 1 << 15;
  for (Index first = 0; first < cloud.size(); first += kBatch) {
    const NeighborTable near =
        index.nearest(nodes.middleRows(first, std::min(kBatch, cloud.size() - first)),
                      3 * shape.neighbors / 2, Recall::kMost);
    const Index count = near.nodes.cols();
    parallel_for(near.nodes.rows(), 256, [&](Index begin, Index end) {
      LocalFit fit;
      for (Index i = begin; i < end; ++i) {
        // A stray, whose neighbours are all about equally far away, stays where it is. In many
        // coordinates noise makes every point look so.
        const auto distances = near.squared_distances.row(i);
        if (nodes.cols() <= 4 && distances[count / 8] > 0.8 * distances[count - 1]) continue;
        fit.patch.assign(near.nodes.row(i).begin(), near.nodes.row(i).end());
        fit.fit_patch(nodes, quadrics, 3);
        while (Index(fit.patch.size()) > 6 * quadrics.size() && meets_another_sheet(fit)) {
          fit.patch.resize(2 * fit.patch.size() / 3);
          fit.fit_patch(nodes, quadrics, 3);
        }
        moved.row(first + i).noalias() += fit.solver.row(0) * fit.offsets;
      }
    });
  }
  return {std::move(moved), cloud.frame()};
}

}  // namespace heatfold
