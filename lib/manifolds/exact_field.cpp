#include "manifolds/exact_field.hpp"

#include <algorithm>

#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "manifolds/basis.hpp"
#include "manifolds/zonal.hpp"

namespace heatfold {
namespace {

// Takes a gradient in the unit manifold's coordinates to one along the manifold, in the file's.
Matrix tangent_map(const Manifold& manifold, const RowVector& unit) {
  const Index width = manifold.factor_width();
  Matrix map = Matrix::Identity(manifold.arcs ? manifold.dimension : unit.size(), unit.size());
  if (manifold.arcs) map.setZero();
  for (Index first = 0; first < unit.size() && manifold.space != Space::kBall; first += width) {
    const auto normal = unit.segment(first, width);
    if (manifold.arcs) {
      map.block(first / 2, first, 1, 2) << -normal[1], normal[0];
    } else {
      map.block(first, first, width, width) -= normal.transpose() * normal;
    }
  }
  if (manifold.axes.size() != 0) map = manifold.axes * map;
  return map /= manifold.radius;
}

// A geodesic accelerates towards the centre of each sphere or circle, so the covariant Hessian
// is the plain one less the radial slope.
Matrix bent_hessian(const Manifold& manifold, const RowVector& unit, const RowVector& gradient,
                    Matrix hessian) {
  const Index width = manifold.factor_width();
  for (Index first = 0; first < unit.size() && manifold.space != Space::kBall; first += width) {
    hessian.diagonal().segment(first, width).array() -=
        unit.segment(first, width).dot(gradient.segment(first, width));
  }
  return hessian;
}

// Functions given by smooth extensions off the unit manifold.
class ExtendedField : public Field {
 public:
  ExtendedField(Manifold manifold, Matrix coefficients)
      : manifold_(std::move(manifold)), coefficients_(std::move(coefficients)) {}

  Evaluation evaluate(const MatrixView& points, Derivatives wanted) const final {
    const Matrix unit = manifold_.to_unit(points);
    const bool by_trace = wanted.laplacian && manifold_.space == Space::kBall;
    const int order = wanted.hessian || by_trace ? 2 : int(wanted.gradient);
    require_memory(8 * double(points.rows()) * double(coefficients_.cols()) *
                       std::pow(double(points.cols()), order),
                   "the derivatives");
    Evaluation result =
        Evaluation::zero(points.rows(), coefficients_.cols(), points.cols(), wanted);
    parallel_for(points.rows(), 64, [&](Index begin, Index end) {
      const auto block = unit.middleRows(begin, end - begin);
      const Evaluation plain = extension(block, order);
      result.values.middleRows(begin, end - begin) = plain.values;
      for (Index row = begin; row < end && order > 0; ++row) {
        restrict_derivatives(plain, row - begin, unit.row(row), result, row);
      }
      if (wanted.laplacian && !by_trace) {
        result.laplacians.middleRows(begin, end - begin) = laplacians(block);
      }
    });
    return result;
  }

  Archive save() const override {
    Archive archive;
    archive.put("type", std::string(ExactSpectrum::kFieldType));
    archive.put("manifold", manifold_.save());
    archive.put("coefficients", coefficients_);
    return archive;
  }

 protected:
  const Manifold& manifold() const { return manifold_; }
  const Matrix& coefficients() const { return coefficients_; }

 private:
  /// Values, and plain partial derivatives up to `order`.
  virtual Evaluation extension(const MatrixView& unit, int order) const = 0;
  /// From the eigenvalues, which is far cheaper than a Hessian's trace.
  virtual Matrix laplacians(const MatrixView& unit) const = 0;

  void restrict_derivatives(const Evaluation& plain, Index from, const RowVector& unit,
                            Evaluation& result, Index to) const {
    const Matrix map = tangent_map(manifold_, unit);
    const Index d = map.cols();
    const Index ambient = map.rows();
    for (Index t = 0; t < coefficients_.cols(); ++t) {
      const RowVector gradient = plain.gradients.row(from).segment(t * d, d);
      if (result.gradients.size() != 0) {
        result.gradients.row(to).segment(t * ambient, ambient) = gradient * map.transpose();
      }
      if (plain.hessians.size() == 0) continue;
      const Eigen::Map<const Matrix> second(&plain.hessians(from, t * d * d), d, d);
      const Matrix hessian =
          map * bent_hessian(manifold_, unit, gradient, second) * map.transpose();
      if (result.laplacians.size() != 0) result.laplacians(to, t) = hessian.trace();
      if (result.hessians.size() != 0) {
        std::copy_n(hessian.data(), hessian.size(), &result.hessians(to, t * hessian.size()));
      }
    }
  }

  Manifold manifold_;
  Matrix coefficients_;
};

class ModeField final : public ExtendedField {
 public:
  ModeField(const Manifold& manifold, Matrix mode_coefficients)
      : ExtendedField(manifold, std::move(mode_coefficients)),
        basis_(manifold, coefficients().rows()) {
    const Index modes = coefficients().rows();
    const ExactSpectrum spectrum(manifold, levels_for_modes(manifold, modes));
    laplacian_ = coefficients();
    for (Index level = 0, mode = 0; mode < modes; ++level) {
      const Index size = std::min(Index(spectrum.multiplicities()[level]), modes - mode);
      laplacian_.middleRows(mode, size) *= -spectrum.eigenvalues()[level];
      mode += size;
    }
  }

 private:
  Evaluation extension(const MatrixView& unit, int order) const override {
    return basis_.combine(unit, coefficients(), order);
  }
  Matrix laplacians(const MatrixView& unit) const override {
    return basis_.combine(unit, laplacian_, 0).values;
  }

  PolynomialBasis basis_;
  Matrix laplacian_;
};

// Row i of the result is the Kronecker product of the two rows i.
Matrix row_products(const Matrix& left, const Matrix& right) {
  require_memory(8 * double(left.size()) * double(right.cols()) * threads(), "the derivatives");
  Matrix result(left.rows(), left.cols() * right.cols());
  for (Index column = 0; column < left.cols(); ++column) {
    result.middleCols(column * right.cols(), right.cols()) = left.col(column).asDiagonal() * right;
  }
  return result;
}

class ZonalField final : public ExtendedField {
  static constexpr Index kExpectedQueries = 1000;

 public:
  ZonalField(const Manifold& manifold, Vector series, Matrix centres, Matrix coefficients)
      : ExtendedField(manifold, std::move(coefficients)),
        series_(std::move(series)),
        centres_(std::move(centres)),
        value_(manifold.dimension, series_, kExpectedQueries * centres_.rows()),
        slope_(value_.derivative()),
        bend_(slope_.derivative()),
        laplacian_(manifold.dimension,
                   series_.cwiseProduct(ExactSpectrum(manifold, series_.size()).laplacian_power(1)),
                   kExpectedQueries * centres_.rows()) {}

  Archive save() const override {
    Archive archive = ExtendedField::save();
    archive.put("series", series_);
    archive.put("centres", centres_);
    return archive;
  }

 private:
  Evaluation extension(const MatrixView& unit, int order) const override {
    const Matrix cosines = unit * centres_.transpose();
    Evaluation result{.values = value_(cosines) * coefficients()};
    if (order == 0) return result;
    const Matrix moments = row_products(coefficients(), centres_);
    result.gradients = slope_(cosines) * moments;
    if (order > 1) result.hessians = bend_(cosines) * row_products(moments, centres_);
    return result;
  }
  Matrix laplacians(const MatrixView& unit) const override {
    return laplacian_(unit * centres_.transpose()) * coefficients();
  }

  Vector series_;
  Matrix centres_;
  ZonalSeries value_;
  ZonalSeries slope_;
  ZonalSeries bend_;
  ZonalSeries laplacian_;
};

}  // namespace

std::shared_ptr<const Field> mode_field(const Manifold& manifold, Matrix coefficients) {
  return std::make_shared<ModeField>(manifold, std::move(coefficients));
}

std::shared_ptr<const Field> zonal_field(const Manifold& manifold, Vector series,
                                         Matrix unit_centres, Matrix coefficients) {
  return std::make_shared<ZonalField>(manifold, std::move(series), std::move(unit_centres),
                                      std::move(coefficients));
}

std::shared_ptr<const Field> ExactSpectrum::load_field(const Archive& archive) {
  const Manifold manifold = Manifold::load(archive.child("manifold"));
  const auto& coefficients = archive.get<Matrix>("coefficients");
  Archive::require(coefficients.allFinite(), "coefficients");
  if (!archive.has("centres")) return mode_field(manifold, coefficients);
  const auto& centres = archive.get<Matrix>("centres");
  const auto& series = archive.get<Vector>("series");
  Archive::require(manifold.is_sphere() && centres.cols() == manifold.unit_dimension() &&
                       centres.rows() == coefficients.rows() && centres.allFinite(),
                   "centres");
  Archive::require(series.allFinite(), "series");
  return zonal_field(manifold, series, centres, coefficients);
}

}  // namespace heatfold
