#include "heatfold/regression/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/progress.hpp"
#include "regression/assembly.hpp"
#include "regression/blend.hpp"
#include "regression/cloud_candidates.hpp"
#include "regression/given_spectrum.hpp"

namespace heatfold {
namespace {

using Solver = std::function<Model::Parts(const Problem&)>;

/// Targets share one fit, unless they are labelled at different rows.
Model fit_targets(const MatrixView& points, const std::vector<Node>& node_of_row,
                  const MatrixView& targets, const FitOptions& options, const Solver& solve) {
  const Stage stage("fitting");
  bool alike = true;
  for (Index row = 0; row < targets.rows(); ++row) {
    alike = alike && !(targets.row(row).hasNaN() && counts(row, targets, options.weights));
  }
  if (alike || options.classify)
    return Model(solve(make_problem(points, node_of_row, targets, options)));
  std::vector<Model::Parts> models;
  for (Index t = 0; t < targets.cols(); ++t) {
    const auto& names = options.schema.targets;
    models.push_back(
        naming(fmt::format("target {}", names.empty() ? std::to_string(t) : names[t]), [&] {
          return solve(make_problem(points, node_of_row, targets.middleCols(t, 1), options));
        }));
  }
  return Model(joined_targets(models));
}

Model::Parts solve_on_cloud(const Laplacian& laplacian, const Problem& problem) {
  if (problem.options.level_weights) throw InputError("level weights need a given spectrum");
  const std::vector<Candidate> candidates = cloud_candidates(laplacian, problem);
  return assemble(parts_on(laplacian, problem.nodes), candidates,
                  blend_weights(candidates, problem), problem);
}

Model fit_rows(const MatrixView& points, const MatrixView& targets, const FitOptions& options) {
  const PointCloud cloud(points);
  std::optional<Laplacian> laplacian;  // Not built until the labels and options have passed.
  return fit_targets(points, cloud.node_of_row(), targets, options, [&](const Problem& problem) {
    if (!laplacian) laplacian.emplace(cloud, LaplacianOptions{.dimension = options.dimension});
    return solve_on_cloud(*laplacian, problem);
  });
}

void require_input(Index rows, const MatrixView& targets, const FitOptions& options) {
  require_targets(rows, targets, options.weights);
  const auto named = Index(options.schema.targets.size());
  if (named != 0 && named != targets.cols()) {
    throw InputError(fmt::format("the schema names {} targets, not {}", named, targets.cols()));
  }
}

}  // namespace

Model fit(const MatrixView& points, const MatrixView& targets, const FitOptions& options) {
  require_input(points.rows(), targets, options);
  require_finite(points, "points");
  // A label of no weight is dropped from the cloud too.
  std::vector<Index> kept;
  for (Index row = 0; row < points.rows(); ++row) {
    if (counts(row, targets, options.weights) || !counts(row, targets, Vector()))
      kept.push_back(row);
  }
  if (kept.empty() || Index(kept.size()) == points.rows())
    return fit_rows(points, targets, options);
  FitOptions fewer = options;
  fewer.weights = options.weights(kept);
  return fit_rows(Matrix(points(kept, Eigen::all)), Matrix(targets(kept, Eigen::all)), fewer);
}

Model fit(const Laplacian& laplacian, const MatrixView& targets, const FitOptions& options) {
  const PointCloud& cloud = laplacian.cloud();
  require_input(cloud.rows(), targets, options);
  const Matrix points = cloud.frame().to_file(cloud.nodes())(cloud.node_of_row(), Eigen::all);
  return fit_targets(points, cloud.node_of_row(), targets, options,
                     [&](const Problem& problem) { return solve_on_cloud(laplacian, problem); });
}

Model fit(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
          const MatrixView& targets, const FitOptions& options) {
  return fit_with_warnings(std::move(spectrum), points, targets, options, {});
}

Model fit_with_warnings(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
                        const MatrixView& targets, const FitOptions& options,
                        const std::vector<std::string>& warnings) {
  require_input(points.rows(), targets, options);
  require_points_of(*spectrum, points);
  const Solver solve = [&warnings, spectrum = std::move(spectrum)](const Problem& problem) {
    std::vector<Candidate> candidates;
    for (const KernelChoice kernel : kernels_of_spectrum(problem.options)) {
      candidates.push_back(spectrum_candidate(spectrum, kernel, problem));
      for (const std::string& warning : warnings) candidates.back().warnings.push_back(warning);
    }
    return assemble(parts_on(spectrum, problem.labels.points), candidates,
                    likeliest_alone(candidates), problem);
  };
  return fit_targets(points, distinct_rows(points), targets, options, solve);
}

}  // namespace heatfold
