#include "heatfold/regression/model.hpp"

#include <fmt/core.h>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/terms.hpp"

namespace heatfold {
namespace {

TermSum empty_sum(const Model::Parts& parts, Index count, const PredictOptions& wanted) {
  const Index outputs = parts.mean.size();
  const Index slopes = outputs * parts.coordinates;
  if (wanted.hessian) {
    require_memory(2.0 * sizeof(double) * double(count) * double(slopes * parts.coordinates),
                   "the Hessians");
  }
  TermSum sum{Evaluation::zero(count, outputs, parts.coordinates,
                               {wanted.gradient, wanted.hessian, wanted.laplacian})};
  if (wanted.std) sum.std.setZero(count, outputs);
  if (wanted.gradient_std) sum.gradient_std.setZero(count, slopes);
  return sum;
}

Footing add_cloud_terms(const Model::Parts& parts, const MatrixView& points, TermSum& sum) {
  const LocatedQueries located = parts.cloud->stencil.locate(points);
  const Derivatives wanted = derivatives_of(sum);
  const bool differentiated = wanted.gradient || wanted.hessian || wanted.laplacian;
  const bool directed = sum.gradient_std.size() != 0 || (differentiated && !parts.ambient.empty());
  const Matrix tangents = parts.cloud->add(located, directed, sum);
  for (const AmbientTerm& term : parts.ambient) term.add(points, *parts.cloud, tangents, sum);
  return parts.cloud->footing(points, located);
}

/// Turns the terms' variances into standard deviations.
void finish_error_bars(const Model::Parts& parts, const Vector& presence, TermSum& sum) {
  for (Index t = 0; t < parts.mean.size(); ++t) {
    const double prior = parts.prior_variance[t];
    if (sum.std.size() != 0) {
      auto variance = sum.std.col(t).array();
      variance = parts.calibration[t] * variance.min(kLargestVariance * prior);
      variance += (1 - presence.array()) * (prior - variance).max(0);
      variance = (variance + parts.noise_variance[t]).sqrt();
    }
    if (sum.gradient_std.size() != 0) {
      auto variances = sum.gradient_std.middleCols(t * parts.coordinates, parts.coordinates);
      variances = (parts.calibration[t] * variances).cwiseSqrt();
    }
  }
}

}  // namespace

Derivatives derivatives_of(const Evaluation& sum) {
  return {sum.gradients.size() != 0, sum.hessians.size() != 0, sum.laplacians.size() != 0};
}

void add_evaluation(const Evaluation& term, Evaluation& sum) {
  sum.values += term.values;
  if (sum.gradients.size() != 0) sum.gradients += term.gradients;
  if (sum.hessians.size() != 0) sum.hessians += term.hessians;
  if (sum.laplacians.size() != 0) sum.laplacians += term.laplacians;
}

std::vector<std::string> support_warnings(Index far, Index unlabelled) {
  std::vector<std::string> warnings;
  if (far > 0) {
    warnings.push_back(fmt::format(
        "{} of the points lie far from the cloud, where predictions fade to the labels' mean",
        far));
  }
  if (unlabelled > 0) {
    warnings.push_back(fmt::format(
        "{} of the points lie on a piece of the cloud that has no label, where predictions are "
        "little more than the prior",
        unlabelled));
  }
  return warnings;
}

Model::Model(Parts parts) : parts_(std::make_shared<const Parts>(std::move(parts))) {}

Index Model::ambient_dimension() const { return parts_->coordinates; }
Index Model::outputs() const { return parts_->mean.size(); }
bool Model::is_classifier() const { return parts_->sharpness.has_value(); }
const Schema& Model::schema() const { return parts_->schema; }
const FitSummary& Model::summary() const { return parts_->summary; }
const Labels& Model::labels() const { return parts_->labels; }
const RowVector& Model::prior_mean() const { return parts_->mean; }

Prediction Model::evaluate(const MatrixView& points, const PredictOptions& wanted) const {
  if (points.cols() != ambient_dimension()) {
    throw InputError(fmt::format("the points have {} coordinates, but the model has {}",
                                 points.cols(), ambient_dimension()));
  }
  require_finite(points, "points");
  TermSum sum = empty_sum(*parts_, points.rows(), wanted);
  if (points.rows() == 0) return sum;

  Footing footing{Vector::Ones(points.rows()), std::vector(points.rows(), Support::kLabels)};
  if (parts_->cloud) footing = add_cloud_terms(*parts_, points, sum);
  for (const SpectrumTerm& term : parts_->spectral) term.add(points, sum);
  for (Matrix* faded : {&sum.values, &sum.gradients, &sum.hessians, &sum.laplacians}) {
    if (faded->size() != 0) faded->array().colwise() *= footing.presence.array();
  }
  sum.values.rowwise() += parts_->mean;
  finish_error_bars(*parts_, footing.presence, sum);
  if (wanted.support) sum.support = std::move(footing.support);
  return sum;
}

Matrix Model::predict(const MatrixView& points) const { return evaluate(points).values; }

Matrix Model::gradient(const MatrixView& points) const {
  return evaluate(points, {.gradient = true}).gradients;
}

Matrix Model::hessian(const MatrixView& points) const {
  return evaluate(points, {.hessian = true}).hessians;
}

Matrix Model::laplacian(const MatrixView& points) const {
  return evaluate(points, {.laplacian = true}).laplacians;
}

Matrix Model::std(const MatrixView& points) const { return evaluate(points, {.std = true}).std; }

Matrix Model::gradient_std(const MatrixView& points) const {
  return evaluate(points, {.gradient_std = true}).gradient_std;
}

Matrix Model::probabilities(const MatrixView& points) const {
  return probabilities_of_scores(predict(points));
}

Matrix Model::probabilities_of_scores(const MatrixView& scores) const {
  if (!parts_->sharpness) throw InputError("the model is not a classifier");
  return softmax(*parts_->sharpness * scores);
}

std::vector<Index> Model::classify(const MatrixView& points) const {
  const Matrix chances = probabilities(points);
  std::vector<Index> classes(chances.rows());
  for (Index i = 0; i < chances.rows(); ++i) chances.row(i).maxCoeff(&classes[i]);
  return classes;
}

ManifoldKernel Model::manifold_kernel(Index modes) const {
  const std::optional<KernelRecord>& record = parts_->record;
  if (!record) throw InputError("the model has no heat or Matérn kernel on a manifold");
  ManifoldKernel result{parts_->spectrum, record->kernel, record->level_weights, parts_->filter,
                        record->regularization};
  if (!result.spectrum) {
    result.spectrum = std::make_shared<LearntSpectrum>(
        learn_spectrum(parts_->cloud->laplacian, {.modes = modes}));
  }
  if (result.kernel) result.weights = level_weights(*result.kernel, *result.spectrum);
  return result;
}

Matrix softmax(const MatrixView& scores) {
  const Matrix odds = (scores.colwise() - scores.rowwise().maxCoeff()).array().exp();
  return odds.array().colwise() / odds.rowwise().sum().array();
}

}  // namespace heatfold
