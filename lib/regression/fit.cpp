#include "heatfold/regression/fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "heatfold/core/error.hpp"
#include "heatfold/core/limits.hpp"
#include "heatfold/core/progress.hpp"
#include "regression/assembly.hpp"
#include "regression/blend.hpp"

namespace heatfold {
namespace {

/// A smaller cloud shows no geometry.
constexpr Index kFewestNodes = 50;

/// The ambient kernel comes last, as it fills in what the others leave.
std::vector<Candidate> candidates_to_blend(const Laplacian& laplacian, const Problem& problem) {
  std::vector<Candidate> candidates;
  if (laplacian.cloud().size() < kFewestNodes) return {ambient_candidate(problem, true)};
  const bool manifold = is_manifold(laplacian);
  const bool untruncated = can_be_untruncated(problem, laplacian.dimension());
  if (!untruncated) {
    candidates.push_back(truncated_candidate(laplacian, KernelChoice::kMatern, problem));
  } else if (manifold && !(problem.many_labels() && laplacian.dimension() > 3)) {
    candidates.push_back(matern_candidate(laplacian, problem));
  }
  if (untruncated && !(problem.many_labels() && manifold && !candidates.empty())) {
    candidates.push_back(neighbor_candidate(laplacian, problem, 12));
    candidates.push_back(neighbor_candidate(laplacian, problem, 6));
  }
  // No dense kernel has room for as much detail as many labels on a manifold can show.
  if (manifold && candidates.front().freedom > double(kDenseLabels)) return candidates;
  Candidate ambient = ambient_candidate(problem, !manifold);
  double rival = relative_error(ambient.validation, problem);
  for (const Candidate& other : candidates) {
    rival = std::min(rival, relative_error(other.validation, problem));
  }
  candidates.push_back(truncated_candidate(laplacian, KernelChoice::kHeat, problem, rival));
  candidates.push_back(std::move(ambient));
  return candidates;
}

}  // namespace

std::vector<Candidate> cloud_candidates(const Laplacian& laplacian, const Problem& problem) {
  const KernelChoice kernel = problem.options.kernel;
  if (kernel == KernelChoice::kAuto) return candidates_to_blend(laplacian, problem);
  if (kernel == KernelChoice::kAmbient) return {ambient_candidate(problem, true)};
  if (kernel == KernelChoice::kMatern && can_be_untruncated(problem, laplacian.dimension()) &&
      !(problem.many_labels() && laplacian.dimension() > 3)) {
    return {matern_candidate(laplacian, problem)};
  }
  return {truncated_candidate(laplacian, kernel, problem)};
}

namespace {

Model fit_cloud(const Laplacian& laplacian, const Problem& problem) {
  if (problem.options.level_weights) throw InputError("level weights need a given spectrum");
  const Stage stage("fitting");
  const std::vector<Candidate> candidates = cloud_candidates(laplacian, problem);
  return assemble(parts_on(laplacian, problem.nodes), candidates,
                  blend_weights(candidates, problem), problem);
}

Model fit_rows(const MatrixView& points, const MatrixView& targets, const FitOptions& options) {
  const PointCloud cloud(points);
  const Problem problem = make_problem(points, cloud.node_of_row(), targets, options);
  return fit_cloud(Laplacian(cloud, {.dimension = options.dimension}), problem);
}

}  // namespace

Model fit(const MatrixView& points, const MatrixView& targets, const FitOptions& options) {
  require_targets(points.rows(), targets, options.weights);
  require_finite(points, "points");
  // A label of no weight is dropped from the cloud too.
  std::vector<Index> kept;
  for (Index row = 0; row < points.rows(); ++row) {
    if (std::isnan(targets(row, 0)) || counts(row, targets, options.weights)) kept.push_back(row);
  }
  if (kept.empty() || Index(kept.size()) == points.rows())
    return fit_rows(points, targets, options);
  FitOptions fewer = options;
  fewer.weights = options.weights(kept);
  return fit_rows(Matrix(points(kept, Eigen::all)), Matrix(targets(kept, Eigen::all)), fewer);
}

Model fit(const Laplacian& laplacian, const MatrixView& targets, const FitOptions& options) {
  const PointCloud& cloud = laplacian.cloud();
  require_targets(cloud.rows(), targets, options.weights);
  const Matrix points = cloud.frame().to_file(cloud.nodes())(cloud.node_of_row(), Eigen::all);
  return fit_cloud(laplacian, make_problem(points, cloud.node_of_row(), targets, options));
}

Model fit(std::shared_ptr<const Spectrum> spectrum, const MatrixView& points,
          const MatrixView& targets, const FitOptions& options) {
  require_targets(points.rows(), targets, options.weights);
  require_points_of(*spectrum, points);
  const Problem problem = make_problem(points, distinct_rows(points), targets, options);
  const Stage stage("fitting");
  std::vector<Candidate> candidates;
  for (const KernelChoice kernel : kernels_of_spectrum(problem.options)) {
    candidates.push_back(spectrum_candidate(spectrum, kernel, problem));
  }
  return assemble(parts_on(std::move(spectrum), problem.labels.points), candidates,
                  likeliest_alone(candidates), problem);
}

}  // namespace heatfold
