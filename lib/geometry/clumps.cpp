#include "geometry/clumps.hpp"

#include <cmath>

#include "geometry/sampling.hpp"

namespace heatfold {
namespace {

constexpr Index kClumpProbes = 128;
constexpr Index kLargestClump = 200;
/// With fewer, the clumps are the cloud's pieces rather than its points.
constexpr Index kFewestClumps = 100;

/// The widths of the clumps that the probes lie in: the distances after which their neighbours'
/// distances jump. Among random points, a jump by a factor q after j of them has a chance below
/// q⁻ʲ.
Vector clump_widths(const Matrix& distances, double chance) {
  Vector widths = Vector::Zero(distances.rows());
  for (Index i = 0; i < distances.rows(); ++i) {
    double largest = 5;
    for (Index j = 1; j + 1 < distances.cols(); ++j) {
      const double jump = distances(i, j + 1) / distances(i, j);
      if (jump < largest || std::pow(jump, double(-j)) > chance) continue;
      largest = jump;
      widths[i] = distances(i, j);
    }
  }
  return widths;
}

double merging_distance(const Matrix& nodes, const NeighborIndex& index) {
  const Matrix probes = nodes(probe_nodes(nodes.rows(), kClumpProbes), Eigen::all);
  const Matrix distances = index.nearest(probes, kLargestClump).squared_distances.cwiseSqrt();
  // Weak evidence will do if many probes show it.
  Vector widths = clump_widths(distances, 0.05);
  if (4 * widths.count() < widths.size()) widths = clump_widths(distances, 1e-5);
  std::vector<double> clumped;
  std::vector<double> gaps;
  for (Index i = 0; i < probes.rows(); ++i) {
    if (widths[i] > 0) clumped.push_back(widths[i]);
    gaps.push_back(distances(i, (distances.row(i).array() <= widths[i]).count()));
  }
  return clumped.empty() ? 0 : std::min(2 * quantile(clumped, 0.9), median(gaps) / 5);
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
