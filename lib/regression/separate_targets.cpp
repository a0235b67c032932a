#include <fmt/core.h>

#include <algorithm>

#include "regression/assembly.hpp"
#include "regression/node_errors.hpp"

namespace heatfold {
namespace {

/// Widens a model of one target to the column where `unit` is 1, and adds it.
void add_terms(const Model::Parts& one, const Vector& unit, Model::Parts& all) {
  const auto widened = [&](const Matrix& column) -> Matrix {
    return column.lazyProduct(unit.transpose());
  };
  for (AmbientTerm term : one.ambient) {
    term.coefficients = widened(term.coefficients);
    term.amplitude = term.amplitude[0] * unit;
    all.ambient.push_back(std::move(term));
  }
  for (const SpectrumTerm& term : one.spectral) {
    all.spectral.emplace_back(term.spectrum, term.level_weights, term.centres,
                              widened(term.coefficients), term.error_factor,
                              term.amplitude[0] * unit);
  }
  if (!one.cloud) return;
  if (one.cloud->values.size() != 0) {
    add_node_fit(all, {widened(one.cloud->values), one.cloud->variances, unit}, unit);
  }
  std::vector<Node>& pieces = all.cloud->unlabelled_pieces;
  pieces.insert(pieces.end(), one.cloud->unlabelled_pieces.begin(),
                one.cloud->unlabelled_pieces.end());
  std::sort(pieces.begin(), pieces.end());
}

void add_summary(const FitSummary& one, const Vector& unit, const std::string& name,
                 FitSummary& all) {
  all.labels = std::max(all.labels, one.labels);
  all.validation_rmse += one.validation_rmse[0] * unit;
  all.noise += one.noise[0] * unit;
  for (const KernelSummary& kernel : one.kernels) {
    all.kernels.push_back({kernel.name, kernel.parameters, kernel.regularization[0] * unit,
                           kernel.weight[0] * unit, kernel.validation_rmse[0] * unit});
  }
  all.verdict += fmt::format(" {}: {}", name, one.verdict);
  for (const std::string& warning : one.warnings) {
    if (std::count(all.warnings.begin(), all.warnings.end(), warning) == 0) {
      all.warnings.push_back(warning);
    }
  }
}

}  // namespace

Model::Parts joined_targets(const std::vector<Model::Parts>& models) {
  const Model::Parts& first = models.front();
  const auto outputs = Index(models.size());
  const Vector zero = Vector::Zero(outputs);
  Model::Parts all{
      .schema = first.schema,
      .summary = {.points = first.summary.points,
                  .dimension = first.summary.dimension,
                  .components = first.summary.components,
                  .filter = first.summary.filter,
                  .validation_rmse = zero,
                  .noise = zero,
                  .curve = {.rmse = Matrix(0, outputs)},
                  .residuals = Matrix(0, outputs),
                  .verdict =
                      "The targets are labelled at different rows, so each has its own fit."},
      .labels = {Matrix(0, first.coordinates), Matrix(0, outputs), Vector()},
      .filter = first.filter,
      .coordinates = first.coordinates,
      .spectrum = first.spectrum};
  if (first.cloud) {
    all.cloud.emplace(first.cloud->laplacian, first.cloud->stencil.degree());
    all.cloud->reach = first.cloud->reach;
  }
  for (const auto field : {&Model::Parts::mean, &Model::Parts::prior_variance,
                           &Model::Parts::noise_variance, &Model::Parts::calibration}) {
    (all.*field).resize(outputs);
    for (Index t = 0; t < outputs; ++t) (all.*field)[t] = (models[t].*field)[0];
  }
  for (Index t = 0; t < outputs; ++t) {
    const Vector unit = Vector::Unit(outputs, t);
    const auto& names = first.schema.targets;
    add_terms(models[t], unit, all);
    add_summary(models[t].summary, unit, names.empty() ? fmt::format("Target {}", t) : names[t],
                all.summary);
  }
  return all;
}

}  // namespace heatfold
