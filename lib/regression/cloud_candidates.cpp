#include "regression/cloud_candidates.hpp"

#include <algorithm>

#include "heatfold/core/limits.hpp"
#include "heatfold/core/parallel.hpp"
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

bool is_outdone(const Candidate& candidate, std::span<const Candidate> rivals, double margin,
                const Problem& problem) {
  const double error = relative_error(candidate.validation, problem);
  return std::any_of(rivals.begin(), rivals.end(), [&](const Candidate& rival) {
    return margin * relative_error(rival.validation, problem) < error;
  });
}

/// With many labels, the ambient kernel's `first` fit has few centres. It gets all that it may have
/// if it uses most of them and comes near its rivals, unless noise would hide the gain.
Candidate widened_ambient(const Candidate& first, std::span<const Candidate> rivals,
                          const Problem& problem) {
  if (!problem.many_labels() || first.freedom < 0.6 * first.parameters.at("centres")) return first;
  const bool noisy = !nearly_interpolates(rivals.front(), problem);
  return noisy || is_outdone(first, rivals, 1.5, problem) ? first
                                                          : ambient_candidate(problem, true);
}

/// Eigenpairs are dear, so the heat kernel's `first` fit is on the coarse graph. It gets more
/// modes, and on a curve or surface the whole cloud, only if it comes near its rivals.
Candidate widened_heat(Candidate first, std::span<const Candidate> rivals, const Thinned& coarse,
                       const Problem& problem) {
  if (is_outdone(first, rivals, 1.2, problem) || !is_manifold(coarse.whole)) return first;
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

using Job = std::function<Candidate()>;

std::vector<Job> matern_jobs(const Thinned& coarse, const Problem& problem) {
  const Laplacian& whole = coarse.whole;
  if (!can_be_untruncated(problem, whole.dimension())) {
    return {[&] {
      return truncated_candidate(coarse, KernelChoice::kMatern, problem, kBlendedModes,
                                 kBlendedModes);
    }};
  }
  std::vector<Job> jobs;
  if (is_manifold(whole) && has_untruncated_matern(whole, problem)) {
    jobs.emplace_back([&] { return matern_candidate(coarse, problem); });
    if (problem.many_labels()) return jobs;
  }
  const NeighborSample sample(whole, problem.nodes, solving_nodes(problem, false));
  const auto add = [&](Index neighbors) {
    jobs.emplace_back([=, &problem] { return neighbor_candidate(sample, problem, neighbors); });
  };
  add(NeighborSample::kMostNeighbors);
  if (!is_manifold(whole)) add(NeighborSample::kMostNeighbors / 2);
  return jobs;
}

std::vector<Candidate> candidates_to_blend(const Laplacian& laplacian, const Problem& problem) {
  const bool manifold = is_manifold(laplacian);
  const bool large = problem.many_labels() || problem.options.modes;
  const Thinned coarse =
      large ? unthinned(laplacian, problem) : Thinned(laplacian, problem.nodes, kTuningNodes);
  std::vector<Job> jobs = matern_jobs(coarse, problem);
  std::vector<Candidate> candidates;
  // Small fits spend much of their time in factorisations on one thread, so they run together.
  const auto run_new_jobs = [&] {
    const auto done = Index(candidates.size());
    const Index count = Index(jobs.size()) - done;
    candidates.resize(jobs.size());
    parallel_for(count, large ? count : 1, [&](Index begin, Index end) {
      for (Index i = done + begin; i < done + end; ++i) candidates[i] = jobs[i]();
    });
  };
  if (large) {
    run_new_jobs();
    if (manifold && !dense_kernels_may_help(candidates.front(), problem)) return candidates;
  }
  jobs.emplace_back([&] { return ambient_candidate(problem, !manifold); });
  jobs.emplace_back([&] {
    return truncated_candidate(coarse, KernelChoice::kHeat, problem, kFirstModes, kFirstModes);
  });
  run_new_jobs();
  Candidate& ambient = candidates[candidates.size() - 2];
  if (manifold) ambient = widened_ambient(ambient, candidates, problem);
  candidates.back() =
      widened_heat(candidates.back(), {candidates.begin(), candidates.end() - 1}, coarse, problem);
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
