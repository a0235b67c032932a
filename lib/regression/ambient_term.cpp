#include <algorithm>

#include "heatfold/core/parallel.hpp"
#include "regression/terms.hpp"

namespace heatfold {
namespace {

/// Queries whose kernel rows stay in the cache together. Error bars take a product with a square
/// matrix, which wants more.
Index ambient_block(const TermSum& sum) {
  return sum.std.size() + sum.gradient_std.size() > 0 ? 128 : 16;
}

/// The highest derivative that a sum has room for.
int order_of(const TermSum& sum) {
  if (sum.hessians.size() + sum.laplacians.size() > 0) return 2;
  return int(sum.gradients.size() + sum.gradient_std.size() > 0);
}

/// An ambient term on one block of queries, which start at row `first` of the sum.
class AmbientBlock {
 public:
  AmbientBlock(const AmbientTerm& term, const MatrixView& points, const Matrix& tangents,
               Index first, Index count, int order)
      : term_(term),
        tangents_(tangents),
        first_(first),
        offsets_(points.middleRows(first, count).rowwise() - term.origin),
        kernel_(term.kernel.derivatives(squared_distances(offsets_, term.centres), 0, order)) {}

  void add_values(TermSum& sum) const {
    const Matrix& kernel = kernel_[0];
    sum.values.middleRows(first_, count()) += kernel * term_.coefficients;
    if (sum.std.size() == 0) return;
    sum.std.middleRows(first_, count()) +=
        unexplained(at_zero(0), kernel) * term_.amplitude.transpose();
  }

  /// Returns the gradients in all the coordinates.
  Matrix add_derivatives(TermSum& sum) {
    const Matrix& slopes = kernel_[1] *= 2;
    Matrix gradients = free_gradients(slopes);
    if (sum.gradients.size() != 0) add_gradients(gradients, sum);
    if (sum.gradient_std.size() != 0) add_gradient_variances(slopes, sum);
    if (kernel_.size() > 2) add_second_derivatives(slopes, sum);
    return gradients;
  }

 private:
  Index count() const { return offsets_.rows(); }
  Index coordinates() const { return offsets_.cols(); }
  Index outputs() const { return term_.coefficients.cols(); }
  bool curved() const { return tangents_.size() != 0; }
  Index directions() const { return curved() ? tangents_.cols() / coordinates() : coordinates(); }
  Eigen::Map<const Matrix> basis(Index i) const {
    return {&tangents_(first_ + i, 0), coordinates(), directions()};
  }
  double at_zero(int order) const { return term_.kernel(Matrix::Zero(1, 1), order)(0, 0); }

  /// The posterior variance of quantities with this prior variance and covariance with the labels.
  Vector unexplained(double prior, const Matrix& covariances) const {
    return (prior - (covariances * term_.error_factor).rowwise().squaredNorm().array()).max(0);
  }

  /// Σ_j a_j 2k′ (x − c_j), in all the coordinates.
  Matrix free_gradients(const Matrix& slopes) const {
    Matrix gradients(count(), outputs() * coordinates());
    const Matrix totals = slopes * term_.coefficients;
    for (Index t = 0; t < outputs(); ++t) {
      const Matrix weighted = term_.coefficients.col(t).asDiagonal() * term_.centres;
      gradients.middleCols(t * coordinates(), coordinates()) =
          totals.col(t).asDiagonal() * offsets_ - Matrix(slopes * weighted);
    }
    return gradients;
  }

  void add_gradients(const Matrix& gradients, TermSum& sum) const {
    if (!curved()) {
      sum.gradients.middleRows(first_, count()) += gradients;
      return;
    }
    Matrix along;
    for (Index i = 0; i < count(); ++i) {
      along = Eigen::Map<const Matrix>(&gradients(i, 0), outputs(), coordinates())
                  .lazyProduct(basis(i));
      Eigen::Map<Matrix>(&sum.gradients(first_ + i, 0), outputs(), coordinates()) +=
          along.lazyProduct(basis(i).transpose());
    }
  }

  void add_gradient_variances(const Matrix& slopes, TermSum& sum) const {
    for (Index direction = 0; direction < directions(); ++direction) {
      Matrix units = Matrix::Zero(count(), coordinates());
      for (Index i = 0; i < count(); ++i) {
        if (curved()) units.row(i) = basis(i).col(direction);
        if (!curved()) units(i, direction) = 1;
      }
      const Vector own = units.cwiseProduct(offsets_).rowwise().sum();
      const Matrix steps = Matrix(-units * term_.centres.transpose()).colwise() + own;
      const Matrix parts =
          unexplained(-2 * at_zero(1), slopes.cwiseProduct(steps)).asDiagonal() * units.cwiseAbs2();
      for (Index t = 0; t < outputs(); ++t) {
        sum.gradient_std.block(first_, t * coordinates(), count(), coordinates()) +=
            term_.amplitude[t] * parts;
      }
    }
  }

  /// Σ_j a_j (2k′ I + 4k″ (x − c_j)(x − c_j)ᵀ), between the directions of the manifold.
  void add_second_derivatives(const Matrix& slopes, TermSum& sum) const {
    const Matrix bends = 4 * kernel_[2];
    const Matrix totals = slopes * term_.coefficients;
    const Index entries = coordinates() * coordinates();
    for (Index i = 0; i < count(); ++i) {
      Matrix steps = term_.centres.rowwise() - offsets_.row(i);
      if (curved()) steps = Matrix(steps * basis(i));
      for (Index t = 0; t < outputs(); ++t) {
        const Vector weights = term_.coefficients.col(t).cwiseProduct(bends.row(i).transpose());
        if (sum.laplacians.size() != 0) {
          sum.laplacians(first_ + i, t) +=
              weights.dot(steps.rowwise().squaredNorm()) + double(directions()) * totals(i, t);
        }
        if (sum.hessians.size() == 0) continue;
        Matrix hessian = steps.transpose() * Matrix(weights.asDiagonal() * steps);
        hessian.diagonal().array() += totals(i, t);
        if (curved()) hessian = Matrix(basis(i) * hessian) * basis(i).transpose();
        sum.hessians.row(first_ + i).segment(t * entries, entries) +=
            Eigen::Map<const RowVector>(hessian.data(), entries);
      }
    }
  }

  const AmbientTerm& term_;
  const Matrix& tangents_;
  Index first_;
  Matrix offsets_;
  /// The kernel and its derivatives in the squared distance.
  std::vector<Matrix> kernel_;
};

/// The chain rule's other half: Σ_a ∂_a f times the second derivative of coordinate a along the
/// manifold, which the stencil gives.
void add_curvature(const CloudTerm& cloud, const MatrixView& points, const Matrix& gradients,
                   TermSum& sum) {
  constexpr Index kMostNumbers = 1 << 22;
  const Frame& frame = cloud.laplacian.cloud().frame();
  const Index own = frame.own_dimension();
  const Index outputs = sum.values.cols();
  Derivatives wanted = derivatives_of(sum);
  wanted.gradient = false;
  const Index entries = wanted.hessian ? points.cols() * points.cols() : 1;
  const Index step = 1 + kMostNumbers / (own * entries);
  for (Index first = 0; first < points.rows(); first += step) {
    const Index count = std::min(step, points.rows() - first);
    const Evaluation bending =
        cloud.stencil.evaluate(cloud.stencil.places(), points.middleRows(first, count), wanted);
    parallel_for(count, 256, [&](Index begin, Index end) {
      Matrix slopes;
      for (Index i = begin; i < end; ++i) {
        slopes = frame.scale *
                 Eigen::Map<const Matrix>(&gradients(first + i, 0), outputs, points.cols());
        if (frame.axes.size() != 0) slopes = Matrix(slopes.lazyProduct(frame.axes));
        if (wanted.laplacian)
          sum.laplacians.row(first + i) +=
              bending.laplacians.row(i).lazyProduct(slopes.transpose());
        if (wanted.hessian) {
          Eigen::Map<Matrix>(&sum.hessians(first + i, 0), outputs, entries) +=
              slopes.lazyProduct(Eigen::Map<const Matrix>(&bending.hessians(i, 0), own, entries));
        }
      }
    });
  }
}

}  // namespace

Matrix AmbientTerm::values(const MatrixView& points) const {
  TermSum sum{Evaluation::zero(points.rows(), coefficients.cols(), points.cols(), {})};
  const Matrix no_tangents;
  parallel_for(points.rows(), ambient_block(sum), [&](Index begin, Index end) {
    AmbientBlock(*this, points, no_tangents, begin, end - begin, 0).add_values(sum);
  });
  return sum.values;
}

void AmbientTerm::add(const MatrixView& points, const CloudTerm& cloud, const Matrix& tangents,
                      TermSum& sum) const {
  const int order = order_of(sum);
  const bool bends = order == 2 && cloud.curved();
  Matrix gradients(bends ? points.rows() : 0, coefficients.cols() * points.cols());
  parallel_for(points.rows(), ambient_block(sum), [&](Index begin, Index end) {
    AmbientBlock block(*this, points, tangents, begin, end - begin, order);
    block.add_values(sum);
    if (order == 0) return;
    const Matrix free = block.add_derivatives(sum);
    if (bends) gradients.middleRows(begin, end - begin) = free;
  });
  if (bends) add_curvature(cloud, points, gradients, sum);
}

Archive AmbientTerm::save() const {
  Archive archive;
  archive.put("smoothness", kernel.smoothness());
  archive.put("length", kernel.length());
  archive.put("origin", Vector(origin));
  archive.put("centres", centres);
  archive.put("coefficients", coefficients);
  archive.put("error factor", error_factor);
  archive.put("amplitude", amplitude);
  return archive;
}

AmbientTerm AmbientTerm::load(const Archive& archive, Index coordinates, Index outputs) {
  AmbientTerm term{{archive.get<double>("smoothness"), archive.get<double>("length")},
                   archive.get<Vector>("origin"),
                   archive.get<Matrix>("centres"),
                   archive.get<Matrix>("coefficients"),
                   archive.get<Matrix>("error factor"),
                   archive.get<Vector>("amplitude")};
  const Index count = term.centres.rows();
  Archive::require(count > 0 && term.origin.size() == coordinates &&
                       term.centres.cols() == coordinates &&
                       has_shape(term.coefficients, count, outputs) &&
                       term.error_factor.rows() == count && term.amplitude.size() == outputs,
                   "ambient kernel");
  return term;
}

}  // namespace heatfold
