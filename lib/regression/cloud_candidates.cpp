#include "regression/cloud_candidates.hpp"

#include <algorithm>

#include "heatfold/core/limits.hpp"
#include "regression/work_graph.hpp"

namespace heatfold {
namespace {

/// A smaller cloud shows no geometry.
constexpr Index kFewestNodes = 50;
constexpr Index kFirstModes = 64;
/// The most modes that are computed unasked, for a blend and for a kernel on its own.
constexpr Index kBlendedModes = 256;
constexpr Index kPureModes = 1024;

Thinned unthinned(const Laplacian& laplacian, const Problem& problem) {
  return {laplacian, problem.nodes, kMaxPoints};
}

/// With many labels the order is 2, which is a Matérn kernel only up to three dimensions.
bool has_untruncated_matern(const Laplacian& laplacian, const Problem& problem) {
  return can_be_untruncated(problem, laplacian.dimension()) &&
         !(problem.many_labels() && laplacian.dimension() > 3);
}

/// Eigenpairs are dear, so the heat kernel starts on the coarse graph. It gets more modes, and on a
/// curve or surface the whole cloud, only if it comes near its rivals.
Candidate heat_among(const std::vector<Candidate>& rivals, const Thinned& coarse,
                     const Problem& problem) {
  Candidate first =
      truncated_candidate(coarse, KernelChoice::kHeat, problem, kFirstModes, kFirstModes);
  const double error = relative_error(first.validation, problem);
  const bool outdone = std::any_of(rivals.begin(), rivals.end(), [&](const Candidate& rival) {
    return 1.2 * relative_error(rival.validation, problem) < error;
  });
  if (outdone || !is_manifold(coarse.whole)) return first;
  const Thinned finer = coarse.whole.dimension() <= 2 ? unthinned(coarse.whole, problem) : coarse;
  const bool same = finer.laplacian.cloud().size() == coarse.laplacian.cloud().size();
  const bool roomy = first.freedom < 0.6 * kFirstModes;
  if (same && roomy) return first;
  return truncated_candidate(finer, KernelChoice::kHeat, problem,
                             roomy ? kFirstModes : 2 * kFirstModes, kBlendedModes);
}

/// On very many labels, dense kernels are dear and hold few functions, so they can beat the sparse
/// fit only on a smooth target. An ambient kernel on a few hundred labels tells whether it is one.
bool dense_kernels_may_help(const Candidate& sparse, const Problem& problem) {
  constexpr Index kProbed = 400;
  if (problem.size() <= 10 * kDenseLabels || sparse.freedom < 2 * kBlendedModes) return true;
  const std::vector<Node> rows = random_subset(problem.size(), kProbed);
  const Matrix points = problem.labels.points(rows, Eigen::all);
  const Problem few =
      make_problem(points, distinct_rows(points), Matrix(problem.centred(rows, Eigen::all)),
                   {.weights = problem.shares(rows)});
  const Candidate probe = ambient_candidate(few, false);
  return probe.parameters.at("smoothness") > 2 &&
         relative_error(probe.validation, few) < 3 * relative_error(sparse.validation, problem);
}

std::vector<Candidate> candidates_to_blend(const Laplacian& laplacian, const Problem& problem) {
  const bool manifold = is_manifold(laplacian);
  const Thinned coarse = problem.many_labels() || problem.options.modes
                             ? unthinned(laplacian, problem)
                             : Thinned(laplacian, problem.nodes, kTuningNodes);
  std::vector<Candidate> candidates;
  if (!can_be_untruncated(problem, laplacian.dimension())) {
    candidates.push_back(
        truncated_candidate(coarse, KernelChoice::kMatern, problem, kBlendedModes, kBlendedModes));
  } else {
    if (manifold && has_untruncated_matern(laplacian, problem)) {
      candidates.push_back(matern_candidate(coarse, problem));
    }
    if (candidates.empty() || !problem.many_labels()) {
      candidates.push_back(neighbor_candidate(laplacian, problem, 12));
      if (!manifold) candidates.push_back(neighbor_candidate(laplacian, problem, 6));
    }
  }
  if (manifold && !dense_kernels_may_help(candidates.front(), problem)) return candidates;
  candidates.push_back(ambient_candidate(problem, !manifold));
  candidates.push_back(heat_among(candidates, coarse, problem));
  return candidates;
}

}  // namespace

std::vector<Candidate> cloud_candidates(const Laplacian& laplacian, const Problem& problem) {
  const KernelChoice kernel = problem.options.kernel;
  if (kernel == KernelChoice::kAuto && laplacian.cloud().size() >= kFewestNodes) {
    return candidates_to_blend(laplacian, problem);
  }
  if (kernel == KernelChoice::kAuto || kernel == KernelChoice::kAmbient) {
    return {ambient_candidate(problem, true)};
  }
  if (kernel == KernelChoice::kMatern && has_untruncated_matern(laplacian, problem)) {
    return {matern_candidate(
        {laplacian, problem.nodes, problem.many_labels() ? kMaxPoints : kTuningNodes}, problem)};
  }
  return {
      truncated_candidate(unthinned(laplacian, problem), kernel, problem, kFirstModes, kPureModes)};
}

}  // namespace heatfold
