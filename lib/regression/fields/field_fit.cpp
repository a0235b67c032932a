#include "regression/fields/field_fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "heatfold/core/error.hpp"
#include "regression/fields/slope_priors.hpp"

namespace heatfold {
namespace {

/// The rows that have a vector, and weight.
std::vector<Index> rows_with(std::string_view name, const MatrixView& vectors,
                             const Vector& weights) {
  std::vector<Index> rows;
  for (Index row = 0; row < vectors.rows(); ++row) {
    if (vectors.row(row).array().isNaN().all() || (weights.size() != 0 && weights[row] == 0))
      continue;
    if (!vectors.row(row).allFinite()) {
      throw InputError(
          fmt::format("row {} (counted from 0) has only a part of its {}; give every part a finite "
                      "value, or none",
                      row, name));
    }
    rows.push_back(row);
  }
  if (rows.empty()) throw InputError(fmt::format("no row has a {}", name));
  return rows;
}

Model fit_gradients(Geometry geometry, const MatrixView& points, MergedLabels labels,
                    const std::vector<Node>& nodes, const FitOptions& options) {
  const bool geographic = options.schema.geographic;
  const std::vector<Index> rows = rows_with("gradient", options.gradients, options.weights);
  const Matrix sites = points(rows, Eigen::all);
  const Matrix parts = options.gradients(rows, Eigen::all);
  Vector weights = Vector::Ones(sites.rows());
  // A row without a value need have no weight.
  if (options.weights.size() != 0)
    weights = (options.weights(rows).array() > 0)
                  .select(options.weights(rows), labels.labels.weights.mean());
  const ObservedGradients gradients{sites, Bundle::embed(sites, geographic, parts),
                                    weights / weights.mean()};
  geometry.bundle = std::make_shared<Bundle>(geometry.laplacian.value(), geographic, sites, parts);
  const auto source = [&](const Observations&, std::shared_ptr<const Layout> layout) {
    return Priors{{gradient_prior(gradients, *geometry.bundle, options)}, std::move(layout)};
  };
  const Index values = labels.labelled_rows;
  TargetFit fitted = fit_target(std::move(labels), nodes, source, options);
  fitted.summary.verdict =
      fmt::format("The model is an ambient kernel that has seen {} values and {} gradients.",
                  values, rows.size());
  if (values == 0) {
    fitted.summary.warnings = {
        "no row has a value, so the function is known only up to a constant, and its error bars "
        "are not validated; it is 0 at the first gradient"};
  }
  return assemble(geometry, {fitted}, {nodes}, points.rows(), options);
}

/// Turns what a fit says of the components into what it says of the user's parts.
void express_in_parts(const Bundle& bundle, TargetFit& fitted) {
  Labels& labels = fitted.labels;
  FitSummary& summary = fitted.summary;
  const Index parts = bundle.parts();
  labels.targets = along(bundle.part_axes(labels.points), labels.targets);
  summary.residuals = along(bundle.part_axes(Matrix(labels.points(summary.validated, Eigen::all))),
                            summary.residuals);
  const double gain = std::sqrt(double(bundle.components()) / double(parts));
  const auto pooled = [&](const Vector& sizes) -> Vector {
    return Vector::Constant(parts, sizes.norm() / std::sqrt(double(parts)));
  };
  summary.validation_rmse = (summary.residuals.cwiseAbs2().colwise().mean().array() +
                             gain * gain * fitted.response.mixture.scatter)
                                .sqrt();
  summary.noise = pooled(summary.noise);
  for (KernelSummary& kernel : summary.kernels) {
    kernel = {kernel.name, kernel.parameters, kernel.regularization.head(parts),
              kernel.weight.head(parts), pooled(kernel.validation_rmse)};
  }
  summary.gaps[0].rmse *= gain;
  summary.gaps[0].ambient_rmse *= gain;
  fitted.record.reset();
}

}  // namespace

MergedLabels field_labels(const MatrixView& points, const MatrixView& targets,
                          const FitOptions& options) {
  const bool geographic = options.schema.geographic;
  const Index directions = points.cols() - Index(geographic);
  if (options.vector) {
    if (targets.cols() < 2 || targets.cols() > directions) {
      throw InputError(fmt::format(
          "a vector has a target for each of the first coordinates, from 2 to {}, but there are {}",
          directions, targets.cols()));
    }
    rows_with("vector", targets, options.weights);
    return merge_labels(
        points,
        Bundle::embed(points, geographic, targets).leftCols(targets.cols() + Index(geographic)),
        options);
  }
  if (targets.cols() != 1)
    throw InputError(fmt::format("gradients are of one target, not {}", targets.cols()));
  if (!has_shape(options.gradients, points.rows(), directions)) {
    throw InputError(
        fmt::format("there are {} points and {} directions, but the gradients are {} by {}",
                    points.rows(), directions, options.gradients.rows(), options.gradients.cols()));
  }
  const Index first = rows_with("gradient", options.gradients, options.weights)[0];
  if (!targets.array().isNaN().all()) return merge_labels(points, targets, options);
  return {{points.row(first), Matrix::Zero(1, 1), Vector::Ones(1)},
          {Node(first)},
          0,
          Matrix::Zero(1, 1)};
}

Model fit_field(Geometry geometry, const MatrixView& points, MergedLabels labels,
                const std::vector<Node>& nodes, const PriorSource& source,
                const FitOptions& options) {
  if (geometry.spectrum)
    throw InputError("a given spectrum or manifold takes no gradients or vectors");
  if (!options.vector && geometry.mesh) throw InputError("a domain takes no gradients");
  if (!options.vector)
    return fit_gradients(std::move(geometry), points, std::move(labels), nodes, options);
  const bool geographic = options.schema.geographic;
  const Labels& given = labels.labels;
  const Matrix parts =
      along(Bundle::part_axes(given.points, geographic, given.targets.cols() - Index(geographic)),
            given.targets);
  geometry.bundle =
      std::make_shared<Bundle>(geometry.laplacian.value(), geographic, given.points, parts);
  // Its potentials would pass through a domain's boundary.
  const bool helmholtz = geometry.bundle->oriented() && !geometry.mesh &&
                         options.kernel == KernelChoice::kAuto && !options.regularization &&
                         std::holds_alternative<Ridge>(options.filter);
  const auto offer = [&](const Observations& all, std::shared_ptr<const Layout> layout) {
    Priors offered = source(all, std::move(layout));
    if (!helmholtz) return offered;
    // Its evidence is of other numbers, so it starts level with the best, and validation decides.
    std::vector<Prior>& priors = offered.priors;
    Prior prior = helmholtz_prior(geometry.bundle, options);
    prior.cost = std::ranges::min_element(priors, {}, &Prior::cost)->cost;
    priors.insert(std::ranges::find(priors, false, &Prior::on_graph), prior);
    return offered;
  };
  TargetFit fitted = fit_target(std::move(labels), nodes, offer, options);
  express_in_parts(*geometry.bundle, fitted);
  if (helmholtz) fitted.summary.gaps[0].ambient_rmse = Vector();  // It would include that prior.
  for (const KernelSummary& kernel : fitted.summary.kernels) {
    if (kernel.name != "helmholtz" || kernel.weight[0] < 0.5) continue;
    fitted.summary.verdict = fmt::format(
        "The geometry helped: a sum of a divergent and a rotational flow on the surface has {:.0f} "
        "% of the weight.",
        100 * kernel.weight[0]);
  }
  return assemble(geometry, {fitted}, {nodes}, points.rows(), options);
}

}  // namespace heatfold
