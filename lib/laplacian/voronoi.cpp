#include <cmath>
#include <cstdio>

#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"
#include "laplacian/tangent_cell.hpp"

namespace heatfold {
namespace {

constexpr Index kCellProbes = 200;

/// Random points leave wide gaps that are not holes; in a grid a narrow gap already is one. So the
/// size of a hole is set from the cells that the cloud has.
template <int M, int D>
double hole_ratio(const Matrix& nodes, Index widest, NeighborSource source) {
  constexpr double kWidest = M == 1 ? 3 : 1.25;
  TangentCell<M, D> cell(nodes, std::move(source), widest, kWidest);
  std::vector<double> extents;
  for (const Node node : probe_nodes(nodes.rows(), kCellProbes)) {
    cell.build(node);
    if (cell.enclosed()) extents.push_back(cell.extent());
  }
  if (extents.empty()) return kWidest;
  if (tune("V", 0)) fprintf(stderr, "extent %g\n", quantile(extents, 0.8));
  return std::clamp((M == 1 ? 25 : M == 2 ? tune("HOLE",1.9) : tune("HOLE3",1.4)) * quantile(extents, 0.8), 0.5, kWidest);
}

/// How unequal neighbouring cells are: 0 for a grid, 1 for independent random points.
double randomness(Claims& claims, int dimension) {
  // The mean of |a − b| / (a + b) over neighbouring cells of random points, by dimension.
  constexpr double kOfRandomPoints[] = {0.3, 0.21, 0.185};
  double sum = 0;
  double count = 1e-9;
  for (const Node node : probe_nodes(claims.size(), 10 * kCellProbes)) {
    for (const Claim& claim : claims.of(node)) {
      if (claims.enclosed[node] == 0 || claims.enclosed[claim.target] == 0) continue;
      const double other = claims.mass[claim.target];
      sum += std::abs(claims.mass[node] - other) / (claims.mass[node] + other);
      ++count;
    }
  }
  if (tune("V", 0)) fprintf(stderr, "randomness %g\n", sum / count);
  return std::min(1.0, std::pow(sum / count / kOfRandomPoints[dimension - 1], 2));
}

/// Random points stop short of the manifold's edge. By Efron's identity, the strip that they miss
/// holds one average cell for each outermost point. Gives those points its mass and conductance.
void extend_to_boundary(const Matrix& nodes, int dimension, Claims& claims) {
  const double share = randomness(claims, dimension);
  parallel_for(claims.size(), 1 << 14, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      if (claims.enclosed[node] != 0) continue;
      double inner_mass = 0;
      int inner = 0;
      int outer = 0;
      for (const Claim& claim : claims.of(node)) {
        if (claims.enclosed[claim.target] != 0) inner_mass += claims.mass[claim.target];
        ++(claims.enclosed[claim.target] != 0 ? inner : outer);
      }
      if (inner == 0) continue;
      const double strip = share * inner_mass / inner;
      static const double kMass = tune("EM", 1), kCond = tune("EC", 1);
      claims.mass[node] += kMass * strip;
      for (Claim& claim : claims.of(node)) {
        if (claims.enclosed[claim.target] != 0) continue;
        const double squared = (nodes.row(claim.target) - nodes.row(node)).squaredNorm();
        const double floor = 0.01 * std::pow(strip, 2.0 / dimension) + 1e-300;
        claim.weight += float(kCond * 2 * (dimension - 1) * strip / (outer * (squared + floor)));
      }
    }
  });
}

template <int M, int D>
Claims cell_claims(const Matrix& nodes, Index widest,
                   const std::function<NeighborSource()>& make_source) {
  const double ratio = hole_ratio<M, D>(nodes, widest, make_source());
  Claims claims(nodes.rows());
  parallel_for(nodes.rows(), Claims::kGrain, [&](Index begin, Index end) {
    TangentCell<M, D> cell(nodes, make_source(), widest, ratio);
    for (Index node = begin; node < end; ++node) {
      cell.build(Node(node));
      claims.add(node, cell.claims());
      claims.mass[node] = cell.mass();
      claims.enclosed[node] = cell.enclosed();
    }
  });
  return claims;
}

}  // namespace

WeightedGraph voronoi_weights(const Matrix& nodes, int dimension, Index widest,
                              const std::function<NeighborSource()>& make_source) {
  constexpr int kAny = Eigen::Dynamic;
  const auto build = dimension == 1      ? cell_claims<1, kAny>
                     : dimension == 3    ? cell_claims<3, kAny>
                     : nodes.cols() == 3 ? cell_claims<2, 3>
                                         : cell_claims<2, kAny>;
  Claims claims = build(nodes, widest, make_source);
  if (tune("V", 0)) fprintf(stderr, "open %ld\n", std::count(claims.enclosed.begin(), claims.enclosed.end(), 0));
  extend_to_boundary(nodes, dimension, claims);
  return reconcile(std::move(claims));
}

}  // namespace heatfold
