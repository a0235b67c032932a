#include "regression/tangent_spaces.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "geometry/sampling.hpp"
#include "heatfold/core/parallel.hpp"

namespace heatfold {

TangentSpaces TangentSpaces::of_sphere(const MatrixView& points, bool curvature) {
  const Index d = points.cols();
  TangentSpaces spaces;
  spaces.coordinates_ = d;
  spaces.off_.setZero(points.rows());
  spaces.tangents_.setZero(points.rows(), d * (d - 1));
  if (curvature) spaces.curvature_.setZero(points.rows(), d * d * d);
  for (Index i = 0; i < points.rows(); ++i) {
    const Eigen::Vector3d normal = points.row(i).head<3>().normalized();
    Eigen::Map<Matrix> basis(&spaces.tangents_(i, 0), d, d - 1);
    basis.col(0).head<3>() = normal.unitOrthogonal();
    basis.col(1).head<3>() = normal.cross(normal.unitOrthogonal());
    basis.bottomRightCorner(d - 3, d - 3).setIdentity();
    for (Index a = 0; curvature && a < 3; ++a) {
      Eigen::Map<Matrix>(&spaces.curvature_(i, a * d * d), d, d).topLeftCorner<3, 3>() =
          normal[a] * (normal * normal.transpose() - Eigen::Matrix3d::Identity());
    }
  }
  return spaces;
}

TangentSpaces TangentSpaces::of_cloud(const Laplacian& laplacian, double thickness,
                                      const MatrixView& points, Derivatives curvature) {
  const Stencil stencil = laplacian.stencil();
  const Frame& frame = stencil.cloud().frame();
  const LocatedQueries located = stencil.locate(points);
  TangentSpaces spaces;
  spaces.coordinates_ = points.cols();
  const Matrix coordinates = curvature.hessian || curvature.laplacian
                                 ? frame.to_file(stencil.places())
                                 : Matrix(stencil.cloud().size(), 0);
  Evaluation bends = stencil.evaluate(coordinates, located, curvature, &spaces.tangents_);
  spaces.curvature_ = std::move(bends.hessians);
  spaces.mean_curvature_ = std::move(bends.laplacians);
  const Matrix nearest =
      frame.to_file(Matrix(stencil.places()(located.near.nodes.col(0), Eigen::all)));
  spaces.off_.resize(points.rows());
  RowVector offset;
  for (Index rank = 0; rank < points.rows(); ++rank) {
    const Index i = located.rows[rank];
    const Eigen::Map<const Matrix> basis(&spaces.tangents_(i, 0), points.cols(),
                                         stencil.dimension());
    offset = points.row(i) - nearest.row(rank);
    const double along = laplacian.components() > 1 ? 0 : offset.lazyProduct(basis).squaredNorm();
    const double height = std::sqrt(offset.squaredNorm() - along);
    spaces.off_[i] = height > thickness ? std::min(height / thickness - 1, 1.0) : 0;
  }
  return spaces;
}

Matrix TangentSpaces::projection(Index i) const {
  Matrix result = (1 - off_[i]) * basis(i).lazyProduct(basis(i).transpose());
  result.diagonal().array() += off_[i];
  return result;
}

Matrix TangentSpaces::projections() const {
  Matrix result(off_.size(), coordinates_ * coordinates_);
  for (Index i = 0; i < off_.size(); ++i) result.row(i) = projection(i).reshaped();
  return result;
}

// The covariant Hessian is P H P, plus the gradient times the coordinates' own Hessians.
void TangentSpaces::restrict(Evaluation& derivatives) const {
  if (!curved() || derivatives.gradients.size() == 0) return;
  const Index d = coordinates_;
  const Index outputs = derivatives.values.cols();
  parallel_for(off_.size(), 1 + 4096 / d, [&](Index begin, Index end) {
    Matrix along;
    for (Index i = begin; i < end; ++i) {
      Eigen::Map<Matrix> gradients(&derivatives.gradients(i, 0), outputs, d);
      for (Index t = 0; t < outputs && derivatives.hessians.size() != 0; ++t) {
        Eigen::Map<Matrix> hessian(&derivatives.hessians(i, t * d * d), d, d);
        if (curvature_.size() == 0) {
          const double across = off_[i] * off_[i];
          derivatives.laplacians(i, t) =
              (1 - across) * basis(i).cwiseProduct(Matrix(hessian * basis(i))).sum() +
              across * hessian.trace() +
              (1 - off_[i]) * gradients.row(t).dot(mean_curvature_.row(i));
          continue;
        }
        const Matrix p = projection(i);
        const RowVector bending =
            gradients.row(t) * Eigen::Map<const Matrix>(&curvature_(i, 0), d, d * d);
        hessian = Matrix(p * hessian) * p + (1 - off_[i]) * bending.reshaped(d, d);
        if (derivatives.laplacians.size() != 0) derivatives.laplacians(i, t) = hessian.trace();
      }
      along = (1 - off_[i]) * gradients.lazyProduct(basis(i));
      gradients = off_[i] * gradients + along.lazyProduct(basis(i).transpose());
    }
  });
}

Matrix feet_on(const Stencil& stencil, const MatrixView& points) {
  return stencil.cloud().frame().to_file(stencil.evaluate(stencil.places(), points, {}).values);
}

double thickness_of(const Laplacian& laplacian) {
  const PointCloud& cloud = laplacian.cloud();
  const Stencil stencil = laplacian.stencil();
  if (stencil.degree() == 0 || laplacian.dimension() >= cloud.ambient_dimension()) return 0;
  const Matrix own = cloud.nodes()(probe_nodes(cloud.size(), 200), Eigen::all);
  const Matrix probes = cloud.frame().to_file(own);
  const Vector heights = (probes - feet_on(stencil, probes)).rowwise().norm();
  const Vector squares = cloud.index().nearest(own, 3).squared_distances.rightCols<1>();
  return std::max(3 * quantile({heights.begin(), heights.end()}, 0.9),
                  2 * cloud.frame().scale * std::sqrt(median({squares.begin(), squares.end()})));
}

}  // namespace heatfold
