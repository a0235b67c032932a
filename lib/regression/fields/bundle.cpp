#include "regression/fields/bundle.hpp"

#include <Eigen/Geometry>

#include "geometry/sampling.hpp"
#include "heatfold/io/columns.hpp"
#include "heatfold/laplacian/local_geometry.hpp"
#include "regression/policy.hpp"

namespace heatfold {
namespace {

Eigen::RowVector3d normal_of(const std::vector<Matrix>& axes, Index i) {
  return axes[0].row(i).head<3>().cross(axes[1].row(i).head<3>());
}

/// A cloud that spans only a plane has no normals of its own. It takes that of any `axes`, upwards.
Matrix node_normals(const Laplacian& laplacian, const std::vector<Matrix>& axes) {
  const PointCloud& cloud = laplacian.cloud();
  const Eigen::RowVector3d plain = normal_of(axes, 0);
  Matrix normals = (std::copysign(1, plain.z()) * plain).replicate(cloud.size(), 1);
  if (const std::optional<Matrix> own = local_geometry(laplacian).normals) {
    normals(cloud.node_of_row(), Eigen::all) = *own;
  }
  return normals;
}

}  // namespace

Bundle::Bundle(const Laplacian& laplacian, bool geographic, const MatrixView& points,
               const MatrixView& parts)
    : Bundle(geographic, parts.cols()) {
  if (geographic || parts_ < points.cols() || thickness_of(laplacian) == 0) return;
  manifold_ = laplacian;
  const std::vector<Node> probes = probe_nodes(points.rows(), 500);
  const Matrix vectors = parts(probes, Eigen::all);
  const double kept =
      along(at(Matrix(points(probes, Eigen::all)), false).axes, vectors).squaredNorm();
  if (kept < policy::kTangentShare * vectors.squaredNorm()) {
    manifold_.reset();
  } else if (dimension() == 2 && points.cols() == 3) {
    normals_ = node_normals(laplacian, at(points.topRows(1), false).axes);
  }
}

Bundle::Frames Bundle::at(const MatrixView& points, bool curvature) const {
  if (geographic_) return {TangentSpaces::of_sphere(points, curvature), part_axes(points)};
  if (!manifold_) return {{}, part_axes(points)};
  Frames frames{TangentSpaces::of_cloud(*manifold_, HUGE_VAL, points, {.hessian = curvature}),
                std::vector(dimension(), Matrix(points.rows(), points.cols()))};
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index k = 0; k < dimension(); ++k) frames.axes[k].row(i) = frames.spaces.basis(i).col(k);
  }
  if (normals_.size() == 0) return frames;
  const PointCloud& cloud = manifold_->cloud();
  const auto nearest = cloud.index().nearest(cloud.frame().to_own(points), 1).nodes;
  for (Index i = 0; i < points.rows(); ++i) {
    if (normal_of(frames.axes, i).dot(normals_.row(nearest(i, 0))) < 0) frames.axes[1].row(i) *= -1;
  }
  return frames;
}

std::vector<Matrix> Bundle::part_axes(const MatrixView& points, bool geographic, Index parts) {
  std::vector<Matrix> axes(parts, Matrix::Zero(points.rows(), points.cols()));
  for (Index k = geographic ? 2 : 0; k < parts; ++k) axes[k].col(k + Index(geographic)).setOnes();
  for (Index i = 0; geographic && i < points.rows(); ++i) {
    const auto plane = east_and_north(points.row(i).head<3>());
    for (const Index k : {0, 1}) axes[k].row(i).head<3>() = plane.row(k);
  }
  return axes;
}

Matrix Bundle::embed(const MatrixView& points, bool geographic, const MatrixView& parts) {
  Matrix vectors = Matrix::Zero(points.rows(), points.cols());
  for (Index k = 0; const Matrix& axis : part_axes(points, geographic, parts.cols())) {
    vectors += parts.col(k++).asDiagonal() * axis;
  }
  return vectors;
}

Matrix along(const std::vector<Matrix>& axes, const MatrixView& vectors) {
  Matrix parts(vectors.rows(), axes.size());
  for (Index k = 0; k < parts.cols(); ++k) {
    parts.col(k) = axes[k].leftCols(vectors.cols()).cwiseProduct(vectors).rowwise().sum();
  }
  return parts;
}

Archive Bundle::save() const {
  Archive archive;
  archive.put("parts", double(parts_));
  if (manifold_) archive.put("normals", normals_);
  return archive;
}

Bundle Bundle::load(const Archive& archive, const Laplacian& laplacian, bool geographic) {
  const double parts = archive.get<double>("parts");
  const PointCloud& cloud = laplacian.cloud();
  const Index most = cloud.ambient_dimension() - Index(geographic);
  Archive::require(parts >= 1 + int(geographic) && parts <= double(most), "parts of a vector");
  Bundle bundle(geographic, Index(parts));
  if (!archive.has("normals")) return bundle;
  bundle.manifold_ = laplacian;
  bundle.normals_ = archive.get<Matrix>("normals");
  const bool surface = most == 3 && laplacian.dimension() == 2 && bundle.normals_.cols() == 3 &&
                       bundle.normals_.rows() == cloud.size();
  Archive::require(!geographic && bundle.parts_ == most && (bundle.normals_.size() == 0 || surface),
                   "normals");
  return bundle;
}

}  // namespace heatfold
