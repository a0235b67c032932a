#include "heatfold/geometry/stencil.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/blend.hpp"
#include "geometry/chart_calculus.hpp"
#include "geometry/spatial_order.hpp"
#include "geometry/tangent.hpp"
#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {
namespace {

using Parts = std::vector<Blend::Part>;

Blend::Need need_for(bool derivatives) {
  return derivatives ? Blend::Need::kDerivatives : Blend::Need::kValues;
}

/// Calls make_visitor(monomials) once for each run of neighbouring queries, and the visitor that it
/// returns with each query's number and blend.
template <class MakeVisitor>
void visit_blends(const Stencil& stencil, const Graph& graph, const MatrixView& queries,
                  const MatrixView* node_values, Blend::Need need, MakeVisitor make_visitor) {
  require_finite(queries, "points");
  // Beyond this distance squares overflow, and the values have long levelled off.
  const Matrix own = stencil.cloud().frame().to_own(queries).unaryExpr(
      [](double x) { return std::isnan(x) ? 1e100 : std::clamp(x, -1e100, 1e100); });
  const std::vector<Node> order = spatial_order(own);
  const Monomials monomials(stencil.dimension(), std::max(1, stencil.degree()));
  const NeighborIndex& index = stencil.cloud().index();
  const Index grain = std::clamp<Index>(own.rows() / 16, 64, 8192);
  parallel_for(own.rows(), grain, [&](Index begin, Index end) {
    Blend blend(stencil.cloud(), graph, monomials, stencil.degree() == 0, node_values, need);
    auto visit = make_visitor(monomials);
    const Matrix run = own(std::span(order).subspan(begin, end - begin), Eigen::all);
    const NeighborTable near = index.nearest(run, Blend::neighbors(stencil.dimension()));
    for (Index i = 0; i < run.rows(); ++i)
      visit(order[begin + i], blend.at(run.row(i).data(), near, i));
  });
}

/// Takes rows that are gradients in a cloud's own frame to the file's.
void gradients_to_file(const Frame& frame, const Matrix& own, Matrix& file) {
  if (frame.axes.size() == 0) {
    file = own * (1 / frame.scale);
  } else {
    file.noalias() = own.lazyProduct(frame.axes.transpose()) * (1 / frame.scale);
  }
}

/// Sums the fits' values and derivatives into an Evaluation.
class Evaluator {
 public:
  Evaluator(const Stencil& stencil, const Monomials& monomials, Derivatives wanted,
            Evaluation& result, Matrix* tangents)
      : frame_(stencil.cloud().frame()),
        constant_(stencil.degree() == 0),
        wanted_(wanted),
        order_(wanted.hessian || wanted.laplacian ? 2
                                                  : int(wanted.gradient || tangents != nullptr)),
        calculus_(monomials, frame_.own_dimension()),
        result_(result),
        tangents_(tangents) {}

  void operator()(Index query, const Parts& parts) {
    if (tangents_ != nullptr) plane_.setZero(parts[0].fit->tangent.rows(), frame_.own_dimension());
    for (const Blend::Part& part : parts) {
      calculus_.move_to(part.place.data(), part.fit->embedding, order_);
      if (tangents_ != nullptr)
        calculus_.add_projection(part.weight, parts[0].fit->tangent, plane_);
      if (result_.values.cols() > 0) add_functions(query, part.weight, part.fit->values);
    }
    if (tangents_ == nullptr) return;
    // The nearest fit's axes, under the blend of every fit's projection on its plane.
    gradients_to_file(frame_, plane_, dual_);
    orthonormalize(dual_, 0, dual_.rows());
    Eigen::Map<Matrix>(&(*tangents_)(query, 0), dual_.cols(), dual_.rows()) = dual_.transpose();
  }

 private:
  void add_functions(Index query, double weight, const Matrix& coefficients) {
    const Index terms = constant_ ? 1 : coefficients.rows();
    result_.values.row(query).noalias() +=
        weight * calculus_.values().head(terms).lazyProduct(coefficients.topRows(terms));
    if (order_ > 0) gradients_to_file(frame_, calculus_.dual(), dual_);
    if (wanted_.gradient) add_gradients(query, weight, coefficients);
    if (order_ > 1) add_second_derivatives(query, weight, coefficients);
  }

  void add_gradients(Index query, double weight, const Matrix& coefficients) {
    in_chart_.noalias() = calculus_.slopes().lazyProduct(coefficients);
    Eigen::Map<Matrix>(&result_.gradients(query, 0), coefficients.cols(), dual_.cols()).noalias() +=
        weight * in_chart_.transpose().lazyProduct(dual_);
  }

  void add_second_derivatives(Index query, double weight, const Matrix& coefficients) {
    const Index m = dual_.rows();
    const Index d = dual_.cols();
    in_chart_.noalias() =
        weight * coefficients.transpose().lazyProduct(calculus_.bends().transpose());
    for (Index t = 0; t < coefficients.cols(); ++t) {
      half_.noalias() = Eigen::Map<const Matrix>(&in_chart_(t, 0), m, m).lazyProduct(dual_);
      if (wanted_.laplacian) result_.laplacians(query, t) += half_.cwiseProduct(dual_).sum();
      if (wanted_.hessian) {
        Eigen::Map<Matrix>(&result_.hessians(query, t * d * d), d, d).noalias() +=
            dual_.transpose().lazyProduct(half_);
      }
    }
  }

  const Frame& frame_;
  bool constant_;
  Derivatives wanted_;
  int order_;
  ChartCalculus calculus_;
  Evaluation& result_;
  Matrix* tangents_;
  Matrix dual_, in_chart_, half_, plane_;
};

/// The weights of some nodes in one or more rows of a stencil's matrix.
struct RowGroup {
  std::vector<Node> nodes;
  Matrix weights;
};

RowGroup row_group(const Stencil& stencil, const Parts& parts, bool gradient,
                   ChartCalculus& calculus) {
  RowGroup group;
  for (const Blend::Part& part : parts) {
    group.nodes.insert(
        group.nodes.end(), part.fit->patch.begin(),
        gradient || stencil.degree() > 0 ? part.fit->patch.end() : part.fit->patch.begin() + 1);
  }
  std::sort(group.nodes.begin(), group.nodes.end());
  group.nodes.erase(std::unique(group.nodes.begin(), group.nodes.end()), group.nodes.end());
  group.weights.setZero(gradient ? stencil.cloud().ambient_dimension() : 1,
                        Index(group.nodes.size()));
  Matrix dual;
  Matrix shares;
  for (const Blend::Part& part : parts) {
    calculus.move_to(part.place.data(), part.fit->embedding, int(gradient));
    if (gradient) {
      gradients_to_file(stencil.cloud().frame(), calculus.dual(), dual);
      shares = dual.transpose().lazyProduct(calculus.slopes().lazyProduct(part.fit->solver).eval());
    } else if (stencil.degree() > 0) {
      shares = calculus.values().lazyProduct(part.fit->solver);
    } else {
      shares.setOnes(1, 1);
    }
    for (Index j = 0; j < shares.cols(); ++j) {
      const auto place =
          std::lower_bound(group.nodes.begin(), group.nodes.end(), part.fit->patch[j]);
      group.weights.col(place - group.nodes.begin()) += part.weight * shares.col(j);
    }
  }
  return group;
}

}  // namespace

Stencil::Stencil(PointCloud cloud, std::shared_ptr<const Graph> graph, int dimension, int degree)
    : cloud_(std::move(cloud)), graph_(std::move(graph)), dimension_(dimension), degree_(degree) {
  if (degree < 0 || degree > 3) {
    throw InputError(fmt::format("a stencil's degree is {}; it must be from 0 to 3", degree));
  }
  if (dimension < 1 || dimension > std::min<Index>(kMaxDimension, cloud_.nodes().cols()) ||
      graph_->size() != cloud_.size()) {
    throw InputError("a stencil's graph and dimension must suit its cloud");
  }
}

Evaluation Stencil::evaluate(const MatrixView& node_values, const MatrixView& queries,
                             Derivatives wanted, Matrix* tangents) const {
  if (node_values.rows() != cloud_.size()) {
    throw InputError(
        fmt::format("{} values were given for {} nodes", node_values.rows(), cloud_.size()));
  }
  const auto d = double(cloud_.ambient_dimension());
  require_memory(8.0 * double(queries.rows() * node_values.cols()) *
                     (1 + (wanted.gradient ? d : 0) + (wanted.hessian ? d * d : 0)),
                 "these values and derivatives");
  Evaluation result =
      Evaluation::zero(queries.rows(), node_values.cols(), cloud_.ambient_dimension(), wanted);
  if (tangents != nullptr)
    tangents->resize(queries.rows(), cloud_.ambient_dimension() * dimension_);
  visit_blends(
      *this, *graph_, queries, node_values.cols() > 0 ? &node_values : nullptr,
      need_for(wanted.gradient || wanted.hessian || wanted.laplacian || tangents != nullptr),
      [&](const Monomials& monomials) {
        return Evaluator(*this, monomials, wanted, result, tangents);
      });
  return result;
}

SparseMatrix Stencil::matrix(const MatrixView& queries, bool gradient) const {
  std::vector<RowGroup> groups(queries.rows());
  visit_blends(*this, *graph_, queries, nullptr, need_for(gradient),
               [&](const Monomials& monomials) {
                 return [&, calculus = ChartCalculus(monomials, cloud_.nodes().cols())](
                            Index query, const Parts& parts) mutable {
                   groups[query] = row_group(*this, parts, gradient, calculus);
                 };
               });
  Index entries = 0;
  for (const RowGroup& group : groups) entries += group.weights.size();
  if (entries > std::numeric_limits<int>::max()) {
    throw InputError("too many points for one stencil matrix; pass them in blocks");
  }
  SparseMatrix result(queries.rows() * (gradient ? cloud_.ambient_dimension() : 1), cloud_.size());
  result.resizeNonZeros(entries);
  int* row_end = result.outerIndexPtr();
  for (const RowGroup& group : groups) {
    for (const auto& weights : group.weights.rowwise()) {
      std::copy(group.nodes.begin(), group.nodes.end(), result.innerIndexPtr() + *row_end);
      std::copy_n(weights.data(), weights.size(), result.valuePtr() + *row_end);
      row_end[1] = row_end[0] + int(weights.size());
      ++row_end;
    }
  }
  return result;
}

Matrix Stencil::tangents(const MatrixView& queries) const {
  Matrix result;
  evaluate(Matrix(cloud_.size(), 0), queries, {}, &result);
  return result;
}

Vector Stencil::remoteness(const MatrixView& queries) const {
  Vector result(queries.rows());
  Vector radii(queries.rows());
  visit_blends(*this, *graph_, queries, nullptr, Blend::Need::kRadius,
               [&](const Monomials& /*monomials*/) {
                 return [&](Index query, const Parts& parts) {
                   result[query] = radii[query] = 0;
                   for (const Blend::Part& part : parts) {
                     result[query] += part.weight * part.distance;
                     radii[query] += part.weight * part.fit->radius;
                   }
                 };
               });
  const Vector off_span = cloud_.frame().distance_from_span(queries) / cloud_.frame().scale;
  return (result.array().square() + off_span.array().square()).sqrt() / radii.array();
}

Archive Stencil::save() const {
  Archive archive;
  archive.put("cloud", cloud_.save());
  archive.put("graph", graph_->save());
  archive.put("dimension", Index(dimension_));
  archive.put("degree", Index(degree_));
  return archive;
}

Stencil Stencil::load(const Archive& archive) {
  return {PointCloud::load(archive.child("cloud")),
          std::make_shared<const Graph>(Graph::load(archive.child("graph"))),
          int(archive.get<Index>("dimension")), int(archive.get<Index>("degree"))};
}

}  // namespace heatfold
