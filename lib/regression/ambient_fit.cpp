#include <algorithm>
#include <cmath>

#include "heatfold/core/parallel.hpp"
#include "regression/candidate.hpp"
#include "regression/moments.hpp"

namespace heatfold {
namespace {

struct ScoredKernel {
  std::optional<AmbientKernel> kernel;
  double cost = std::numeric_limits<double>::infinity();
};

/// The likeliest kernel, with lengths in steps of √2 from the labels' typical distance.
AmbientKernel likeliest_ambient_kernel(const Matrix& points, const Problem& problem) {
  const FitOptions& options = problem.options;
  const Matrix sample = points(problem.tuned, Eigen::all);
  const Matrix targets = problem.centred(problem.tuned, Eigen::all);
  const Vector shares = problem.shares(problem.tuned);
  const Matrix distances = squared_distances(sample, sample);
  const double typical = sample.rows() < 2 ? 1 : std::sqrt(middle_of(distances.reshaped()));

  std::vector<double> smoothnesses(kAmbientSmoothness.begin(), kAmbientSmoothness.end());
  if (options.smoothness) smoothnesses = {*options.smoothness};
  std::vector<ScoredKernel> best(smoothnesses.size());
  parallel_for(Index(best.size()), 1, [&](Index i, Index /*end*/) {
    const auto kernel_at = [&](int step) {
      return AmbientKernel(smoothnesses[i],
                           options.length.value_or(typical * std::exp2(step / 2.0)));
    };
    const auto cost = [&](int step) {
      return dual_evidence(kernel_at(step)(distances), targets, shares, options).cost;
    };
    const int reach = options.length ? 0 : 16;
    const Minimum found = descend(cost, -2, -reach, reach, 2);
    best[i] = {kernel_at(found.place), found.cost};
  });
  ScoredKernel winner = best.front();
  for (const ScoredKernel& rival : best) {
    if (improves(rival.cost, winner.cost)) winner = rival;
  }
  return *winner.kernel;
}

Solution solve_on_all_labels(AmbientTerm& term, Candidate& candidate, const Problem& problem) {
  Solution solution =
      solve_dual(term.kernel(squared_distances(term.centres, term.centres)), problem);
  term.coefficients = solution.coefficients();
  term.error_factor = solution.error_factor();
  candidate.validation = solution.leave_one_out(problem);
  return solution;
}

/// Nyström's features k(x, Z) K(Z, Z)^−½, on as many centres Z as a budget of work allows.
Solution solve_on_sample(AmbientTerm& term, Candidate& candidate, const Problem& problem,
                         bool thorough) {
  const double budget = thorough ? 1e11 : 1e10;
  const auto count = std::clamp<Index>(Index(std::sqrt(budget / double(problem.size()))), 200,
                                       thorough ? kDenseLabels : kDenseLabels / 2);
  const Matrix points = std::move(term.centres);
  term.centres = points(random_subset(problem.size(), count), Eigen::all);
  const auto [values, vectors] =
      symmetric_eigen(term.kernel(squared_distances(term.centres, term.centres)));
  const Index rank = (values.array() > 1e-12 * values.sum()).count();
  const Matrix whitening =
      vectors.rightCols(rank) * values.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
  const auto features = [&](const MatrixView& at) -> Matrix {
    return term.kernel(squared_distances(at, term.centres)) * whitening;
  };
  const Moments moments = moments_of(
      [&](Index begin, Index end) { return features(points.middleRows(begin, end - begin)); },
      problem);
  Solution solution = solve_primal(moments, Vector::Ones(rank), problem.options);
  const Eigenpairs& pairs = solution.path().eigenpairs();
  const Vector explained =
      pairs.values.array() / (pairs.values.array() + solution.typical_regularization());
  term.coefficients = whitening * solution.coefficients();
  term.error_factor = whitening * Matrix(pairs.vectors * explained.cwiseSqrt().asDiagonal());
  candidate.validation =
      solution.leave_one_out(problem, features(Matrix(points(problem.validated, Eigen::all))));
  candidate.parameters["centres"] = double(count);
  return solution;
}

}  // namespace

Candidate ambient_candidate(const Problem& problem, bool thorough) {
  // About the median, which a stray cannot drag away from the other labels.
  RowVector origin(problem.labels.points.cols());
  for (Index a = 0; a < origin.size(); ++a) origin[a] = middle_of(problem.labels.points.col(a));
  Matrix points = problem.labels.points.rowwise() - origin;
  AmbientTerm term{likeliest_ambient_kernel(points, problem), origin, std::move(points)};

  Candidate candidate{
      .name = "ambient",
      .parameters = {{"smoothness", term.kernel.smoothness()}, {"length", term.kernel.length()}}};
  const Solution solution = problem.many_labels()
                                ? solve_on_sample(term, candidate, problem, thorough)
                                : solve_on_all_labels(term, candidate, problem);
  candidate.freedom = solution.freedom();
  term.amplitude = solution.evidence().amplitude;
  candidate.add_to = [term = std::move(term)](Model::Parts& parts, const Vector& weights) {
    AmbientTerm& added = parts.ambient.emplace_back(term);
    added.coefficients *= weights.asDiagonal();
    added.amplitude.array() *= weights.array();
  };
  return candidate;
}

}  // namespace heatfold
