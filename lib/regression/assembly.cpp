#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "geometry/sampling.hpp"
#include "heatfold/core/dense.hpp"
#include "heatfold/laplacian/learnt_spectrum.hpp"
#include "regression/classes.hpp"
#include "regression/model_parts.hpp"
#include "regression/tangent_spaces.hpp"

namespace heatfold {
namespace {

/// Adds the summary of target number t, which has a fit of its own.
void add_target_summary(const FitSummary& one, Index t, const std::string& name, FitSummary& all) {
  const Vector unit = Vector::Unit(all.noise.size(), t);
  all.labels = std::max(all.labels, one.labels);
  all.validation_rmse[t] = one.validation_rmse[0];
  all.noise[t] = one.noise[0];
  all.gaps.insert(all.gaps.end(), one.gaps.begin(), one.gaps.end());
  for (const KernelSummary& kernel : one.kernels) {
    all.kernels.push_back({kernel.name, kernel.parameters, kernel.regularization[0] * unit,
                           kernel.weight[0] * unit, kernel.validation_rmse[0] * unit});
  }
  all.outliers.insert(all.outliers.end(), one.outliers.begin(), one.outliers.end());
  if (!one.metric.empty())
    all.metric += fmt::format("{}{}: {}.", all.metric.empty() ? "" : " ", name, one.metric);
  all.verdict += fmt::format("{}{}: {}", t == 0 ? "" : " ", name, one.verdict);
  for (const std::string& warning : one.warnings) {
    if (std::count(all.warnings.begin(), all.warnings.end(), warning) == 0) {
      all.warnings.push_back(warning);
    }
  }
}

/// Labels and residuals are kept where all targets have them at the same points.
void join_targets(const std::vector<TargetFit>& fits, Model::Parts& parts) {
  const Index outputs = std::ssize(fits);
  const TargetFit& first = fits[0];
  const bool alike = std::all_of(fits.begin(), fits.end(), [&](const TargetFit& one) {
    return one.labels.size() == first.labels.size() && one.labels.points == first.labels.points;
  });
  const bool validated_alike = alike && std::all_of(fits.begin(), fits.end(), [&](const auto& one) {
                                 return one.summary.validated == first.summary.validated;
                               });
  FitSummary& summary = parts.summary;
  summary = {.validation_rmse = Vector(outputs), .noise = Vector(outputs)};
  if (validated_alike) summary.validated = first.summary.validated;
  summary.residuals.resize(std::ssize(summary.validated), outputs);
  parts.labels = alike ? first.labels : Labels{Matrix(0, parts.coordinates)};
  parts.labels.targets.resize(parts.labels.size(), outputs);
  const std::vector<std::string>& names = parts.schema.targets;
  for (Index t = 0; t < outputs; ++t) {
    add_target_summary(fits[t].summary, t, names.empty() ? fmt::format("Target {}", t) : names[t],
                       summary);
    if (alike) parts.labels.targets.col(t) = fits[t].labels.targets;
    if (validated_alike) summary.residuals.col(t) = fits[t].summary.residuals;
  }
}

void describe_trends(const std::vector<TargetFit>& fits, FitSummary& summary) {
  for (Index t = 0; t < std::ssize(fits) && fits[t].response.trend; ++t) {
    const Trend& trend = *fits[t].response.trend;
    summary.trend.conservativeResize(trend.centre.size(), t + 1);
    summary.trend_std.conservativeResizeLike(summary.trend);
    summary.trend.col(t) = trend.coefficients;
    summary.trend_std.col(t) = trend.factor.rowwise().norm();
  }
}

std::string outlier_warning(const std::vector<Index>& rows) {
  const std::span shown = std::span(rows).first(std::min<std::size_t>(rows.size(), 10));
  return fmt::format(
      "{} of the labels are gross outliers, and were left out (rows {}{}, counted from 0); the "
      "gaussian likelihood keeps them",
      rows.size(), fmt::join(shown, ", "), shown.size() < rows.size() ? ", ..." : "");
}

void make_classifier(Model::Parts& parts) {
  FitSummary& summary = parts.summary;
  const Matrix indicators = parts.labels.targets(summary.validated, Eigen::all);
  const Matrix scores = indicators - summary.residuals;
  const Vector weights = parts.labels.weights(summary.validated);
  parts.sharpness = likeliest_sharpness(scores, indicators, weights);
  summary.validation_accuracy = accuracy_of(scores, indicators, weights);
}

/// Whether a target changes between its labels and the manifold under them by more than its error,
/// and a hundredth of its spread. Then what looked like noise in the points is a dimension.
bool varies_off_manifold(const Stencil& stencil, double thickness, const TargetFit& fitted) {
  constexpr Index kProbedLabels = 32;
  if (fitted.labels.size() == 0) return false;
  const Matrix points =
      fitted.labels.points(probe_nodes(fitted.labels.size(), kProbedLabels), Eigen::all);
  const Matrix feet = feet_on(stencil, points);
  // The thickness is at least two spacings, and no function changes much in a hundredth of one.
  if ((points - feet).rowwise().norm().maxCoeff() < thickness / 200) return false;
  Matrix both(2 * points.rows(), points.cols());
  both << points, feet;
  Vector noise;
  const Matrix values = fitted.response.mixture.evaluate({both}, {}, noise).values;
  const double change =
      (values.topRows(points.rows()) - values.bottomRows(points.rows())).cwiseAbs2().mean();
  return change > fitted.summary.validation_rmse.cwiseAbs2().mean() +
                      1e-4 * fitted.response.mixture.variance;
}

}  // namespace

Geometry Geometry::of(std::shared_ptr<const Spectrum> spectrum) {
  const auto* learnt = dynamic_cast<const LearntSpectrum*>(spectrum.get());
  return {learnt != nullptr ? std::optional(learnt->laplacian()) : std::nullopt,
          std::move(spectrum)};
}

Model assemble(const Geometry& geometry, std::vector<TargetFit> fits,
               const std::vector<std::vector<Node>>& labelled, Index rows,
               const FitOptions& options) {
  const auto& [laplacian, spectrum, mesh, bundle] = geometry;
  Model::Parts parts{.schema = options.schema,
                     .summary = fits[0].summary,
                     .labels = fits[0].labels,
                     .filter = options.filter,
                     .coordinates = fits[0].labels.points.cols(),
                     .spectrum = spectrum,
                     .field = options.vector ? bundle : nullptr};
  if (fits.size() > 1) join_targets(fits, parts);
  FitSummary& summary = parts.summary;
  summary.points = rows;
  summary.filter = name(options.filter);
  summary.dimension = laplacian ? laplacian->dimension() : spectrum->dimension();
  summary.components = laplacian ? laplacian->components() : 1;
  describe_trends(fits, summary);
  if (!summary.outliers.empty()) summary.warnings.push_back(outlier_warning(summary.outliers));
  if (options.classify) make_classifier(parts);
  if (fits[0].log_probabilities) parts.sharpness = 1;
  if (laplacian) {
    parts.domain.emplace(*laplacian, labelled).mesh = mesh;
    const std::vector<std::string> warnings = parts.domain->warnings();
    summary.warnings.insert(summary.warnings.begin(), warnings.begin(), warnings.end());
    const bool flat = options.schema.geographic || options.vector || (bundle && bundle->flat());
    parts.thickness = flat ? 0 : thickness_of(*laplacian);
  }
  for (TargetFit& fitted : fits) {
    if (parts.thickness > 0 && varies_off_manifold(laplacian->stencil(), parts.thickness, fitted))
      parts.thickness = 0;
    if (fitted.record) parts.records.push_back(*fitted.record);
    parts.responses.push_back(std::move(fitted.response));
  }
  return Model(std::move(parts));
}

}  // namespace heatfold
