#include "heatfold/core/parallel.hpp"
#include "regression/terms.hpp"

namespace heatfold {
namespace {

constexpr Index kSpectrumBlock = 256;

std::shared_ptr<const Field> field_of(const SpectrumTerm& term, const Matrix& coefficients) {
  if (term.centres.size() != 0) {
    return term.spectrum->kernel_sum(term.level_weights, term.centres, coefficients);
  }
  return dynamic_cast<const Eigenbasis&>(*term.spectrum).combination(coefficients);
}

Vector value_variances(const SpectrumTerm& term, const MatrixView& points) {
  if (term.centres.size() == 0) {
    const Matrix functions =
        dynamic_cast<const Eigenbasis&>(*term.spectrum).functions(points, term.coefficients.rows());
    return (functions * term.error_factor).rowwise().squaredNorm();
  }
  const Matrix kernel = term.spectrum->kernel(term.level_weights, points, term.centres);
  const Vector explained = (kernel * term.error_factor).rowwise().squaredNorm();
  return (term.spectrum->kernel_diagonal(term.level_weights, points) - explained).cwiseMax(0);
}

/// `errors` are the functions whose coefficients are the error factor's columns.
Matrix gradient_variances(const SpectrumTerm& term, const Field& errors, const MatrixView& points) {
  const Index coordinates = points.cols();
  const Matrix gradients = errors.evaluate(points, {.gradient = true}).gradients;
  Matrix variances(points.rows(), coordinates);
  for (Index i = 0; i < points.rows(); ++i) {
    variances.row(i) =
        Eigen::Map<const Matrix>(&gradients(i, 0), term.error_factor.cols(), coordinates)
            .colwise()
            .squaredNorm();
    if (term.centres.size() == 0) continue;
    // Where all points are alike, the gradient's prior covariance is −Hess K(x, ·) at x.
    const Matrix hessian =
        term.spectrum->kernel_sum(term.level_weights, points.row(i), Matrix::Ones(1, 1))
            ->evaluate(points.row(i), {.hessian = true})
            .hessians.reshaped(coordinates, coordinates);
    variances.row(i) = (-hessian.diagonal().transpose() - variances.row(i)).cwiseMax(0);
  }
  return variances;
}

}  // namespace

SpectrumTerm::SpectrumTerm(std::shared_ptr<const Spectrum> spectrum, Vector level_weights,
                           Matrix centres, Matrix coefficients, Matrix error_factor,
                           Vector amplitude)
    : spectrum(std::move(spectrum)),
      level_weights(std::move(level_weights)),
      centres(std::move(centres)),
      coefficients(std::move(coefficients)),
      error_factor(std::move(error_factor)),
      amplitude(std::move(amplitude)),
      field(field_of(*this, this->coefficients)) {}

void SpectrumTerm::add(const MatrixView& points, TermSum& sum) const {
  add_evaluation(field->evaluate(points, derivatives_of(sum)), sum);
  if (sum.std.size() == 0 && sum.gradient_std.size() == 0) return;
  const auto errors = sum.gradient_std.size() == 0 ? nullptr : field_of(*this, error_factor);
  parallel_for(points.rows(), kSpectrumBlock, [&](Index begin, Index end) {
    const auto block = points.middleRows(begin, end - begin);
    if (sum.std.size() != 0) {
      sum.std.middleRows(begin, block.rows()) +=
          value_variances(*this, block) * amplitude.transpose();
    }
    if (!errors) return;
    const Matrix variances = gradient_variances(*this, *errors, block);
    for (Index t = 0; t < amplitude.size(); ++t) {
      sum.gradient_std.block(begin, t * block.cols(), block.rows(), block.cols()) +=
          amplitude[t] * variances;
    }
  });
}

Archive SpectrumTerm::save() const {
  Archive archive;
  archive.put("level weights", level_weights);
  archive.put("centres", centres);
  archive.put("coefficients", coefficients);
  archive.put("error factor", error_factor);
  archive.put("amplitude", amplitude);
  return archive;
}

SpectrumTerm SpectrumTerm::load(const Archive& archive, std::shared_ptr<const Spectrum> spectrum,
                                Index outputs) {
  const auto& weights = archive.get<Vector>("level weights");
  const auto& centres = archive.get<Matrix>("centres");
  const auto& coefficients = archive.get<Matrix>("coefficients");
  const auto& factor = archive.get<Matrix>("error factor");
  const auto& amplitude = archive.get<Vector>("amplitude");
  const Index count = coefficients.rows();
  Archive::require(weights.size() > 0 && weights.size() <= spectrum->levels(), "level weights");
  Archive::require(count > 0 && coefficients.cols() == outputs && has_shape(factor, count, count) &&
                       amplitude.size() == outputs,
                   "coefficients");
  Archive::require(centres.size() == 0
                       ? spectrum->multiplicities().head(weights.size()).sum() == double(count)
                       : has_shape(centres, count, spectrum->ambient_dimension()),
                   "centres");
  return {std::move(spectrum), weights, centres, coefficients, factor, amplitude};
}

}  // namespace heatfold
