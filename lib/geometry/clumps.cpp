#include "geometry/clumps.hpp"

#include <cmath>

#include "geometry/sampling.hpp"

namespace heatfold {
namespace {

constexpr Index kClumpProbes = 128;
constexpr Index kLargestClump = 200;
/// With fewer, the clumps are the cloud's pieces rather than its points.
constexpr Index kFewestClumps = 100;

/// The width of the clump that a probe lies in, or 0: the distance after which its neighbours'
/// distances jump. Among random points, a jump by a factor q after j of them has a chance below q⁻ʲ.
double clump_width(const Eigen::Ref<const RowVector>& squared_distances) {
  for (Index j = squared_distances.size() - 2; j >= 1; --j) {
    const double jump = std::sqrt(squared_distances[j + 1] / squared_distances[j]);
    if (jump > 5 && double(j) * std::log10(jump) > 5) return std::sqrt(squared_distances[j]);
  }
  return 0;
}

double merging_distance(const Matrix& nodes, const NeighborIndex& index) {
  const Matrix probes = nodes(probe_nodes(nodes.rows(), kClumpProbes), Eigen::all);
  const Matrix distances = index.nearest(probes, kLargestClump).squared_distances;
  std::vector<double> widths;
  std::vector<double> gaps;
  for (Index i = 0; i < probes.rows(); ++i) {
    const double width = clump_width(distances.row(i));
    if (width > 0) widths.push_back(width);
    gaps.push_back(std::sqrt(distances(i, (distances.row(i).array().sqrt() <= width).count())));
  }
  return widths.empty() ? 0 : std::min(2 * quantile(widths, 0.9), median(gaps) / 3);
}

}  // namespace

std::vector<Node> clump_leaders(const Matrix& nodes, const NeighborIndex& index) {
  if (nodes.rows() <= kFewestClumps) return {};
  const double distance = merging_distance(nodes, index);
  if (distance == 0) return {};
  std::vector<Node> leaders(nodes.rows(), -1);
  std::vector<Neighbor> found;
  Index clumps = 0;
  for (Node node = 0; node < nodes.rows(); ++node) {
    if (leaders[node] >= 0) continue;
    ++clumps;
    for (Index count = 2;; count *= 4) {
      index.nearest(nodes.row(node).data(), count, found);
      if (count >= nodes.rows() || found.back().squared_distance > distance * distance) break;
    }
    for (const Neighbor& near : found) {
      if (near.squared_distance <= distance * distance && leaders[near.node] < 0) {
        leaders[near.node] = node;
      }
    }
  }
  if (clumps < kFewestClumps || clumps == nodes.rows()) leaders.clear();
  return leaders;
}

}  // namespace heatfold
