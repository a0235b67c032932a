#include "laplacian/weights/delaunay_weights.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <numeric>

#include "geometry/sampling.hpp"
#include "geometry/triangulation/delaunay.hpp"
#include "heatfold/core/dense.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/random.hpp"
#include "laplacian/weights/voronoi_cell.hpp"

namespace heatfold {
namespace {

/// How far a point may lie off the plane or the sphere, in the cloud's own units.
constexpr double kOffSurface = 1e-5;
/// Points are moved by this much at random. No tetrahedron of a grid is then quite flat, and CGAL
/// needs no exact arithmetic to break the ties.
constexpr double kJitter = 2e-10;

/// The nodes in m coordinates, if they span no more.
std::optional<Matrix> flattened(const Matrix& nodes, int m) {
  if (nodes.cols() == m) return nodes;
  const Matrix centred = nodes.rowwise() - nodes.colwise().mean();
  const Matrix turned = centred * symmetric_eigen(cross_product(centred)).vectors;
  if (turned.leftCols(nodes.cols() - m).cwiseAbs().maxCoeff() > kOffSurface) return {};
  return turned.rightCols(m);
}

/// The nodes about the centre of the sphere that they lie on, if they do.
std::optional<Matrix> centred_on_sphere(const Matrix& nodes) {
  if (nodes.cols() != 3) return {};
  // |x|² = 2c·x + constant is linear in the centre c.
  const Matrix centred = nodes.rowwise() - nodes.colwise().mean();
  const Eigen::Vector3d centre =
      Eigen::Matrix3d(cross_product(centred)).inverse() *
      Eigen::Vector3d(centred.transpose() * centred.rowwise().squaredNorm()) / 2;
  Matrix points = centred.rowwise() - centre.transpose();
  const Vector radii = points.rowwise().norm();
  if (!radii.allFinite() || radii.maxCoeff() - radii.minCoeff() > kOffSurface) return {};
  return points;
}

/// A simplex as one of its corners sees it: the other corners and the circumcentre, in M
/// coordinates.
template <int M>
struct Simplex {
  Simplex(const Matrix& points, const Triangulation& mesh, Index simplex, int corner) {
    for (int a = 0; a < M; ++a) {
      others[a] = mesh.corners(simplex, (corner + 1 + a) % (M + 1));
      sites[a].setZero();
    }
    const auto edge = [&](int a) {
      return points.row(others[a]) - points.row(mesh.corners(simplex, corner));
    };
    if (points.cols() == M) {
      for (int a = 0; a < M; ++a) sites[a] = edge(a).transpose();
    } else {  // A triangle in space is laid flat.
      sites[0][0] = edge(0).norm();
      sites[1][0] = edge(1).dot(edge(0)) / sites[0][0];
      sites[1][1] = (edge(1) - sites[1][0] / sites[0][0] * edge(0)).norm();
    }
    Eigen::Matrix<double, M, M> edges;
    for (int a = 0; a < M; ++a) edges.row(a) = sites[a];
    inverse = edges.inverse();
    centre = inverse * edges.rowwise().squaredNorm() / 2;
  }

  /// How far the circumcentre lies beyond the face opposite the corner.
  double overhang() const { return (inverse.rowwise().sum().dot(centre) - 1) * height(); }
  double shortest_edge() const {
    double squared = sites[0].squaredNorm();
    for (int a = 0; a < M; ++a) {
      squared = std::min(
          {squared, sites[a].squaredNorm(), (sites[a] - sites[(a + 1) % M]).squaredNorm()});
    }
    return std::sqrt(squared);
  }
  /// Of the corner above that face.
  double height() const { return 1 / inverse.rowwise().sum().norm(); }

  using Point = typename VoronoiCell<M>::Point;
  std::array<Node, M> others;
  std::array<Point, M> sites;
  Eigen::Matrix<double, M, M> inverse;
  Point centre;
};

/// Which simplices belong to the manifold.
template <int M>
class Interior {
 public:
  Interior(const Matrix& points, const Triangulation& mesh)
      : points_(points), mesh_(mesh), radii_(mesh.corners.rows()), inside_(radii_.size(), true) {
    parallel_for(Index(radii_.size()), 4096, [&](Index begin, Index end) {
      for (Index s = begin; s < end; ++s) radii_[s] = Simplex<M>(points, mesh, s, 0).centre.norm();
    });
    for (size_t s = 0; s < radii_.size(); ++s) inside_[s] = std::isfinite(radii_[s]);
    peel(0);
    remove_holes();
    // Random points stop short of a boundary, and some obtuse simplices make up for that.
    peel(2);
  }

  bool contains(Node simplex) const {
    return simplex != Triangulation::kOutside && inside_[simplex];
  }

 private:
  /// Removes, from the outside in, each simplex whose circumcentre lies outside by more than so
  /// many of its shortest edges. With none allowed, that is Edelsbrunner's wrap.
  void peel(double allowed) {
    std::vector<Node> pending(radii_.size());
    std::iota(pending.begin(), pending.end(), 0);
    while (!pending.empty()) {
      const Node s = pending.back();
      pending.pop_back();
      for (int c = 0; c <= M && contains(s); ++c) {
        if (contains(mesh_.neighbors(s, c))) continue;
        const Simplex<M> simplex(points_, mesh_, s, c);
        const bool flat = simplex.height() < 1e-5 * radii_[s];
        if (simplex.overhang() <
            std::max(flat ? 0 : allowed * simplex.shortest_edge(), 1e-3 * radii_[s]))
          continue;
        inside_[s] = false;
        pending.insert(pending.end(), &mesh_.neighbors(s, 0), &mesh_.neighbors(s, 0) + M + 1);
      }
    }
  }

  /// A hole is an empty ball far wider than is usual, both in the cloud and at one of its corners.
  /// The more the balls differ, the wider it must be. All other simplices are taken back in.
  void remove_holes() {
    std::vector<double> all;
    std::vector<std::vector<double>> around(points_.rows());
    for (Node s = 0; s < Node(radii_.size()); ++s) {
      if (!contains(s)) continue;
      all.push_back(radii_[s]);
      for (const Node corner : mesh_.corners.row(s)) around[corner].push_back(radii_[s]);
    }
    if (all.empty()) return;
    const double wide = quantile(all, 0.9);
    const double ratio = std::min(1.5 * wide / quantile(all, 0.3), 3.5);
    Vector usual(points_.rows());
    for (Index i = 0; i < usual.size(); ++i) {
      usual[i] = around[i].empty() ? wide : std::max(wide, median(std::move(around[i])));
    }
    for (Node s = 0; s < Node(radii_.size()); ++s) {
      inside_[s] = radii_[s] <= ratio * usual(mesh_.corners.row(s)).minCoeff();
    }
  }

  const Matrix& points_;
  const Triangulation& mesh_;
  std::vector<double> radii_;
  std::vector<bool> inside_;
};

template <int M>
std::optional<WeightedGraph> dual_weights(const Matrix& points, const Triangulation& mesh,
                                          Index most_lost) {
  const Interior<M> interior(points, mesh);
  std::vector<std::vector<std::pair<Node, int>>> incident(points.rows());
  for (Node s = 0; s < mesh.corners.rows(); ++s) {
    for (int c = 0; c <= M && interior.contains(s); ++c)
      incident[mesh.corners(s, c)].emplace_back(s, c);
  }
  if (std::ranges::count_if(incident, [](const auto& own) { return own.empty(); }) > most_lost)
    return {};
  Stars stars(points.rows());
  stars.all_trusted = true;
  parallel_for(points.rows(), Stars::kGrain, [&](Index begin, Index end) {
    std::vector<std::pair<Node, double>> faces;
    std::vector<HalfEdge> star;
    for (Index node = begin; node < end; ++node) {
      faces.clear();
      double radius = 0;
      for (const auto& [s, corner] : incident[node]) {
        const Simplex<M> simplex(points, mesh, s, corner);
        std::array<double, M> parts{};
        VoronoiCell<M>::add_face_parts(
            [&](int a) -> const auto& { return simplex.sites[a]; }, simplex.centre,
            [&](int a) -> double& { return parts[a]; });
        for (int a = 0; a < M; ++a) {
          auto face = std::ranges::find(faces, simplex.others[a], &std::pair<Node, double>::first);
          if (face == faces.end()) face = faces.insert(face, {simplex.others[a], 0});
          face->second += parts[a];
        }
        radius = std::max(radius, simplex.centre.norm());
      }
      star.clear();
      stars.mass[node] = 0;
      const double unit = std::pow(radius, M - 2);
      for (const auto& [other, moment] : faces) {
        const double weight = moment / (points.row(other) - points.row(node)).squaredNorm();
        // The jitter gives a grid's diagonals faces of about this size.
        if (weight < 1e-6 * unit) continue;
        star.push_back({other, float(std::min(weight, 1e6 * unit))});
        stars.mass[node] += moment / (2 * M);
      }
      stars.closure[node] = Closure::kEnclosed;
      stars.add(node, star);
    }
  });
  stars.pair_up();
  // A node that the wrap has cut off has no mass, so no edge may lead to it.
  for (Index node = 0; node < stars.size(); ++node) {
    for (HalfEdge& edge : stars.of(node)) edge.weight = edge.reverse_weight > 0 ? edge.weight : 0;
  }
  return reconcile(std::move(stars));
}

}  // namespace

bool has_triangulation(const Matrix& nodes, int dimension) {
  if (dimension != 2 && dimension != 3) return false;
  return flattened(nodes, dimension) || (dimension == 2 && centred_on_sphere(nodes));
}

std::optional<WeightedGraph> delaunay_weights(const Matrix& nodes, int dimension, Index most_lost) {
  if (!has_triangulation(nodes, dimension)) return {};
  std::optional<Matrix> points = flattened(nodes, dimension);
  const bool flat = points.has_value();
  if (!flat) points = centred_on_sphere(nodes);
  Random random(1);
  for (double& coordinate : points->reshaped<Eigen::RowMajor>())
    coordinate += kJitter * (random.uniform() - 0.5);
  const Triangulation mesh =
      flat ? delaunay(*points) : spherical_delaunay(points->rowwise().normalized());
  return dimension == 2 ? dual_weights<2>(*points, mesh, most_lost)
                        : dual_weights<3>(*points, mesh, most_lost);
}

}  // namespace heatfold
