#include <algorithm>
#include <cmath>

#include "regression/terms.hpp"

namespace heatfold {

CloudTerm::CloudTerm(const Laplacian& geometry, std::optional<int> degree)
    : laplacian(geometry), stencil(geometry.stencil(degree)) {}

bool CloudTerm::curved() const {
  return is_manifold(laplacian) && laplacian.dimension() < laplacian.cloud().ambient_dimension();
}

bool CloudTerm::is_unlabelled(Node piece) const {
  return std::binary_search(unlabelled_pieces.begin(), unlabelled_pieces.end(), piece);
}

// Nearly the longest edge, and no less than a twentieth of the cloud's size, so that a dense
// cloud does not call its own noise far.
double reach_of(const Laplacian& laplacian) {
  const Matrix& nodes = laplacian.cloud().nodes();
  std::vector<double> longest(nodes.rows());
  for (Index node = 0; node < nodes.rows(); ++node) {
    for (const Node other : laplacian.graph().neighbors(node)) {
      longest[node] = std::max(longest[node], (nodes.row(node) - nodes.row(other)).squaredNorm());
    }
  }
  const auto nearly_last = longest.end() - 1 - nodes.rows() / 1000;
  std::nth_element(longest.begin(), nearly_last, longest.end());
  const Vector shares = laplacian.mass() / laplacian.volume();
  const RowVector centre = shares.transpose() * nodes;
  const double squared_radius = shares.dot((nodes.rowwise() - centre).rowwise().squaredNorm());
  return laplacian.cloud().frame().scale * std::sqrt(std::max(*nearly_last, squared_radius / 400));
}

Footing CloudTerm::footing(const MatrixView& points, const LocatedQueries& located) const {
  const PointCloud& cloud = laplacian.cloud();
  const NeighborTable& nearest = located.near;
  const Vector aside = cloud.frame().distance_from_span(points);
  Footing result{Vector(points.rows()), std::vector<Support>(points.rows(), Support::kLabels)};
  for (Index rank = 0; rank < points.rows(); ++rank) {
    const Index i = located.rows[rank];
    const double squared =
        std::pow(cloud.frame().scale, 2) * nearest.squared_distances(rank, 0) + aside[i] * aside[i];
    const double beyond = std::clamp((std::sqrt(squared) / reach - 1) / 2, 0.0, 1.0);
    result.presence[i] = 1 - beyond * beyond * (3 - 2 * beyond);
    const Node piece = laplacian.piece_of_node()[nearest.nodes(rank, 0)];
    if (beyond > 0 || piece == kStray) {
      result.support[i] = Support::kFar;
    } else if (is_unlabelled(piece)) {
      result.support[i] = Support::kUnlabelled;
    }
  }
  return result;
}

Matrix CloudTerm::add(const LocatedQueries& points, bool directed, TermSum& sum) const {
  directed = directed && curved();
  Matrix tangents;
  if (values.size() == 0) {
    if (directed) stencil.evaluate(Matrix(stencil.cloud().size(), 0), points, {}, &tangents);
    return tangents;
  }
  add_evaluation(
      stencil.evaluate(values, points, derivatives_of(sum), directed ? &tangents : nullptr), sum);
  if (sum.std.size() != 0 || sum.gradient_std.size() != 0) add_variances(points, tangents, sum);
  return tangents;
}

void CloudTerm::add_variances(const LocatedQueries& points, const Matrix& tangents,
                              TermSum& sum) const {
  // Variances are interpolated as they are: averaging the nodes' errors would shrink them.
  const Index outputs = values.cols();
  const Matrix spread = laplacian.stencil(0).evaluate(variances, points, {}).values.cwiseMax(0);
  if (sum.std.size() != 0) sum.std += spread.leftCols(outputs);
  if (sum.gradient_std.size() == 0) return;
  const Index coordinates = laplacian.cloud().ambient_dimension();
  const Index directions = curved() ? laplacian.dimension() : coordinates;
  RowVector parts = RowVector::Ones(coordinates);
  for (Index i = 0; i < spread.rows(); ++i) {
    if (curved()) {
      parts = Eigen::Map<const Matrix>(&tangents(i, 0), coordinates, directions)
                  .rowwise()
                  .squaredNorm();
    }
    for (Index t = 0; t < outputs; ++t) {
      sum.gradient_std.row(i).segment(t * coordinates, coordinates) +=
          spread(i, outputs + t) / double(directions) * parts;
    }
  }
}

Archive CloudTerm::save() const {
  Archive archive;
  archive.put("degree", Index(stencil.degree()));
  archive.put("reach", reach);
  archive.put("unlabelled pieces", unlabelled_pieces);
  archive.put("values", values);
  archive.put("variances", variances);
  return archive;
}

CloudTerm CloudTerm::load(const Archive& archive, const Laplacian& laplacian, Index outputs) {
  const Index degree = archive.get<Index>("degree");
  Archive::require(degree >= 0 && degree <= 3, "degree");
  CloudTerm term(laplacian, int(degree));
  term.reach = archive.get<double>("reach");
  term.unlabelled_pieces = archive.get<std::vector<Node>>("unlabelled pieces");
  term.values = archive.get<Matrix>("values");
  term.variances = archive.get<Matrix>("variances");
  const Index nodes = laplacian.cloud().size();
  Archive::require(term.reach > 0, "reach");
  Archive::require(term.values.size() == 0 || (has_shape(term.values, nodes, outputs) &&
                                               has_shape(term.variances, nodes, 2 * outputs)),
                   "node values");
  return term;
}

}  // namespace heatfold
