#include "heatfold/regression/fit.hpp"

#include <fmt/format.h>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
#include "heatfold/core/progress.hpp"
#include "regression/domain_mesh.hpp"
#include "regression/few_labels.hpp"
#include "regression/fields/field_fit.hpp"
#include "regression/given_spectrum.hpp"
#include "regression/model_parts.hpp"
#include "regression/options.hpp"
#include "regression/policy.hpp"
#include "regression/prior/barriers.hpp"
#include "regression/prior/spectral.hpp"

namespace heatfold {
namespace {

/// Checks the input, and resolves the options.
FitOptions checked(const MatrixView& points, const MatrixView& targets, const FitOptions& given) {
  require_targets(points.rows(), targets, given.weights);
  require_finite(points, "points");
  const auto named = Index(given.schema.targets.size());
  if (named != 0 && named != targets.cols()) {
    throw InputError(fmt::format("the schema names {} targets, not {}", named, targets.cols()));
  }
  if (given.covariates.size() != 0 && given.covariates.rows() != points.rows()) {
    throw InputError(fmt::format("there are {} points, but {} rows of covariates", points.rows(),
                                 given.covariates.rows()));
  }
  return resolved(with_noise_as_weights(given, targets));
}

MergedLabels labels_less_trend(const MatrixView& points, const Vector& target,
                               const FitOptions& options) {
  if (options.covariates.size() == 0) return merge_labels(points, target, options);
  Trend trend = estimate_trend(points, target, options);
  MergedLabels merged =
      merge_labels(points, Vector(target - trend.at(options.covariates)), options);
  merged.trend = std::move(trend);
  return merged;
}

/// The labels of each target, or of all classes.
std::vector<MergedLabels> labels_by_target(const MatrixView& points, const MatrixView& targets,
                                           const FitOptions& options) {
  if (is_field(options)) return {field_labels(points, targets, options)};
  if (options.classify) return {merge_labels(points, targets, options)};
  if (targets.cols() == 1) return {labels_less_trend(points, targets, options)};
  std::vector<MergedLabels> labels;
  for (Index t = 0; t < targets.cols(); ++t) {
    const auto& names = options.schema.targets;
    labels.push_back(naming(fmt::format("target {}", names.empty() ? std::to_string(t) : names[t]),
                            [&] { return labels_less_trend(points, targets.col(t), options); }));
  }
  return labels;
}

using NodeFinder = std::function<std::vector<Node>(const MergedLabels&)>;

/// Each target has a fit of its own, on the same geometry. `options` are resolved.
Model fit_targets(const Geometry& geometry, std::vector<MergedLabels> labels,
                  const MatrixView& points, const NodeFinder& nodes_of, const PriorSource& source,
                  const FitOptions& options) {
  const Stage stage("fitting");
  if (is_field(options))
    return fit_field(geometry, points, labels[0], nodes_of(labels[0]), source, options);
  std::vector<TargetFit> fits(labels.size());
  std::vector<std::vector<Node>> labelled(labels.size());
  parallel_for(std::ssize(labels), 1, [&](Index t, Index /*end*/) {
    labelled[t] = nodes_of(labels[t]);
    fits[t] = fit_target(std::move(labels[t]), labelled[t], source, options);
    if (options.classify && options.kernel == KernelChoice::kAuto && !geometry.spectrum &&
        !options.modes && !options.regularization) {
      sharpen_few_labels(*geometry.laplacian, labelled[t], fits[t]);
    }
  });
  return assemble(geometry, std::move(fits), labelled, points.rows(), options);
}

Model fit_cloud(const Laplacian& laplacian, const MatrixView& points,
                std::vector<MergedLabels> labels, const std::vector<Node>& node_of_row,
                const FitOptions& options) {
  const auto nodes_of = [&](const MergedLabels& merged) {
    std::vector<Node> nodes = merged.rows;
    for (Node& row : nodes) row = node_of_row[row];
    return nodes;
  };
  const auto source = [&](const Observations& all, auto layout) {
    return cloud_priors(laplacian, all, std::move(layout), options);
  };
  return fit_targets({laplacian}, std::move(labels), points, nodes_of, source, options);
}

}  // namespace

Model fit(const MatrixView& points, const MatrixView& targets, const FitOptions& options) {
  const FitOptions chosen = checked(points, targets, options);
  std::vector<MergedLabels> labels = labels_by_target(points, targets, chosen);
  // A label of no weight is dropped from the cloud too.
  std::vector<Index> kept;
  for (Index row = 0; row < points.rows(); ++row) {
    if (counts(row, targets, chosen.weights) || !counts(row, targets, Vector()))
      kept.push_back(row);
  }
  const PointCloud cloud = std::ssize(kept) == points.rows()
                               ? PointCloud(points)
                               : PointCloud(Matrix(points(kept, Eigen::all)));
  std::vector<Node> node_of_row(points.rows());
  for (std::size_t i = 0; i < kept.size(); ++i) node_of_row[kept[i]] = cloud.node_of_row()[i];
  return fit_cloud(Laplacian(cloud, {.dimension = chosen.dimension}), points, std::move(labels),
                   node_of_row, chosen);
}

Model fit(const Laplacian& laplacian, const MatrixView& targets, const FitOptions& options) {
  const PointCloud& cloud = laplacian.cloud();
  const Matrix points = cloud.frame().to_file(cloud.nodes())(cloud.node_of_row(), Eigen::all);
  const FitOptions chosen = checked(points, targets, options);
  return fit_cloud(laplacian, points, labels_by_target(points, targets, chosen),
                   cloud.node_of_row(), chosen);
}

Model fit(const Polygons& domain, const MatrixView& points, const MatrixView& targets,
          const FitOptions& options) {
  const FitOptions chosen = checked(points, targets, options);
  std::vector<MergedLabels> labels = labels_by_target(points, targets, chosen);
  const MeshedDomain meshed = mesh_domain(domain, points, targets, chosen);
  const auto nodes_of = [&](const MergedLabels& merged) {
    std::vector<Node> nodes = merged.rows;
    for (Node& row : nodes) row = meshed.node_of_row[row];
    return nodes;
  };
  const auto source = [&](const Observations& all, const auto& layout) {
    return barrier_priors(meshed, all, layout, chosen);
  };
  return fit_targets({meshed.laplacian, nullptr, meshed.mesh}, std::move(labels), points, nodes_of,
                     source, chosen);
}

Model fit(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
          const MatrixView& targets, const FitOptions& options) {
  return fit_with_warnings(std::move(spectrum), points, targets, options, {});
}

Model fit_with_warnings(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
                        const MatrixView& targets, const FitOptions& options,
                        const std::vector<std::string>& warnings) {
  const FitOptions chosen = checked(points, targets, options);
  require_points_of(*spectrum, points);
  const Geometry geometry = Geometry::of(std::move(spectrum));
  const auto nodes_of = [&](const MergedLabels& merged) -> std::vector<Node> {
    if (!geometry.laplacian) return {};
    const PointCloud& cloud = geometry.laplacian->cloud();
    const auto nearest = cloud.index().nearest(cloud.frame().to_own(merged.labels.points), 1).nodes;
    return {nearest.data(), nearest.data() + nearest.size()};
  };
  const auto source = [&](const Observations& all, auto layout) {
    const Observations audition = all.subset(layout->coarsest(policy::kShapeLabels));
    return Priors{{spectrum_prior(geometry.spectrum, all, audition, chosen)},
                  std::move(layout),
                  {},
                  warnings};
  };
  return fit_targets(geometry, labels_by_target(points, targets, chosen), points, nodes_of, source,
                     chosen);
}

}  // namespace heatfold
